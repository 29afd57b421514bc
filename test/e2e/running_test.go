package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const (
	seeded         = "<ul><li>Teapot</li><li>Kettle</li></ul>"
	seededAndAdded = "<ul><li>Teapot</li><li>Kettle</li><li>Cup</li></ul>"
	migrationsDir  = "examples/shop/app/migrations/"
)

// nginxSettings are those of the real image, as far as the example needs them.
const nginxSettings = `pid /tmp/nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path /tmp/a; proxy_temp_path /tmp/b; fastcgi_temp_path /tmp/c; uwsgi_temp_path /tmp/d; scgi_temp_path /tmp/e;
  include /etc/nginx/conf.d/*.conf;
}
`

// newRunningWorld has Argo CD with a key, volumes, and the images that a preview with PostgreSQL needs.
func newRunningWorld(t *testing.T, node *stack.Node, key string, flags ...string) *realWorld {
	w := &realWorld{world: newWorldOn(t, node.Cluster, "v3", append(flags, "--secret-key-file", key)...), node: node}
	node.AddVolumes(t, 10)
	node.EnforcePolicies(t)
	node.ImportImage(t, standIns(t)["postgres"])
	node.ImportImage(t, stack.Image{Name: helperImage})
	w.awaitReady(t, "kube-system", "dns")
	return w
}

// buildShop makes the image of a pull request's commit as its Dockerfile does, with no shell, and shows the commit to Argo CD.
func (w *realWorld) buildShop(t *testing.T, pull stack.PullRequest, others ...stack.PullRequest) {
	w.node.ImportImage(t, stack.Image{
		Name: "registry.example.com/acme/shop:" + pull.SHA[:7], IsBare: true, Entrypoint: []string{"/shop"}, User: "65532",
		Files: map[string]string{"/shop": build(t, filepath.Join(w.shop.Dir, "examples/shop/app"))},
	})
	w.github.SetOpen(append(others, pull)...)
}

func (w *realWorld) awaitHealth(t *testing.T, pull stack.PullRequest, health string) {
	t.Helper()
	w.await(t, previewOf(pull), "to be "+health, func(app v1alpha1.Application) bool {
		return app.Status.Sync.Revision == pull.SHA && app.Status.Sync.Status == "Synced" && string(app.Status.Health.Status) == health
	})
}

func (w *realWorld) passwordOf(t *testing.T, pull stack.PullRequest) string {
	password, _, _ := unstructured.NestedString(w.awaitObject(t, "Secret", previewOf(pull), "db-login").Object, "data", "password")
	return password
}

func shopHost(pull stack.PullRequest) string {
	return fmt.Sprintf("pr-%d.preview.example.com", pull.Number)
}

func TestPodsOfTheExampleServeTheirOwnDatabase(t *testing.T) {
	stack.OnNode(t, func(node *stack.Node) {
		key, dir := keyFile(t), stack.TempDir(t)
		w := newRunningWorld(t, node, key)
		stack.WriteFiles(t, dir, map[string]string{"nginx.conf": nginxSettings})
		node.ImportImage(t, stack.Image{
			Name: "docker.io/nginxinc/nginx-unprivileged:1.27", Installations: []string{"nginx-server"}, User: "999",
			Files: map[string]string{"/nginx.conf": dir + "/nginx.conf"}, Command: []string{"nginx", "-e", "stderr", "-c", "/nginx.conf", "-g", "daemon off;"},
		})
		w.Apply(t, w.local(stack.ReadFile(t, "examples/shop/project.yaml")))
		w.Apply(t, w.local(stack.ReadFile(t, "examples/shop/applicationset-from-production.yaml")))
		showPodsOnFailure(t, node, "shop-pr-1")

		first := w.open(1, "first", "First")
		first.Labels = []string{"preview"}
		w.buildShop(t, first)
		w.awaitObject(t, "Application.argoproj.io", "argocd", previewOf(first))
		timed(t, "from its Application's appearing, the seeded page loads in", func() { w.awaitPage(t, shopHost(first), "/", seeded) })
		w.awaitHealth(t, first, "Healthy")
		w.wantNoRestarts(t, previewOf(first))
		stack.Must(t, node.Post(shopHost(first), "/add", url.Values{"name": {"Cup"}}))
		password := w.passwordOf(t, first)

		w.checkFailedStep(t, &first)
		w.checkNewMigration(t, &first, password)
		second := w.checkSecondPreview(t, first, key)
		w.checkResets(t, &second, key)

		t.Log("closing leaves nothing")
		w.github.Close(second.Number)
		w.closePull(t, first, previewOf(first))
		w.closePull(t, second, previewOf(second))
		for _, volume := range w.List(t, "PersistentVolume", "") {
			stack.Eventually(t, "the volumes to be released", func() error {
				if phase := w.awaitObject(t, "PersistentVolume", "", volume.GetName()).Object["status"]; strings.Contains(toJSON(t, phase), "Bound") {
					return fmt.Errorf("%s is bound", volume.GetName())
				}
				return nil
			})
		}
	})
}

