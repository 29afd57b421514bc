//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
)

// From this ABI on, Landlock keeps signals inside the sandbox.
const scopedABI = 6

// Check returns why programs cannot be confined here, or nil.
func Check() error {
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

func restrict(read []string, write landlock.FSRule) error {
	rules := []landlock.Rule{write, landlock.RWFiles(os.DevNull)}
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

func confine(program Program) error {
	abi, err := kernel.LandlockGetABIVersion()
	if err != nil {
		return err
	}
	scoped := abi >= scopedABI && (program.MaxABI == 0 || program.MaxABI >= scopedABI)
	for resource, most := range map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_FSIZE: program.MaxFileSize} {
		// It fails only where the limit is lower already.
		_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most})
	}
	if err := restrict(program.Read, writable(program.Write, true)); err != nil {
		return err
	}
	if scoped {
		if err := landlock.V6.RestrictScoped(); err != nil {
			return err
		}
	}
	return filterSystemCalls(scoped)
}

// ConfineWorker lets the calling process touch only dir and run only self, where the kernel can enforce that.
// Kustomize is never handed a user's function, so this is a second line of defence.
func ConfineWorker(dir, self string) error {
	if Check() != nil {
		return nil
	}
	// Only a build with cgo needs the libraries.
	loaders, _ := filepath.Glob("/lib*/ld-*")
	libraries, _ := filepath.Glob("/lib*/*-linux-gnu/lib[cdpr]*.so*")
	read := slices.Concat(loaders, libraries, []string{self, "/etc/ld.so.cache"})
	if len(process.ReportDirs()) > 0 {
		// A shim starts confined, and the race detector reads GORACE from /proc/self/environ.
		read = append(read, "/proc")
	}
	return restrict(read, writable(dir, false))
}
