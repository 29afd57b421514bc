package scaffold_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func TestTheProjectAllowsThePreviewsKindsAndWhatTheUIShows(t *testing.T) {
	p := shop(t)
	p.Allow(objects(t, pod("shop"), ingress("web"), ingress("api"),
		"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}",
		"{apiVersion: example.test/v1, kind: Job, metadata: {name: other}}"), 0)
	_, set := written(t, p)
	project := set.Others[0]
	var kinds []string
	for _, kind := range manifest.List(project, "spec", "namespaceResourceWhitelist") {
		kinds = append(kinds, manifest.Text(kind, "group")+"/"+manifest.Text(kind, "kind"))
	}
	want := strings.Fields(`/ConfigMap /PersistentVolumeClaim /Pod /Secret /Service /ServiceAccount apps/Deployment apps/ReplicaSet apps/StatefulSet
		batch/Job example.test/Job networking.k8s.io/Ingress networking.k8s.io/NetworkPolicy`)
	if !slices.Equal(kinds, want) {
		t.Errorf("the kinds are %v", kinds)
	}
	if got := manifest.Texts(project, "metadata.finalizers.*"); !slices.Equal(got, []string{appset.ResourcesFinalizer}) {
		t.Errorf("the finalizers are %v", got)
	}
	if got := manifest.Texts(project, "spec.destinations.*.namespace"); !slices.Equal(got, []string{"shop-pr-*"}) {
		t.Errorf("the destinations are %v", got)
	}
	if manifest.Identify(project).Name != set.Project() {
		t.Errorf("the set uses the project %s", set.Project())
	}
}

func TestLink(t *testing.T) {
	for _, c := range []struct {
		preview string
		number  int
		want    string
	}{
		{ingress("web", "api-shop-pr-123.p.test", "shop-pr-123.p.test", "*.pr-123.p.test"), 123, "https://shop-pr-{{.number}}.p.test"},
		{ingress("web", "shop.example.com"), 123, ""},
		{ingress("web", "shop0.example.com"), 0, ""},
		{gateway("pr-123.p.test"), 123, ""},
	} {
		p := shop(t)
		p.Allow(objects(t, c.preview), c.number)
		text, _ := written(t, p)
		if p.Link != c.want || strings.Contains(text, "external-link") != (c.want != "") {
			t.Errorf("%s gave %q", c.preview, p.Link)
		}
	}
}

func TestProductionsNamespaces(t *testing.T) {
	const (
		service  = "{apiVersion: v1, kind: Service, metadata: {name: api}}"
		settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {other: 'http://sso.auth.svc', url: 'http://api.live.svc:80'}}"
		binding  = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: read, namespace: kube-system}}"
	)
	for _, c := range []struct {
		name, flag string
		overlay    []string
		want       string
		isGuess    bool
	}{
		{"named", "", []string{pod("web"), pod("jobs"), binding}, "jobs web", false},
		{"by the flag", "live", []string{pod("")}, "live", false},
		{"by the flag too", "live", []string{pod("web")}, "web live", false},
		{"by an address", "", []string{pod(""), service, settings}, "live", true},
		{"named in part", "", []string{pod(""), pod("web")}, "web", true},
		{"by the name", "", []string{pod("")}, "shop", true},
	} {
		p := shop(t)
		p.Namespace = c.flag
		learn(t, p, c.overlay...)
		if strings.Join(p.DetachFrom, " ") != c.want || (len(p.Decisions) > 0) != c.isGuess {
			t.Errorf("%s: got %v and %q", c.name, p.DetachFrom, p.Decisions)
		}
	}
}

func TestOddNamesStayText(t *testing.T) {
	p := shopAt(t, "https://github.com/true/1e3")
	p.Path = "a: {{b}} #c"
	p.TLSSecret = "null"
	learn(t, p, pod("123"))
	text, _ := written(t, p)
	set := objects(t, text)[1]
	for pattern, want := range map[manifest.Patterns]string{
		"spec.generators.*.pullRequest.github.owner":            "true",
		"spec.generators.*.pullRequest.github.repo":             "1e3",
		"spec.template.spec.source.path":                        `a: {{"{{"}}b}} #c`,
		"spec.template.spec.source.plugin.parameters.*.array.*": "123",
		"spec.template.spec.source.plugin.parameters.*.string":  "null",
	} {
		if got := manifest.Texts(set, pattern); !slices.Contains(got, want) {
			t.Errorf("%s is %q", pattern, got)
		}
	}
}
