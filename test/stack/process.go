// Package stack runs real Argo CD, Kubernetes and git as plain processes on loopback, for the end-to-end tests and the benchmark.
package stack

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// isolatedVariable is set inside the namespace, to the id that the user has outside it.
const isolatedVariable = "KUSTOMIZE_PREVIEW_TEST_ISOLATED"

// T is the part of testing.T that the benchmark has too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Cleanup(func())
	Failed() bool
}

// Must stops at an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Isolate runs main in a network namespace of its own, where only loopback exists and every port is free.
// The application controller listens on all addresses, whatever it is told.
func Isolate(main func() int) int {
	err := isolate()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "a network namespace is needed (run as root, or allow user namespaces):", err)
		return 1
	}
	if os.Getenv(isolatedVariable) == "" {
		return 0
	}
	return main()
}

func isolate() error {
	if os.Getenv(isolatedVariable) != "" {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		loopback, err := unix.NewIfreq("lo")
		if err != nil {
			return err
		}
		loopback.SetUint16(unix.IFF_UP)
		return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback), unix.Close(socket))
	}
	runtime.LockOSThread()
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), fmt.Sprint(isolatedVariable, "=", os.Getuid())), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	return cmd.Run()
}

// Root returns the repository's top directory, which is above the working one.
func Root() string {
	dir, _ := os.Getwd() // With none, the first file that is read gives the error.
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "hack", "tools.sh")); err == nil {
			break
		}
	}
	return dir
}

// Binary returns what make build wrote.
func Binary() string { return filepath.Join(Root(), "bin", "kustomize-preview") }

// TempDir returns a directory whose path is short enough for sockets.
func TempDir(t T) string {
	dir, err := os.MkdirTemp("", "e2e-")
	Must(t, err)
	t.Cleanup(func() { Must(t, os.RemoveAll(dir)) })
	return dir
}

// WriteFiles writes files below dir. One that starts with #! is executable.
func WriteFiles(t T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(content), mode))
	}
}

// ReadFile returns the text of a file in the repository.
func ReadFile(t T, name string) string {
	data, err := os.ReadFile(filepath.Join(Root(), name))
	Must(t, err)
	return string(data)
}

// Run runs a command to its end and returns its output.
func Run(t T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Process is a server that runs until the test ends.
type Process struct {
	cmd *exec.Cmd
	log string
}

// Start starts a server that inherits no token, proxy or kubeconfig. Name is what Argo CD's binary goes by.
func Start(t T, name string, env []string, args ...string) *Process {
	t.Helper()
	home := TempDir(t)
	p := &Process{cmd: exec.Command(args[0], args[1:]...), log: filepath.Join(home, "log")}
	log, err := os.Create(p.log)
	Must(t, err)
	defer log.Close()
	p.cmd.Env = append([]string{"PATH=" + filepath.Dir(Binary()) + ":" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "ARGOCD_BINARY_NAME=" + name}, env...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = home, log, log, &syscall.SysProcAttr{Setpgid: true}
	if err := p.cmd.Start(); err != nil {
		t.Fatalf("%v; make installs what is missing", err)
	}
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			text := p.Log()
			t.Logf("the end of %s's log:\n%s", name, text[max(0, len(text)-1500):])
		}
	})
	return p
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log returns what it has printed.
func (p *Process) Log() string {
	data, _ := os.ReadFile(p.log)
	return string(data)
}

// Kill ends it at once. The stock argocd-cmp-server does not exit on SIGTERM.
func (p *Process) Kill() {
	if p.cmd.ProcessState == nil {
		_ = syscall.Kill(-p.Pid(), syscall.SIGKILL)
		_ = p.cmd.Wait()
	}
}

// Eventually waits until check passes. Its bound is one that only a hang reaches.
func Eventually(t T, what string, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

// AwaitListener waits until something accepts connections.
func AwaitListener(t T, network, address string) {
	t.Helper()
	Eventually(t, address, func() error {
		connection, err := net.Dial(network, address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}
