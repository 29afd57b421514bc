package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// ContainerMemory returns the memory limit in a cgroup file system, v2 or v1, or 0 if there is none.
func ContainerMemory(cgroup fs.FS) limit.Size {
	const unlimited = 1 << 60
	for _, name := range []string{"memory.max", "memory/memory.limit_in_bytes"} {
		data, _ := fs.ReadFile(cgroup, name)
		if bytes, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64); err == nil && bytes < unlimited {
			return limit.Size(bytes)
		}
	}
	return 0
}

// ActAsInit is for PID 1. It runs the same command line as a child, passes signals on, reaps every orphan, and
// returns the child's exit status. Reaping in the server itself would steal the statuses that os/exec waits for.
func ActAsInit() (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	child, err := os.StartProcess(self, os.Args, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return 1, err
	}
	go func() {
		for received := range signals {
			_ = child.Signal(received)
		}
	}()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 1, fmt.Errorf("waiting for the server: %w", err)
		case pid == child.Pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case pid == child.Pid:
			return status.ExitStatus(), nil
		}
	}
}
