package acceptance

import (
	"regexp"
	"strings"
	"testing"
)

func TestExamplesRender(t *testing.T) {
	t.Parallel()
	checkout := command{dir: examples(t), env: []string{"ARGOCD_ENV_PR_NUMBER=42", "ARGOCD_ENV_QUEUES=mail,Big Jobs", `ARGOCD_ENV_TITLE=fix: "cart"`}}
	for dir, want := range map[string][]string{
		"shop/preview": {"host: pr-42.preview.example.com", "Host $host;", `pull-request: "42"`, "kind: Secret"},
		"template":     {"name: worker-mail", "name: worker-big-jobs", `example.com/title: 'fix: "cart"'`},
	} {
		wantAll(t, checkout.render(t, "examples/"+dir).succeeded(t), want...)
	}
	moved := checkout.render(t, "--appset=examples/shop/applicationset-from-production.yaml", "--pr=42", "--sha=abcdef012345").succeeded(t)
	wantAll(t, moved, "kind: Namespace", "namespace: shop-pr-42", "server_name pr-42.preview.example.com", "acme/shop:abcdef0\n")
	wantAll(t, moved, "kind: ResourceQuota", "kind: NetworkPolicy", "suspend: true")
	wantNone(t, moved, "namespace: shop\n", "shop.example.com", "production/shop/payments", "purge-cdn")
}

func TestCheckFindsNothingInTheExamples(t *testing.T) {
	t.Parallel()
	checkout := command{dir: examples(t)}
	for _, set := range []string{"applicationset.yaml", "applicationset-from-production.yaml"} {
		report := checkout.output(t, program, "check", "--strict", "--appset=examples/shop/"+set,
			"--project=examples/shop/project.yaml", "--against=examples/shop/production")
		wantAll(t, report, "no problems")
		wantNone(t, report, "Not checked")
	}
}

func TestCheckFindsNoErrorInWhatInitPrints(t *testing.T) {
	t.Parallel()
	checkout := command{dir: examples(t)}
	for _, dir := range []string{"shop/base", "shop/production", "shop/preview", "template", "ingress/json-patch", "ingress/replacements"} {
		printed := checkout.run(t, program, "init", "examples/"+dir, "--provider=github")
		if printed.status != 0 {
			t.Fatalf("%s: %s", dir, printed.stderr)
		}
		files{"previews.yaml": printed.stdout}.writeTo(t, checkout.dir)
		report := checkout.output(t, program, "check", "--appset=previews.yaml", "--against=examples/shop/production")
		wantAll(t, report, "Checked 5 previews")
	}
}

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// In a console block, a line that starts with $ is run, and the lines below it must be in its output.
func TestTheREADMEsCommandsWork(t *testing.T) {
	t.Parallel()
	checkout, ran := command{dir: examples(t)}, 0
	for _, block := range consoleBlock.FindAllStringSubmatch(read(t, repository+"/README.md"), -1) {
		for _, step := range strings.Split("\n"+strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			got := checkout.run(t, "sh", "-ec", line)
			ran++
			// Both diff and check say with status 1 that they have found something.
			hasFound := strings.Contains(line, " diff ") || strings.Contains(shown, "error[")
			if hasFound && got.status != 1 || !hasFound && got.status != 0 {
				t.Errorf("%s: status %d: %s", line, got.status, got.stderr)
			}
			wantAll(t, got.stdout+got.stderr, strings.Split(strings.ReplaceAll(shown, "...\n", ""), "\n")...)
		}
	}
	if ran < 4 {
		t.Errorf("the README has only %d commands", ran)
	}
}
