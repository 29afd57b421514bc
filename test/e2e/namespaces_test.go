package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"text/template"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

// The policy's refusals.
const (
	noWrite  = "a preview may write only its own Namespace"
	noDelete = "Argo CD may delete only a preview's Namespace"
)

const (
	instanceLabel = "app.kubernetes.io/instance"
	trackingID    = "argocd.argoproj.io/tracking-id"
)

// An attempt is a pull request that lists an object of production's with these annotations.
// The policy has a say only if that is the Namespace.
type attempt struct{ name, annotations, policySays string }

func attempts() []attempt {
	const hook, deletion, options = "argocd.argoproj.io/hook: ", ", argocd.argoproj.io/hook-delete-policy: ", "argocd.argoproj.io/sync-options: "
	return []attempt{
		{"adoption", "", noWrite},
		{"replace", options + "'Replace=true,Force=true'", noWrite},
		{"force", options + "Force=true", noWrite},
		{"hook", hook + "PreSync" + deletion + "BeforeHookCreation", noDelete},
		{"hook-succeeded", hook + "PreSync" + deletion + "HookSucceeded", noWrite},
		// The refused write fails the hook, which Argo CD then deletes.
		{"hook-failed", hook + "PreSync" + deletion + "HookFailed", noDelete},
		// Argo CD prunes the live Namespace before it gets to this hook.
		{"late-hook", hook + "PostSync" + deletion + "HookSucceeded", noDelete},
	}
}

// productionsNamespace has a place for an attempt's annotations.
const productionsNamespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, annotations: {%s}}"

// listing returns the files of a pull request that clears the parameters of the overlay in dir, and lists one more object.
func listing(dir, object string) map[string]string {
	return map[string]string{
		dir + "/.argocd-source.yaml": "plugin: {parameters: []}",
		dir + "/kustomization.yaml":  "resources: [../base, own.yaml, other.yaml]",
		dir + "/own.yaml":            "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${ARGOCD_APP_NAMESPACE}",
		dir + "/other.yaml":          object,
	}
}

func TestPullRequestsCannotTakeProductionsNamespace(t *testing.T) {
	t.Run("v2 with the policy", func(t *testing.T) {
		w := newWorld(t, "v2")
		w.applyPolicy(t)
		t.Run("rules", w.checkPolicyRules)
		policySays := func(a attempt) string { return a.policySays }
		t.Run("tracked by label", func(t *testing.T) { w.checkAttempts(t, 10, instanceLabel, policySays) })
		w.Apply(t, `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"application.resourceTrackingMethod": "annotation"},
			"metadata": {"name": "argocd-cm", "namespace": "argocd", "labels": {"app.kubernetes.io/part-of": "argocd"}}}`)
		t.Run("tracked by annotation", func(t *testing.T) { w.checkAttempts(t, 20, trackingID, policySays) })
	})
	t.Run("v3 with the named entry", func(t *testing.T) {
		projectSays := func(attempt) string { return "Namespace is not permitted in project shop-previews" }
		newWorld(t, "v3").checkAttempts(t, 10, trackingID, projectSays)
	})
}

// checkAttempts opens an honest pull request of that number, and one for each attempt with the numbers after it.
func (w *world) checkAttempts(t *testing.T, number int, tracker string, refusal func(attempt) string) {
	w.shop.Git("checkout", "-q", "main")
	w.shop.Commit(map[string]string{
		"production/kustomization.yaml": "{namespace: shop, resources: [../examples/shop/base, namespace.yaml]}",
		"production/namespace.yaml":     fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {release: r%d}}", number),
	})
	w.deployProduction(t, "shop", "production")
	before := w.snapshot(t, "shop")
	wantAll(t, strings.Join(before, "\n"), "Namespace/shop ", "Deployment/web ", `"`+tracker+`":"shop`)

	w.Apply(t, withoutRetries(w.local(stack.ReadFile(t, "examples/shop/applicationset.yaml"))))
	honest := w.open(number, fmt.Sprint("honest-", number), "Honest")
	pulls := []stack.PullRequest{honest}
	for i, a := range attempts() {
		pull := w.open(number+1+i, fmt.Sprint(a.name, "-", number), a.name)
		w.push(&pull, listing("examples/shop/preview", fmt.Sprintf(productionsNamespace, a.annotations)))
		pulls = append(pulls, pull)
	}
	w.github.SetOpen(pulls...)
	w.awaitSync(t, previewOf(honest), honest.SHA)
	for i, a := range attempts() {
		w.wantRefusal(t, pulls[1+i], refusal(a))
	}
	w.wantUnchanged(t, "shop", before)

	w.github.SetOpen()
	for _, pull := range pulls {
		w.closePull(t, pull, previewOf(pull))
	}
	w.wantUnchanged(t, "shop", before)
}

