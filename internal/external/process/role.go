// Package process starts child processes, bounds what they use and ends them.
package process

import (
	"fmt"
	"os"
	"os/exec"
)

// RoleVariable tells a copy of our binary which internal job it was started for.
const RoleVariable = "KUSTOMIZE_PREVIEW_INTERNAL_ROLE"

// The internal jobs.
const (
	RoleWorker   = "worker"
	RoleShim     = "shim"
	RoleLauncher = "launcher"
)

// Self returns a command that starts our own binary in a role, with no other environment.
func Self(role string, args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding our own binary: %w", err)
	}
	cmd := exec.Command(path, args...)
	cmd.Env = append(reportEnv(), RoleVariable+"="+role)
	return cmd, nil
}
