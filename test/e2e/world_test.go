package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

// world is everything running at once.
type world struct {
	*stack.Cluster
	server  *stack.RepoServer
	sidecar *stack.Process
	github  *stack.GitHub
	shop    *stack.Repository
}

// newEmptyWorld returns a world that has no project yet.
func newEmptyWorld(t *testing.T, version stack.Version, sidecarFlags ...string) *world {
	return newWorldOn(t, stack.StartCluster(t), version, sidecarFlags...)
}

func newWorldOn(t *testing.T, cluster *stack.Cluster, version stack.Version, sidecarFlags ...string) *world {
	w := &world{Cluster: cluster, server: stack.StartRepoServer(t, version), github: stack.StartGitHub(t), shop: stack.NewShop(t)}
	w.shop.Serve()
	w.sidecar = w.server.StartSidecar(t, sidecarFlags...)
	w.StartControllers(t, version)
	return w
}

// newWorld returns a world that has the shop example's project.
func newWorld(t *testing.T, version stack.Version, sidecarFlags ...string) *world {
	w := newEmptyWorld(t, version, sidecarFlags...)
	project := stack.ReadFile(t, "examples/shop/project.yaml")
	if version == "v2" {
		// Before 3.3, a project's entries have no name.
		project = strings.Replace(project, `, name: "shop-pr-*"`, "", 1)
	}
	w.Apply(t, w.local(project))
	return w
}

// local points a file's URLs at this world.
func (w *world) local(text string) string {
	return strings.NewReplacer("https://git.example.com/acme/shop.git", w.shop.URL, "requeueAfterSeconds: 180", "requeueAfterSeconds: 2",
		"        owner: acme\n", "        owner: acme\n        api: "+stack.GitHubAPI+"\n").Replace(text)
}

// runInit returns what init prints for a directory, with this world's repository and a quicker poll.
func (w *world) runInit(t *testing.T, version stack.Version, dir string, flags ...string) string {
	t.Helper()
	// The git daemon's URL names no owner, which init needs.
	const url = "https://git.example.com/acme/shop.git"
	args := append([]string{stack.Binary(), "init", dir, "--repo-url", url, "--provider", "github", "--api", stack.GitHubAPI}, flags...)
	if version == "v2" {
		args = append(args, "--argocd-version", "2.14")
	}
	printed := stack.Run(t, w.shop.Dir, args...)
	return strings.NewReplacer(url, w.shop.URL, "requeueAfterSeconds: 180", "requeueAfterSeconds: 2").Replace(printed)
}

// addServices commits testdata/services, in which web calls cart, ledger and search, and returns its path.
func (w *world) addServices(t *testing.T) string {
	stack.Must(t, os.CopyFS(filepath.Join(w.shop.Dir, "services"), os.DirFS("testdata/services")))
	// init gives the commit's tag only to images that the repository builds.
	w.shop.Commit(map[string]string{"web/Dockerfile": "", "cart/Dockerfile": "", "ledger/Dockerfile": "", "search/Dockerfile": ""})
	return "services"
}

func (w *world) open(number int, branch, title string) stack.PullRequest {
	w.shop.Git("checkout", "-q", "-b", branch, "main")
	return stack.PullRequest{Number: number, Branch: branch, Title: title, SHA: w.shop.Commit(map[string]string{"NOTES": branch})}
}

func (w *world) push(pull *stack.PullRequest, files map[string]string) {
	w.shop.Git("checkout", "-q", pull.Branch)
	pull.SHA = w.shop.Commit(files)
}

func (w *world) await(t *testing.T, name, what string, holds func(v1alpha1.Application) bool) (app v1alpha1.Application) {
	t.Helper()
	stack.Eventually(t, name+" "+what, func() error {
		object, err := w.Get("Application.argoproj.io", "argocd", name)
		if err != nil {
			return err
		}
		app = v1alpha1.Application{}
		text, err := object.MarshalJSON()
		if stack.Must(t, err); json.Unmarshal(text, &app) != nil || !holds(app) {
			return fmt.Errorf("it is %s at %s: %v %v", app.Status.Sync.Status, app.Status.Sync.Revision, app.Status.Conditions, app.Status.OperationState)
		}
		return nil
	})
	return app
}