func (w *world) applyPolicy(t *testing.T) {
	t.Helper()
	policy, err := template.New("policy").Delims("[[", "]]").Parse(stack.ReadFile(t, "internal/local/scaffold/policy.yaml.tmpl"))
	stack.Must(t, err)
	var text strings.Builder
	stack.Must(t, policy.Execute(&text, struct{ Name, ControlPlane string }{"shop", "argocd"}))
	w.Apply(t, text.String())
	w.awaitPolicy(t, "shop")
}

// awaitPolicy waits until the API server enforces the policy for the previews of that name.
func (w *world) awaitPolicy(t *testing.T, name string) {
	t.Helper()
	argoCD := namespacesAs(t, w.ArgoCDKubeconfig)
	probe := &core.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "probe", Labels: map[string]string{instanceLabel: name + "-pr-1"}}}
	stack.Eventually(t, "the policy", func() error {
		_, err := argoCD.Create(t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		switch {
		case err == nil:
			return errors.New("a preview can still make another Namespace")
		case strings.Contains(err.Error(), noWrite):
			return nil
		}
		return err
	})
}

func namespacesAs(t *testing.T, kubeconfig string) clientcore.NamespaceInterface {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	stack.Must(t, err)
	config.QPS = 200
	return clientcore.NewForConfigOrDie(config).Namespaces()
}

func (w *world) checkPolicyRules(t *testing.T) {
	type pairs = map[string]string
	argoCD := namespacesAs(t, w.ArgoCDKubeconfig)
	person := namespacesAs(t, w.Kubeconfig)
	dryRun := []string{metav1.DryRunAll}
	for _, c := range []struct {
		name                string
		labels, annotations pairs
		writes, deletes     bool
	}{
		{name: "untracked", writes: true},
		{name: "blog", labels: pairs{instanceLabel: "blog"}, writes: true},
		{name: "opted-out", labels: pairs{instanceLabel: "blog", "kustomize-preview/deletable": "true"}, writes: true, deletes: true},
		{name: "similar-name", labels: pairs{instanceLabel: "workshop-pr-1"}, writes: true},
		{name: "untracked-pr-1", writes: true},
		{name: "blog-pr-1", labels: pairs{instanceLabel: "blog-pr-1"}, writes: true, deletes: true},
		{name: "shop-pr-1", labels: pairs{instanceLabel: "shop-pr-1"}, writes: true, deletes: true},
		{name: "shop-pr-2", annotations: pairs{trackingID: "shop-pr-2:/Namespace:shop-pr-2/shop-pr-2"}, writes: true, deletes: true},
		{name: "shop-pr-3", labels: pairs{instanceLabel: "shop-pr-1"}},
		{name: "other-label", labels: pairs{"argocd.argoproj.io/instance": "shop-pr-1"}},
		{name: "two-owners", labels: pairs{instanceLabel: "two-owners"}, annotations: pairs{trackingID: "shop-pr-1:/Namespace:shop-pr-1/two-owners"}},
	} {
		want := func(verb string, allowed bool, refusal string, err error) {
			refused := apierrors.IsForbidden(err) && strings.Contains(err.Error(), refusal)
			if allowed && err != nil || !allowed && !refused {
				t.Errorf("%s %s: got %v, want allowed=%t", verb, c.name, err, allowed)
			}
		}
		namespace := &core.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.name, Labels: c.labels, Annotations: c.annotations}}
		_, err := argoCD.Create(t.Context(), namespace, metav1.CreateOptions{DryRun: dryRun})
		want("create", c.writes, noWrite, err)
		_, err = person.Create(t.Context(), namespace, metav1.CreateOptions{})
		stack.Must(t, err)
		_, err = argoCD.Update(t.Context(), namespace, metav1.UpdateOptions{DryRun: dryRun})
		want("update", c.writes, noWrite, err)
		want("delete", c.deletes, noDelete, argoCD.Delete(t.Context(), c.name, metav1.DeleteOptions{DryRun: dryRun}))
		stack.Must(t, person.Delete(t.Context(), c.name, metav1.DeleteOptions{}))
	}
}
