package stack

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	pauseImage = "images.example.test/pause:1"
	dnsImage   = "images.example.test/coredns:1"
)

// Image is one that is made of this machine's files, since the node can pull none. Each has busybox, and a user app with the id 999.
type Image struct {
	Name    string
	Command []string
	// Programs come from PATH. For each of Installations, all that is installed beside that program comes too.
	Programs, Installations []string
}

var library = regexp.MustCompile(`(?m)(/\S+) \(0x`)

// ImportImage makes an image known to the kubelet.
func (n *Node) ImportImage(t T, image Image) {
	t.Helper()
	dir := TempDir(t)
	root, path := filepath.Join(dir, "root"), "/bin"
	WriteFiles(t, root, map[string]string{"etc/passwd": "root:x:0:0::/:/bin/sh\napp:x:999:999::/tmp:/bin/sh\n", "bin/.keep": ""})
	Run(t, root, "install", "-d", "-m", "1777", "tmp")
	for _, name := range append([]string{"busybox"}, image.Programs...) {
		program := realProgram(t, name)
		Run(t, root, "cp", program, "bin/"+name)
		copyLibraries(t, root, program, "")
	}
	for applet := range strings.FieldsSeq(Run(t, "", "busybox", "--list")) {
		if err := os.Symlink("busybox", filepath.Join(root, "bin", applet)); !os.IsExist(err) {
			Must(t, err)
		}
	}
	pack := []string{"tar", "--create", "--file", "layer.tar", "--directory", root, "."}
	for _, name := range image.Installations {
		// It stays at its own path, which is compiled into it.
		program := realProgram(t, name)
		prefix := filepath.Dir(filepath.Dir(program))
		copyLibraries(t, root, program, prefix)
		pack, path = append(pack, "--directory", "/", prefix[1:]), path+":"+prefix+"/bin"
	}
	Run(t, dir, pack...)
	layer, err := os.ReadFile(filepath.Join(dir, "layer.tar"))
	Must(t, err)
	config, err := json.Marshal(object{
		"os": "linux", "architecture": runtime.GOARCH, "config": object{"Env": []string{"PATH=" + path}, "Cmd": image.Command},
		"rootfs": object{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	})
	Must(t, err)
	WriteFiles(t, dir, map[string]string{
		"config.json": string(config), "manifest.json": fmt.Sprintf(`[{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": [%q]}]`, image.Name),
	})
	Run(t, dir, "sh", "-ec", "tar --create manifest.json config.json layer.tar | ctr --namespace k8s.io images import -")
}

// TagImage gives an imported image another name, as a build of a commit would.
func (n *Node) TagImage(t T, image, name string) {
	t.Helper()
	Run(t, "", "ctr", "--namespace", "k8s.io", "images", "tag", image, name)
}

func realProgram(t T, name string) string {
	found, err := exec.LookPath(name)
	Must(t, err)
	program, err := filepath.EvalSymlinks(found)
	Must(t, err)
	return program
}

// copyLibraries copies those that are not below prefix. Some programs that need none still ask for the loader, as a shell does.
func copyLibraries(t T, root, program, prefix string) {
	listing, _ := exec.Command("ldd", program, "/bin/sh").Output() // It fails for a static program.
	for _, match := range library.FindAllStringSubmatch(string(listing), -1) {
		if prefix == "" || !strings.HasPrefix(match[1], prefix) {
			Run(t, "", "cp", "--dereference", "--parents", match[1], root)
		}
	}
}
