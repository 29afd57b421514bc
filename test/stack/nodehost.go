package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	// nodeVariable has the directory for all that the node writes.
	nodeVariable = "KUSTOMIZE_PREVIEW_TEST_NODE"
	cgroupRoot   = "/sys/fs/cgroup"
)

// The shell is the first process of the new namespaces. It joins the cgroups before it starts a cgroup namespace at them.
const joinCgroups = `for group in $CGROUPS; do echo $$ >"$group/cgroup.procs"; done
exec unshare --cgroup --mount-proc catatonit -- "$@"`

// OnNode runs a top-level test again in namespaces and cgroups of its own, and there gives it a cluster with real pods.
// When that process ends, the kernel ends every pod with it. It needs root, and leaves no setting of the host changed.
func OnNode(t *testing.T, test func(*Node)) {
	if dir := os.Getenv(nodeVariable); dir != "" {
		becomeNode(t, dir)
		test(startNode(t, dir))
		return
	}
	if os.Getenv(isolatedVariable) != "0" {
		t.Fatal("a kubelet needs root; run make pods-test with sudo")
	}
	self, err := os.Executable()
	Must(t, err)
	dir := TempDir(t)
	cmd := exec.Command("sh", "-ec", joinCgroups, "sh", self, "-test.run", "^"+t.Name()+"$", "-test.v", "-test.timeout", "20m")
	cmd.Env = append(os.Environ(), nodeVariable+"="+dir, "CGROUPS="+strings.Join(newCgroups(t, filepath.Base(dir)), " "))
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC, Pdeathsig: syscall.SIGKILL}
	// The signal comes when the thread that started the process ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	Must(t, cmd.Run())
}

// hierarchies returns the cgroup of this process in each hierarchy of cgroup v1, by the name of its mount. It is empty under v2.
func hierarchies(t T) map[string]string {
	text, err := os.ReadFile("/proc/self/cgroup")
	Must(t, err)
	groups := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if parts := strings.SplitN(strings.TrimSpace(line), ":", 3); parts[1] != "" {
			groups[parts[1]] = parts[2]
		}
	}
	return groups
}

func mountOf(controllers string) string {
	return filepath.Join(cgroupRoot, strings.TrimPrefix(controllers, "name="))
}

// newCgroups makes children of this process's own, so that its limits hold for the node too. Under v2, a group with
// a process in it can hand no controller down, so the node's stands at the top.
func newCgroups(t T, name string) (dirs []string) {
	for controllers, own := range hierarchies(t) {
		if _, err := os.Stat(mountOf(controllers)); err == nil {
			dirs = append(dirs, filepath.Join(mountOf(controllers), own, name))
		}
	}
	if len(dirs) == 0 {
		dirs = []string{filepath.Join(cgroupRoot, name)}
	}
	for _, dir := range dirs {
		Must(t, os.Mkdir(dir, 0o755))
		t.Cleanup(func() { Eventually(t, "the node's processes to end", func() error { return removeCgroup(dir) }) })
		// A new cpuset of v1 has no processor and no memory.
		for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
			if inherited, err := os.ReadFile(filepath.Join(dir, "..", file)); err == nil {
				Must(t, os.WriteFile(filepath.Join(dir, file), inherited, 0))
			}
		}
	}
	return dirs
}

func removeCgroup(dir string) error {
	var groups []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			groups = append(groups, path)
		}
		return err
	})
	for _, group := range slices.Backward(groups) {
		err = errors.Join(err, os.Remove(group))
	}
	return err
}

// becomeNode gives the new namespaces what a kubelet expects of a machine.
func becomeNode(t T, dir string) {
	mount := func(source, target, kind string, flags uintptr, options string) {
		t.Helper()
		if err := unix.Mount(source, target, kind, flags, options); err != nil {
			t.Fatalf("mounting %s: %v", target, err)
		}
	}
	replaceFile := func(target, content string) {
		name := strings.ReplaceAll(target, "/", "-")
		WriteFiles(t, dir, map[string]string{name: content})
		mount(filepath.Join(dir, name), target, "", unix.MS_BIND, "")
	}
	Must(t, unix.Sethostname([]byte(nodeName)))
	// Unshare has cut these mounts off from the host's. The kubelet needs them shared with its pods.
	mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "")
	mount("tmpfs", "/run", "tmpfs", 0, "")
	for _, target := range []string{"/var/lib", "/var/log"} {
		Must(t, os.MkdirAll(dir+target, 0o755))
		mount(dir+target, target, "", unix.MS_BIND, "")
	}
	replaceFile("/etc/hosts", "127.0.0.1 localhost "+nodeName+"\n")
	replaceFile("/etc/resolv.conf", "nameserver 127.0.0.1\n")

	groups := hierarchies(t)
	mount("sysfs", "/sys", "sysfs", 0, "")
	mount("", "/sys", "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, "")
	if len(groups) == 0 {
		mount("cgroup2", cgroupRoot, "cgroup2", 0, "")
		handControllersDown(t)
	} else {
		mount("tmpfs", cgroupRoot, "tmpfs", 0, "")
	}
	for controllers := range groups {
		Must(t, os.Mkdir(mountOf(controllers), 0o755))
		options := controllers
		if strings.HasPrefix(controllers, "name=") {
			options = "none," + controllers
		}
		mount("cgroup", mountOf(controllers), "cgroup", 0, options)
	}

	// Only the network's settings belong to a namespace. The others become read-only, and the kubelet sees the values that it insists on.
	mount("/proc/sys", "/proc/sys", "", unix.MS_BIND, "")
	mount("/proc/sys/net", "/proc/sys/net", "", unix.MS_BIND, "")
	mount("", "/proc/sys", "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, "")
	for setting, value := range map[string]int{
		"vm/overcommit_memory": 1, "vm/panic_on_oom": 0, "kernel/panic": 10, "kernel/panic_on_oops": 1,
		"kernel/keys/root_maxkeys": 1_000_000, "kernel/keys/root_maxbytes": 25_000_000,
	} {
		replaceFile("/proc/sys/"+setting, fmt.Sprintln(value))
	}

	// There is no default route, so nothing can leave.
	for _, command := range []string{"link add node0 up type bridge", "address add " + nodeAddress + "/32 dev node0", "route add " + serviceRange + " dev node0"} {
		Run(t, "", append([]string{"ip"}, strings.Fields(command)...)...)
	}
	Must(t, os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0))
}

// handControllersDown empties the top group of cgroup v2, which only then may give controllers to the kubelet's groups.
func handControllersDown(t T) {
	Must(t, os.Mkdir(cgroupRoot+"/daemons", 0o755))
	for _, pid := range []int{1, os.Getpid()} {
		Must(t, os.WriteFile(cgroupRoot+"/daemons/cgroup.procs", []byte(strconv.Itoa(pid)), 0))
	}
	controllers, err := os.ReadFile(cgroupRoot + "/cgroup.controllers")
	Must(t, err)
	Must(t, os.WriteFile(cgroupRoot+"/cgroup.subtree_control", []byte("+"+strings.Join(strings.Fields(string(controllers)), " +")), 0))
}
