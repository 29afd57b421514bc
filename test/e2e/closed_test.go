package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const (
	podsOverlay     = "pods/production"
	postgresImage   = "images.example.test/postgres:18"
	shopImage       = "images.example.test/acme/shop:"
	productionsHost = "shop.example.test"
)

// realWorld is a world with real pods, in which production runs on a real PostgreSQL.
type realWorld struct {
	*world
	node *stack.Node
	// databaseIP is that of the database's Service.
	databaseIP string
}

func newRealWorld(t *testing.T, node *stack.Node) *realWorld {
	w := &realWorld{world: newWorldOn(t, node.Cluster, "v3"), node: node}
	node.ImportImage(t, stack.Image{Name: postgresImage, Installations: []string{"postgres-server"}})
	node.TagImage(t, postgresImage, shopImage+"1")
	stack.Must(t, os.CopyFS(filepath.Join(w.shop.Dir, "pods"), os.DirFS("testdata/pods")))
	w.shop.Commit(nil)
	w.Apply(t, stack.ReadFile(t, "test/e2e/testdata/pods/surroundings.yaml"))
	w.awaitReady(t, "kube-system", "dns")
	w.awaitReady(t, "databases", "orders")
	w.databaseIP, _, _ = unstructured.NestedString(w.awaitObject(t, "Service", "databases", "orders").Object, "spec", "clusterIP")
	w.deployProduction(t, "shop", podsOverlay)
	w.awaitPage(t, productionsHost, statement("", "select * from runs"), "shop\n")
	return w
}

func (w *realWorld) awaitReady(t *testing.T, namespace, deployment string) {
	t.Helper()
	stack.Eventually(t, deployment+" to be ready", func() error {
		object := w.awaitObject(t, "Deployment.apps", namespace, deployment).Object
		if ready, _, _ := unstructured.NestedInt64(object, "status", "readyReplicas"); ready == 0 {
			return fmt.Errorf("its pods are %s", toJSON(t, w.List(t, "Pod", namespace)))
		}
		return nil
	})
}

// statement returns the path of the page that runs SQL. With no host, it goes where the pod's settings say.
func statement(host, sql string) string {
	return strings.TrimSuffix("/cgi-bin/sql/"+host, "/") + "?" + url.QueryEscape(sql)
}

func (w *realWorld) awaitPage(t *testing.T, host, path, want string) {
	t.Helper()
	stack.Eventually(t, host+path+" to show "+want, func() error {
		page, err := w.node.Visit(host, path)
		if err == nil && !strings.Contains(page, want) {
			err = fmt.Errorf("it shows %q", page)
		}
		return err
	})
}

func (w *realWorld) wantOnlyProductionsRow(t *testing.T) {
	t.Helper()
	if rows, err := w.node.Visit(productionsHost, statement("", "select * from runs")); err != nil || rows != "shop\n" {
		t.Fatalf("production's table has %q: %v", rows, err)
	}
}

// publish shows a pull request's commit to the generator. With isBuilt, its image is there.
func (w *realWorld) publish(t *testing.T, pull stack.PullRequest, isBuilt bool) {
	if isBuilt {
		w.node.TagImage(t, postgresImage, shopImage+pull.SHA)
	}
	w.github.SetOpen(pull)
}

func hostOf(pull stack.PullRequest) string { return previewOf(pull) + ".preview.example.test" }

// timed reports how long a step takes. Each wait in it gives up after two minutes.
func timed(t *testing.T, what string, step func()) {
	t.Helper()
	start := time.Now()
	step()
	t.Logf("%s: %v", what, time.Since(start).Round(100*time.Millisecond))
}

func TestPodsOfAPreviewAreClosedIn(t *testing.T) {
	stack.OnNode(t, func(node *stack.Node) {
		w := newRealWorld(t, node)
		const named = "          - {name: allow, array: [rates.shared.svc]}\n          - {name: keep, array: [Job/migrate]}\n"
		set := w.runInit(t, "v3", podsOverlay, "--domain", "preview.example.test", "--baseline", "staging")
		// The preview is to keep production's password and address, so it does without what init supplies.
		set = regexp.MustCompile(`(?m)^ +- name: (services|set|setup|generateMissing)\n( {12}.*\n)+`).ReplaceAllString(set, "")
		w.Apply(t, strings.Replace(set, "          parameters:\n", "          parameters:\n"+named, 1))
		w.checkDatabaseIsOutOfReach(t)
		w.checkMissingImageHoldsNothing(t)
		w.wantOnlyProductionsRow(t)
	})
}

