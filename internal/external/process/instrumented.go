//go:build instrumented

// The tag instrumented is for tests, with -race or -cover. It lets reports out of confined processes, so a release
// must never have it.

package process

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/coverage"
	"strings"
)

// reportEnv tells the Go runtime of a child where to write. Its stderr is filtered, and it ends by SIGKILL.
func reportEnv() []string {
	var env []string
	for _, name := range []string{"GORACE", "GOCOVERDIR"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// ReportDirs lists the directories for race reports and coverage, which a confined process has to write to.
func ReportDirs() []string {
	var dirs []string
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		dirs = append(dirs, dir)
	}
	for option := range strings.FieldsSeq(os.Getenv("GORACE")) {
		if prefix, found := strings.CutPrefix(option, "log_path="); found {
			dirs = append(dirs, filepath.Dir(prefix))
		}
	}
	return dirs
}

// SaveCoverage writes what has run since the last call. Go does that only on exit, and not on SIGKILL or exec.
func SaveCoverage() error {
	dir := os.Getenv("GOCOVERDIR")
	if dir == "" {
		return nil
	}
	return errors.Join(coverage.WriteCountersDir(dir), coverage.ClearCounters())
}
