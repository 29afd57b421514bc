//go:build !instrumented

package process_test

import (
	"slices"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
)

func TestANormalBuildLetsNoReportOut(t *testing.T) {
	t.Setenv("GOCOVERDIR", t.TempDir())
	t.Setenv("GORACE", "log_path="+t.TempDir()+"/race")
	cmd, err := process.Self(process.RoleWorker)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(cmd.Env, []string{"KUSTOMIZE_PREVIEW_INTERNAL_ROLE=worker"}) {
		t.Errorf("a worker gets %v", cmd.Env)
	}
	if dirs := process.ReportDirs(); len(dirs) > 0 {
		t.Errorf("the sandbox opens %v", dirs)
	}
}
