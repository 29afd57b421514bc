package scaffold_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

func cuts(t *testing.T, change preview.Change, names ...string) []preview.Cut {
	var all []preview.Cut
	for _, name := range names {
		all = append(all, preview.Cut{Change: change, Object: objects(t, "{apiVersion: batch/v1, kind: CronJob, metadata: {name: "+name+"}}")[0]})
	}
	return all
}

func TestAdvice(t *testing.T) {
	const heading = "This needs a decision before it is applied:\n\n"
	unknown := []string{"kinds that we do not know: Queue.example.test"}
	failed := check.Report{NotChecked: unknown, Findings: []check.Finding{{Severity: check.Warning, Code: "no-entry", Message: "no way in", Remedy: "Add a route."}}}
	for _, c := range []struct {
		name      string
		cuts      []preview.Cut
		decisions []string
		report    check.Report
		want      string
	}{
		{name: "nothing to say"},
		{name: "a few cuts", cuts: cuts(t, preview.Suspended, "a", "b"), want: "In each preview:\n  CronJob/a is suspended\n  CronJob/b is suspended\n\n"},
		{name: "many cuts", cuts: cuts(t, preview.Suspended, "a", "b", "c", "d"), want: "In each preview:\n  CronJob/a is suspended, and so for 3 more\n\n"},
		{name: "an unknown kind and no finding", report: check.Report{NotChecked: unknown}},
		{name: "a guess", decisions: []string{"Choose."}, report: check.Report{Previews: 5}, want: heading + "Choose.\n\n"},
		{name: "a finding", report: failed, want: heading},
	} {
		p := shop(t)
		p.Decisions = c.decisions
		if got := p.Advice(workspace.Preview{Results: []preview.Result{{Cuts: c.cuts}}}, c.report); got != c.want+c.report.Text(terminal.Plain) {
			t.Errorf("%s: got\n%s", c.name, got)
		}
	}
}

func TestGuessesFromAnSSHAddressNeedADecision(t *testing.T) {
	for address, want := range map[string]string{
		"git@github.com:acme/shop":              "",
		"https://gitlab.example.test/acme/shop": "",
		"git@gitlab.example.test:acme/shop":     "If it is not at https://gitlab.example.test/, give --api URL.",
		"git@github-work:acme/shop":             "The host github-work may be an alias",
	} {
		p := shopAt(t, address)
		learn(t, p, pod("shop"))
		if got := p.Advice(workspace.Preview{}, check.Report{}); !strings.Contains(got, want) || strings.Contains(got, "decision") != (want != "") {
			t.Errorf("%s gave %q", address, got)
		}
	}
}
