//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
)

const (
	// From this ABI on, Landlock keeps signals inside the sandbox.
	scopedABI = 6
	// signalErratum is the bit of the kernel's fix to that.
	signalErratum = 1 << 1
)

// supported returns what the kernel says that it lacks, or nil.
func supported() error {
	if _, err := kernel.LandlockGetABIVersion(); err != nil {
		return fmt.Errorf("the sandbox needs Landlock (Linux 5.13 or later, with it enabled), and the kernel says: %w", err)
	}
	if _, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("the sandbox needs seccomp, and the kernel says: %w", err)
	}
	return nil
}

// writable grants every change below dir except making devices, sockets and, unless run is set, programs.
func writable(dir string, run bool) landlock.FSRule {
	access := landlock.AccessFSSet(kernel.AccessFSReadFile | kernel.AccessFSReadDir | kernel.AccessFSWriteFile | kernel.AccessFSMakeReg |
		kernel.AccessFSMakeDir | kernel.AccessFSMakeSym | kernel.AccessFSMakeFifo | kernel.AccessFSRemoveFile | kernel.AccessFSRemoveDir)
	if run {
		access |= kernel.AccessFSExecute
	}
	return landlock.PathAccess(access, dir)
}

func restrict(read []string, rules ...landlock.Rule) error {
	rules = append(rules, landlock.RWFiles(os.DevNull))
	for _, dir := range process.ReportDirs() {
		rules = append(rules, writable(dir, false))
	}
	for _, path := range read {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if info.IsDir() {
			rules = append(rules, landlock.RODirs(path))
		} else {
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	return landlock.V1.RestrictPaths(rules...)
}

// scopesSignals reports whether Landlock can keep signals inside the sandbox. Without the erratum it would also stop
// them between one process's threads, so go-landlock refuses to.
func scopesSignals(abi, errata, maxABI int) bool {
	if maxABI != 0 {
		abi = min(abi, maxABI)
	}
	return abi >= scopedABI && errata&signalErratum != 0
}

func confine(program Program) error {
	abi, err := kernel.LandlockGetABIVersion()
	if err != nil {
		return err
	}
	errata, err := kernel.LandlockGetErrata()
	if err != nil {
		errata = 0 // The kernel is older than the list of errata.
	}
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return err
	}
	rules := []landlock.Rule{writable(program.Write, true)}
	if program.List != "" {
		rules = append(rules, landlock.PathAccess(kernel.AccessFSReadDir, program.List))
	}
	if err := restrict(program.Read, rules...); err != nil {
		return err
	}
	scoped := scopesSignals(abi, errata, program.MaxABI)
	if scoped {
		if err := landlock.V6.RestrictScoped(); err != nil {
			return err
		}
	}
	return filterSystemCalls(scoped)
}

// ownFiles lists what our binary needs in order to start.
func ownFiles(self string) []string {
	// Only a build with cgo needs the libraries.
	loaders, _ := filepath.Glob("/lib*/ld-*")
	libraries, _ := filepath.Glob("/lib*/*-linux-gnu/lib[cdpr]*.so*")
	read := slices.Concat(loaders, libraries, []string{self, "/etc/ld.so.cache"})
	if len(process.ReportDirs()) > 0 {
		// A shim starts confined, and the race detector reads GORACE from /proc/self/environ.
		read = append(read, "/proc")
	}
	return read
}

// ConfineWorker lets the calling process touch only dir and run only self, where the kernel can enforce that.
// Kustomize is never handed a user's function, so this is a second line of defence.
func ConfineWorker(dir, self string) error {
	if supported() != nil {
		return nil
	}
	err := restrict(ownFiles(self), writable(dir, false))
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		return nil // A seccomp profile refuses one of Landlock's calls, which Try reports.
	}
	return err
}
