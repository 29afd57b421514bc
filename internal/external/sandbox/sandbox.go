// Package sandbox confines a program with Landlock and seccomp. It needs no privilege, and only Landlock's first ABI.
package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
)

// Program is something to run confined.
type Program struct {
	Path      string
	Args, Env []string
	// Read lists the files and directories that it may read and run. Write is the one directory that it may change.
	Read  []string
	Write string
	// List, if set, is a directory below which it may see names.
	List string
	// MaxABI, if not 0, holds Landlock to that version.
	MaxABI int
}

// Command returns a command that starts our binary, which confines itself and then becomes the program.
// The program's environment travels on a pipe, so that none of it can affect the launcher.
func Command(program Program) (*exec.Cmd, error) {
	cmd, err := process.Self(process.RoleLauncher)
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		// If this fails, the launcher reports it.
		_ = json.NewEncoder(writer).Encode(program)
		_ = writer.Close()
	}()
	cmd.ExtraFiles = []*os.File{reader}
	return cmd, nil
}

// Launch is the launcher's side of Command. Except in a trial, it returns only on failure.
func Launch() error {
	if slices.Contains(os.Args[1:], trialArgument) {
		return checkConfined()
	}
	runtime.LockOSThread()
	var program Program
	pipe := os.NewFile(3, "program")
	if err := errors.Join(json.NewDecoder(pipe).Decode(&program), pipe.Close()); err != nil {
		return err
	}
	if err := confine(program); err != nil {
		return fmt.Errorf("the sandbox could not be set up: %w", err)
	}
	if err := process.SaveCoverage(); err != nil {
		return err
	}
	err := syscall.Exec(program.Path, append([]string{program.Path}, program.Args...), program.Env)
	return ExplainStart(err)
}

// ExplainStart adds the likely remedy to the error from starting a file that exists and is executable.
func ExplainStart(err error) error {
	switch {
	case errors.Is(err, syscall.ENOENT):
		return errors.New("the interpreter on its #! line was not found; add it to the image, and check that the script has LF line ends")
	case errors.Is(err, syscall.ENOEXEC):
		return errors.New("it is no program for this machine; a script needs a #! line first, with no byte order mark")
	case errors.Is(err, syscall.EACCES):
		return errors.New("it or its interpreter may not be run; the operator can list its directory in --exec-read")
	}
	return err
}

// SystemPaths lists what programs need in order to run, given the PATH that they get. No directory that holds one of
// the private ones is included.
func SystemPaths(searchPath string, private ...string) []string {
	paths := strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /nix/store /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo
		/etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/passwd /etc/group /etc/nsswitch.conf /etc/localtime /etc/os-release
		/etc/alternatives /etc/mime.types /etc/gitconfig /etc/ssl/certs /etc/ssl/openssl.cnf /etc/perl /sys/devices/system/cpu`)
	for _, pattern := range []string{"/etc/python3*", "/etc/ld-musl-*", "/etc/java-*"} {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if !filepath.IsAbs(dir) {
			continue
		}
		prefix := filepath.Dir(filepath.Clean(dir))
		candidates := []string{dir}
		switch filepath.Base(dir) {
		case "shims": // A version manager keeps its programs beside its shims.
			candidates = append(candidates, prefix)
		case "bin":
			for _, sibling := range []string{"lib", "lib64", "libexec", "pyvenv.cfg"} {
				candidates = append(candidates, filepath.Join(prefix, sibling))
			}
		}
		for _, candidate := range candidates {
			if !holdsAny(candidate, private) {
				paths = append(paths, candidate)
			}
		}
	}
	return paths
}

func holdsAny(dir string, paths []string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for _, path := range paths {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return true
		}
	}
	return false
}