func (w *realWorld) checkDatabaseIsOutOfReach(t *testing.T) {
	const write = "update runs set namespace = 'changed'"
	pull := w.open(1, "migration", "A migration that can never succeed")
	pull.Labels = []string{"preview", "preview/web", "preview/search"}
	w.publish(t, pull, true)
	host := hostOf(pull)

	t.Log("where no policy is enforced, the password works, and the name leads nowhere")
	w.awaitPage(t, host, statement(w.databaseIP, "select * from runs"), "shop\n")
	w.awaitPage(t, host, statement("", write), `could not translate host name "orders.databases.svc.cluster.local.invalid"`)
	w.awaitRetry(t, previewOf(pull))
	w.wantOnlyProductionsRow(t)

	t.Log("where they are, no address leads there")
	w.node.EnforcePolicies(t)
	const refused = "port 5432 failed"
	w.awaitPage(t, host, statement(w.databaseIP, "select 1"), refused)
	podIP, _, _ := unstructured.NestedString(w.List(t, "Pod", "databases")[0].Object, "status", "podIP")
	for _, address := range []string{w.databaseIP, podIP, "orders.databases.svc.cluster.local"} {
		if page, err := w.node.Visit(host, statement(address, write)); err != nil || !strings.Contains(page, refused) {
			t.Errorf("%s: %q, %v", address, page, err)
		}
	}
	w.wantOnlyProductionsRow(t)

	t.Log("DNS, its own Services, an allowed namespace and the baseline still answer")
	w.awaitPage(t, host, "/cgi-bin/get?SEARCH_URL", "search in "+previewOf(pull))
	w.awaitPage(t, host, "/cgi-bin/get?RATES_URL", "shared rates")
	w.awaitPage(t, host, "/cgi-bin/get?CART_URL", "cart in staging")

	timed(t, "with a migration that fails, the next push is applied in", func() {
		w.push(&pull, map[string]string{"NOTES": "more"})
		w.publish(t, pull, true)
		w.awaitSync(t, previewOf(pull), pull.SHA)
	})
	timed(t, "and the preview goes in", func() { w.closePull(t, pull, previewOf(pull)) })
}

// awaitRetry waits until the migration has failed and been started again, so that it has had its chance at production.
func (w *realWorld) awaitRetry(t *testing.T, namespace string) {
	t.Helper()
	stack.Eventually(t, "the migration to retry", func() error {
		for _, pod := range w.List(t, "Pod", namespace) {
			statuses, _, _ := unstructured.NestedSlice(pod.Object, "status", "containerStatuses")
			if strings.HasPrefix(pod.GetName(), "migrate-") && strings.Contains(toJSON(t, statuses), `"exitCode":2`) && !strings.Contains(toJSON(t, statuses), `"restartCount":0`) {
				return nil
			}
		}
		return fmt.Errorf("%s has no such pod", namespace)
	})
}

// ownDatabase returns the files by which a pull request brings a database, in a later wave than its migration.
func ownDatabase(t *testing.T) map[string]string {
	const data = "test/e2e/testdata/"
	parts := strings.Split(stack.ReadFile(t, data+"pods/surroundings.yaml"), "\n---\n")
	database := strings.ReplaceAll(parts[1]+"\n---\n"+parts[2], "namespace: databases", `annotations: {argocd.argoproj.io/sync-wave: "3"}`)
	files := map[string]string{podsOverlay + "/database.yaml": database}
	edit := strings.NewReplacer("orders.databases.svc.cluster.local", "orders", "migrate.yaml]", "migrate.yaml, database.yaml]")
	for _, name := range []string{podsOverlay + "/kustomization.yaml", podsOverlay + "/migrate.yaml"} {
		files[name] = edit.Replace(stack.ReadFile(t, data+name))
	}
	return files
}

func (w *realWorld) checkMissingImageHoldsNothing(t *testing.T) {
	pull := w.open(2, "unbuilt", "An image that is not built yet")
	pull.Labels = []string{"preview"}
	w.publish(t, pull, false)
	w.awaitSync(t, previewOf(pull), pull.SHA)
	timed(t, "with no image, the next push is applied in", func() {
		w.push(&pull, ownDatabase(t))
		w.publish(t, pull, false)
		w.awaitSync(t, previewOf(pull), pull.SHA)
	})
	timed(t, "once the image is there, the migrated page loads and all is healthy in", func() {
		w.node.TagImage(t, postgresImage, shopImage+pull.SHA)
		w.awaitPage(t, hostOf(pull), statement("", "select * from runs"), previewOf(pull))
		w.await(t, previewOf(pull), "to be healthy", func(app v1alpha1.Application) bool { return app.Status.Health.Status == "Healthy" })
	})
	w.push(&pull, map[string]string{"NOTES": "more"})
	w.publish(t, pull, false)
	w.awaitSync(t, previewOf(pull), pull.SHA)
	timed(t, "with no image, the preview goes in", func() { w.closePull(t, pull, previewOf(pull)) })
}
