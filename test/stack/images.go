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

// Image is one that is made of this machine's files, since the node can pull none. Each has a user app with the id 999.
type Image struct {
	Name                string
	Command, Entrypoint []string
	User                string
	// IsBare leaves out BusyBox, and so the shell.
	IsBare bool
	// Files has the file of this machine for each path.
	Files map[string]string
	// Programs come from PATH. For each of Installations, which hack/tools.sh has linked, all that is installed beside that program comes too.
	Programs, Installations []string
}

var library = regexp.MustCompile(`(?m)(/\S+) \(0x`)

// ImportImage makes an image known to the kubelet.
func (n *Node) ImportImage(t T, image Image) {
	t.Helper()
	dir := TempDir(t)
	root, path := filepath.Join(dir, "root"), "/bin"
	WriteFiles(t, root, map[string]string{"etc/passwd": "root:x:0:0::/:/bin/sh\napp:x:999:999::/tmp:/bin/sh\n", "etc/group": "root:x:0:\n", "bin/.keep": ""})
	Run(t, root, "install", "-d", "-m", "1777", "tmp")
	for path, file := range image.Files {
		Run(t, root, "install", "-D", file, root+path)
		copyLibraries(t, root, "", file)
	}
	for _, name := range image.Programs {
		program := RealProgram(t, name)
		Run(t, root, "cp", program, "bin/"+name)
		copyLibraries(t, root, "", program)
	}
	if !image.IsBare {
		addBusyBox(t, root)
	}
	pack := []string{"tar", "--create", "--file", "layer.tar", "--directory", root, "."}
	for _, name := range image.Installations {
		// It stays at its own path, which is compiled into it.
		link, err := os.Readlink(filepath.Join(os.Getenv("TOOLS"), "bin", name))
		Must(t, err)
		prefix := filepath.Dir(filepath.Dir(link))
		if strings.HasPrefix(prefix, "/tmp/") {
			t.Fatalf("a pod's own /tmp would hide %s; set TOOLS to a directory elsewhere", prefix)
		}
		// The link may be to a script, and the installation has more programs.
		programs, err := filepath.Glob(prefix + "/*bin/*")
		Must(t, err)
		copyLibraries(t, root, prefix, programs...)
		pack, path = append(pack, "--directory", "/", prefix[1:]), path+":"+prefix+"/bin"
	}
	Run(t, dir, pack...)
	layer, err := os.ReadFile(filepath.Join(dir, "layer.tar"))
	Must(t, err)
	config, err := json.Marshal(object{
		"os": "linux", "architecture": runtime.GOARCH, "config": object{"Env": []string{"PATH=" + path}, "Cmd": image.Command, "Entrypoint": image.Entrypoint, "User": image.User},
		"rootfs": object{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	})
	Must(t, err)
	WriteFiles(t, dir, map[string]string{
		"config.json": string(config), "manifest.json": fmt.Sprintf(`[{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": [%q]}]`, image.Name),
	})
	Run(t, dir, "sh", "-ec", "tar --create manifest.json config.json layer.tar | ctr --namespace k8s.io images import -; rm layer.tar")
}

// TagImage gives an imported image another name, as a build of a commit would.
func (n *Node) TagImage(t T, image, name string) {
	t.Helper()
	Run(t, "", "ctr", "--namespace", "k8s.io", "images", "tag", image, name)
}

func addBusyBox(t T, root string) {
	Run(t, root, "cp", RealProgram(t, "busybox"), "bin/busybox")
	copyLibraries(t, root, "")
	for applet := range strings.FieldsSeq(Run(t, "", "busybox", "--list")) {
		if err := os.Symlink("busybox", filepath.Join(root, "bin", applet)); !os.IsExist(err) {
			Must(t, err)
		}
	}
	Run(t, root, "install", "-d", "usr/bin")
	Must(t, os.Symlink("/bin/busybox", filepath.Join(root, "usr/bin/env")))
}

// RealProgram returns the file of a program on PATH.
func RealProgram(t T, name string) string {
	found, err := exec.LookPath(name)
	Must(t, err)
	program, err := filepath.EvalSymlinks(found)
	Must(t, err)
	return program
}

// copyLibraries copies those that are not below prefix. Some programs that need none still ask for the loader, as a shell does.
func copyLibraries(t T, root, prefix string, programs ...string) {
	listing, _ := exec.Command("ldd", append(programs, "/bin/sh")...).Output() // It fails for a static program.
	copied := map[string]bool{}
	for _, match := range library.FindAllStringSubmatch(string(listing), -1) {
		if !copied[match[1]] && (prefix == "" || !strings.HasPrefix(match[1], prefix)) {
			copied[match[1]] = true
			Run(t, "", "cp", "--dereference", "--parents", match[1], root)
		}
	}
}