// awaitSync does not wait for health, since without a kubelet nothing gets healthy.
func (w *world) awaitSync(t *testing.T, name, sha string) {
	t.Helper()
	w.await(t, name, "to sync", func(app v1alpha1.Application) bool {
		status := app.Status
		return status.Sync.Status == "Synced" && status.Sync.Revision == sha && status.OperationState != nil && status.OperationState.Phase == "Succeeded"
	})
}

// withoutRetries makes an ApplicationSet's failed syncs final. Argo CD does not delete an Application while it retries,
// which it does for minutes.
func withoutRetries(set string) string {
	set = regexp.MustCompile(`(?m)^ {8}retry:.*\n( {10}.*\n)*`).ReplaceAllString(set, "")
	return strings.ReplaceAll(set, "      syncPolicy:\n", "      syncPolicy:\n        retry: {limit: 0}\n")
}

// awaitOperation waits until the sync of a commit has ended, well or badly.
func (w *world) awaitOperation(t *testing.T, name, sha string) *v1alpha1.OperationState {
	t.Helper()
	app := w.await(t, name, "to end its sync", func(app v1alpha1.Application) bool {
		state := app.Status.OperationState
		return state != nil && state.Phase.Completed() && state.SyncResult != nil && state.SyncResult.Revision == sha
	})
	return app.Status.OperationState
}

// previewOf returns the name of a pull request's Application and Namespace.
func previewOf(pull stack.PullRequest) string { return fmt.Sprint("shop-pr-", pull.Number) }

// wantRefusal waits until a pull request's sync has ended, which has to be with that refusal.
func (w *world) wantRefusal(t *testing.T, pull stack.PullRequest, refusal string) {
	t.Helper()
	state := w.awaitOperation(t, previewOf(pull), pull.SHA)
	result := toJSON(t, state.SyncResult.Resources)
	if state.Phase.Successful() || !strings.Contains(result, refusal) {
		t.Errorf("%s: the sync is %s, and should have failed with %q: %s", pull.Branch, state.Phase, refusal, result)
	}
}

func (w *world) awaitObject(t *testing.T, kind, namespace, name string) (object *unstructured.Unstructured) {
	t.Helper()
	stack.Eventually(t, kind+" "+name, func() (err error) {
		object, err = w.Get(kind, namespace, name)
		return err
	})
	return object
}

func (w *world) awaitGone(t *testing.T, kind, namespace, name string) {
	t.Helper()
	stack.Eventually(t, kind+" "+name+" to go", func() error {
		_, err := w.Get(kind, namespace, name)
		switch {
		case err == nil:
			return errors.New("it is still there")
		case apierrors.IsNotFound(err):
			return nil
		}
		return err
	})
}

// closePull closes a pull request, and waits until the Application and the Namespace of that name are gone.
func (w *world) closePull(t *testing.T, pull stack.PullRequest, name string) {
	t.Helper()
	w.github.Close(pull.Number)
	w.awaitGone(t, "Application.argoproj.io", "argocd", name)
	w.awaitGone(t, "Namespace", "", name)
}

const productionApplication = `apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: production, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: production
  source: {repoURL: %[2]q, path: %[3]q, targetRevision: %[4]q}
  destination: {server: "https://kubernetes.default.svc", namespace: %[1]s}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
`

