package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const overlay = "examples/shop/preview/kustomization.yaml"

// contents returns a namespace's resources as they were applied.
func (w *world) contents(t *testing.T, namespace string) string {
	var text strings.Builder
	for _, kind := range []string{"Ingress.networking.k8s.io", "ConfigMap", "Secret", "Service", "Deployment.apps"} {
		for _, object := range w.List(t, kind, namespace) {
			data, err := json.Marshal([]any{object.GetName(), object.GetUID(), object.GetDeletionTimestamp(), object.Object["spec"], object.Object["data"]})
			stack.Must(t, err)
			text.Write(append(data, '\n'))
		}
	}
	return text.String()
}

func (w *world) awaitReplicaSets(t *testing.T, namespace string, want int) {
	t.Helper()
	stack.Eventually(t, "a rollout", func() error {
		if got := len(w.List(t, "ReplicaSet.apps", namespace)); got != want {
			return fmt.Errorf("%d ReplicaSets, want %d", got, want)
		}
		return nil
	})
}

func TestAPreviewsWholeLife(t *testing.T) {
	onEachVersion(t, func(t *testing.T, version stack.Version) {
		w := newWorld(t, version)
		w.Apply(t, w.local(stack.ReadFile(t, "examples/shop/applicationset.yaml")))
		plain, awkward := w.open(1, "fix-typo", "Save $5"), w.open(2, "feature/Foo_bar", `fix: "cart" #7`)
		w.github.SetOpen(plain, awkward)
		for config, pull := range map[string]stack.PullRequest{`"BANNER":"Save $5","BRANCH":"fix-typo"`: plain, `"BANNER":"fix: \"cart\" #7","BRANCH":"feature-foo-bar"`: awkward} {
			number := strconv.Itoa(pull.Number)
			w.awaitSync(t, "shop-pr-"+number, pull.SHA)
			wantAll(t, w.contents(t, "shop-pr-"+number), config, `"host":"pr-`+number+`.preview.example.com"`, "Host $host;", "shop:"+pull.SHA[:7],
				base64.StdEncoding.EncodeToString([]byte("postgres://db.databases.svc/shop_pr_"+number)))
		}
		untouched, original := w.contents(t, "shop-pr-1"), stack.ReadFile(t, overlay)

		t.Log("a push changes only its own preview")
		w.push(&awkward, map[string]string{overlay: strings.Replace(original, "  - BANNER=", "  - PUSHED=yes\n  - BANNER=", 1)})
		w.github.SetOpen(plain, awkward)
		w.awaitSync(t, "shop-pr-2", awkward.SHA)
		wantAll(t, w.contents(t, "shop-pr-2"), `"PUSHED":"yes"`)
		w.awaitReplicaSets(t, "shop-pr-2", 2)

		t.Log("a changed variable rolls the Deployment")
		awkward.Title = "Retitled"
		w.github.SetOpen(plain, awkward)
		w.awaitReplicaSets(t, "shop-pr-2", 3)
		stack.Eventually(t, "the old ConfigMap to go", func() error {
			if text := w.contents(t, "shop-pr-2"); strings.Contains(text, "cart") || !strings.Contains(text, "Retitled") {
				return fmt.Errorf("it has %s", text)
			}
			return nil
		})
		w.awaitSync(t, "shop-pr-2", awkward.SHA)

		t.Log("a mistyped variable is shown, and nothing is pruned")
		before := w.contents(t, "shop-pr-2")
		w.push(&awkward, map[string]string{overlay: strings.Replace(original, "PR_NUMBER", "PR_NUMBR", 1)})
		w.github.SetOpen(plain, awkward)
		w.await(t, "shop-pr-2", "to show the error", func(app v1alpha1.Application) bool {
			return strings.Contains(fmt.Sprint(app.Status.Conditions), "ARGOCD_ENV_PR_NUMBR at "+overlay+":7 (the nearest that is set: ARGOCD_ENV_PR_NUMBER)")
		})
		if after := w.contents(t, "shop-pr-2"); after != before {
			t.Errorf("the failed render changed the preview:\n%s\n%s", before, after)
		}

		t.Log("a killed sidecar comes back over its stale socket")
		w.sidecar.Kill()
		w.server.StartSidecar(t)
		w.push(&awkward, map[string]string{overlay: original})
		w.github.SetOpen(plain, awkward)
		w.awaitSync(t, "shop-pr-2", awkward.SHA)

		t.Log("closing removes the preview and its namespace")
		w.closePull(t, awkward, "shop-pr-2")
		if left, other := w.contents(t, "shop-pr-2"), w.contents(t, "shop-pr-1"); left != "" || other != untouched {
			t.Errorf("left behind: %s\nthe other preview was:\n%s\nand is:\n%s", left, untouched, other)
		}
	})
}

func TestApplicationSetsOfEveryStyle(t *testing.T) {
	onEachVersion(t, func(t *testing.T, version stack.Version) {
		w := newWorld(t, version, "--config-dir-path", filepath.Join(stack.Root(), "deploy/components/discovery"))
		stack.Run(t, "", "cp", "-r", "testdata/repository/.", w.shop.Dir)
		w.shop.Commit(nil)
		pulls := []stack.PullRequest{
			w.open(1, "feature/Foo_bar", `fix: "cart" #7, it's $5 $$ ${ARGOCD_APP_NAME} \n {{x}}`),
			w.open(22, "2024/修正-Café&co@home/a-branch-name-that-goes-on-for-much-too-long", "カートを修正 🎉"),
		}
		w.github.SetOpen(pulls...)

		t.Run("the envsubst recipe", func(t *testing.T) {
			w.Apply(t, w.local(stack.ReadFile(t, "test/e2e/testdata/recipe.yaml")))
			w.awaitSync(t, "recipe-1", pulls[0].SHA)
			wantAll(t, w.contents(t, "shop-pr-recipe-1"), `"host":"preview-1.example.com"`, "Host $host;")
		})
		for _, style := range []string{"simple", "gotemplate"} {
			t.Run("render --appset equals Argo CD: "+style, func(t *testing.T) {
				text, dir := w.local(stack.ReadFile(t, "test/e2e/testdata/"+style+".yaml")), stack.TempDir(t)
				stack.WriteFiles(t, dir, map[string]string{"appset.yaml": text})
				w.Apply(t, text)
				for _, pull := range pulls {
					app := w.await(t, fmt.Sprint(style, "-", pull.Number), "to exist", func(v1alpha1.Application) bool { return true })
					var want []string
					for _, source := range app.Spec.GetSources() {
						request := stack.Request(source.RepoURL, source)
						request.AppName, request.Namespace, request.ProjectName = app.Name, app.Spec.Destination.Namespace, app.Spec.Project
						want = append(want, render(t, w.server, request))
					}
					w.shop.Git("checkout", "-q", pull.Branch)
					got := stack.Run(t, w.shop.Dir, stack.Binary(), "render", "--appset", dir+"/appset.yaml", "--pr", strconv.Itoa(pull.Number), "--title", pull.Title, "--label", "preview")
					if ours, theirs := plainObjects(stack.Split(t, got)), plainObjects(stack.Split(t, strings.Join(want, "\n"))); len(ours) == 0 || !reflect.DeepEqual(ours, theirs) {
						t.Errorf("we give\n%v\nArgo CD gives\n%v", ours, theirs)
					}
				}
			})
		}
	})
}

func plainObjects(objects []*unstructured.Unstructured) (plain []any) {
	for _, object := range objects {
		plain = append(plain, object.Object)
	}
	return plain
}