func (w *realWorld) wantNoRestarts(t *testing.T, namespace string) {
	t.Helper()
	for _, pod := range w.List(t, "Pod", namespace) {
		if status := toJSON(t, pod.Object["status"]); strings.Contains(status, `"restartCount":1`) || strings.Contains(status, `"phase":"Failed"`) {
			t.Errorf("%s did not wait for its turn: %s", pod.GetName(), status)
		}
	}
}

func (w *realWorld) checkFailedStep(t *testing.T, pull *stack.PullRequest) {
	t.Log("a step that fails is a failed Job with its log, and the page stays")
	w.push(pull, map[string]string{migrationsDir + "002-prices.sql": "alter table prodcts add price integer;"})
	w.buildShop(t, *pull)
	w.awaitHealth(t, *pull, "Degraded")
	if logs := w.node.Logs(t, previewOf(*pull)+"_migrate-*"); !strings.Contains(logs, `relation "prodcts" does not exist`) {
		t.Errorf("the step's log is %s", logs)
	}
	w.awaitPage(t, shopHost(*pull), "/", seededAndAdded)
}

func (w *realWorld) checkNewMigration(t *testing.T, pull *stack.PullRequest, password string) {
	t.Log("the next push replaces it, keeps the rows and the password, and does not seed again, though it adds a service")
	const file = "examples/shop/preview.yaml"
	w.push(pull, map[string]string{
		migrationsDir + "002-prices.sql": "update products set name = upper(name);",
		file:                             strings.Replace(stack.ReadFile(t, file), "services:\n", "services:\n  reports: {type: postgres}\n", 1),
	})
	w.buildShop(t, *pull)
	w.awaitHealth(t, *pull, "Healthy")
	w.awaitPage(t, shopHost(*pull), "/", "<ul><li>TEAPOT</li><li>KETTLE</li><li>CUP</li></ul>")
	if w.passwordOf(t, *pull) != password {
		t.Error("the password has changed")
	}
}

func (w *realWorld) refresh(t *testing.T, pull stack.PullRequest) {
	const annotation = "argocd.argoproj.io/refresh"
	w.Apply(t, fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s, namespace: argocd, annotations: {%s: hard}}", previewOf(pull), annotation))
	w.await(t, previewOf(pull), "to be refreshed", func(app v1alpha1.Application) bool { return app.Annotations[annotation] == "" })
}

func (w *realWorld) checkSecondPreview(t *testing.T, first stack.PullRequest, key string) stack.PullRequest {
	t.Log("a restart of the sidecar changes nothing")
	before := uidsOf(w.List(t, "Job.batch", previewOf(first))) + w.passwordOf(t, first)
	w.sidecar.Kill()
	w.sidecar = w.server.StartSidecar(t, "--secret-key-file", key)
	w.refresh(t, first)
	w.awaitHealth(t, first, "Healthy")

	t.Log("another preview has its own password and data")
	second := w.open(2, "second", "Second")
	second.Labels = []string{"preview"}
	w.buildShop(t, second, first)
	w.awaitPage(t, shopHost(second), "/", seeded)
	if w.passwordOf(t, first) == w.passwordOf(t, second) {
		t.Error("two previews have one password")
	}
	if after := uidsOf(w.List(t, "Job.batch", previewOf(first))) + w.passwordOf(t, first); after != before {
		t.Error("the restart has changed the first preview's Jobs or password")
	}
	w.github.Close(first.Number)
	return second
}

func (w *realWorld) checkResets(t *testing.T, pull *stack.PullRequest, key string) {
	addRow := func() {
		stack.Eventually(t, "a new row", func() error { return w.node.Post(shopHost(*pull), "/add", url.Values{"name": {"Cup"}}) })
		w.awaitPage(t, shopHost(*pull), "/", seededAndAdded)
	}
	t.Log("a changed key starts it empty, with a new password, and seeds it again")
	addRow()
	password := w.passwordOf(t, *pull)
	stack.Must(t, os.WriteFile(key, []byte("another-"+dummyKey), 0o600))
	w.refresh(t, *pull)
	w.awaitPage(t, shopHost(*pull), "/", seeded)
	w.awaitHealth(t, *pull, "Healthy")
	if w.passwordOf(t, *pull) == password {
		t.Error("the password has stayed")
	}

	t.Log("so does the reset that the manual gives")
	addRow()
	for _, kind := range []string{"PersistentVolumeClaim", "StatefulSet.apps", "Deployment.apps", "Job.batch"} {
		w.DeleteAll(t, kind, previewOf(*pull), "kustomize-preview/data")
	}
	w.awaitPage(t, shopHost(*pull), "/", seeded)
}