// deployProduction syncs a directory of main, without the plugin, as an Application named after its namespace.
// It completes the hook Jobs that it is given, in order. There is no self-healing, which would hide damage.
func (w *world) deployProduction(t *testing.T, namespace, path string, hookJobs ...string) {
	t.Helper()
	sha := w.shop.Git("rev-parse", "main")
	w.Apply(t, fmt.Sprintf(productionApplication, namespace, w.shop.URL, path, sha))
	for _, job := range hookJobs {
		w.completeJob(t, namespace, job)
	}
	w.awaitSync(t, namespace, sha)
	// A snapshot taken before this would lack the ReplicaSets.
	stack.Eventually(t, "the Deployments' controller", func() error {
		for _, deployment := range w.List(t, "Deployment.apps", namespace) {
			observed, _, _ := unstructured.NestedInt64(deployment.Object, "status", "observedGeneration")
			if observed != deployment.GetGeneration() {
				return fmt.Errorf("it has not seen %s", deployment.GetName())
			}
		}
		return nil
	})
}

// snapshot returns a line for a Namespace and for each object in it, without Events and what changes by itself.
func (w *world) snapshot(t *testing.T, namespace string) (lines []string) {
	t.Helper()
	itself, err := w.Get("Namespace", "", namespace)
	stack.Must(t, err)
	for _, object := range append(w.ListAll(t, namespace), *itself) {
		if object.GetKind() == "Event" {
			continue
		}
		lines = append(lines, snapshotLine(t, &object))
	}
	slices.Sort(lines)
	return lines
}

func snapshotLine(t *testing.T, object *unstructured.Unstructured) string {
	object = object.DeepCopy()
	object.SetResourceVersion("")
	object.SetManagedFields(nil)
	delete(object.Object, "status")
	return object.GetKind() + "/" + object.GetName() + " " + toJSON(t, object.Object)
}

func (w *world) wantUnchanged(t *testing.T, namespace string, before []string) {
	t.Helper()
	after := w.snapshot(t, namespace)
	for _, line := range before {
		if !slices.Contains(after, line) {
			t.Errorf("%s no longer has %s", namespace, line)
		}
	}
	for _, line := range after {
		if !slices.Contains(before, line) {
			t.Errorf("%s now has %s", namespace, line)
		}
	}
}

// The annotation lets the group be one of Kubernetes' own, such as the Gateway API's.
const minimalCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[4]s.%[1]s
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]s}
  versions:
  - name: %[2]s
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

// installCRD defines a namespaced kind that takes any fields.
func (w *world) installCRD(t *testing.T, apiVersion, kind string) {
	t.Helper()
	id := schema.FromAPIVersionAndKind(apiVersion, kind)
	w.Apply(t, fmt.Sprintf(minimalCRD, id.Group, id.Version, kind, strings.ToLower(kind)+"s"))
	stack.Eventually(t, "the kind "+kind, func() error {
		_, err := w.Resource(id.GroupKind().String(), "")
		return err
	})
}

const completedStatus = `{"status": {"succeeded": 1, "startTime": %[1]s, "completionTime": %[1]s, "conditions": [
	{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True", "lastTransitionTime": %[1]s}]}}`

// awaitJob waits for a Job of that name that has not completed, and so passes over an earlier run.
func (w *world) awaitJob(t *testing.T, namespace, name string) (job *unstructured.Unstructured) {
	t.Helper()
	stack.Eventually(t, "the Job "+name, func() (err error) {
		job, err = w.Get("Job.batch", namespace, name)
		if err != nil {
			return err
		}
		if _, done, _ := unstructured.NestedString(job.Object, "status", "completionTime"); done {
			return errors.New("there is only an earlier run")
		}
		return nil
	})
	return job
}

// completeJob waits for a Job and marks it complete, as no pod will run.
func (w *world) completeJob(t *testing.T, namespace, name string) {
	t.Helper()
	job := w.awaitJob(t, namespace, name)
	jobs, err := w.Resource("Job.batch", namespace)
	stack.Must(t, err)
	patch := fmt.Sprintf(completedStatus, toJSON(t, job.GetCreationTimestamp()))
	_, err = jobs.Patch(t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
	stack.Must(t, err)
}
