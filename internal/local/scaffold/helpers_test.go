package scaffold_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// shop returns the choices for a repository on GitHub, with no flags.
func shop(t *testing.T) *scaffold.Previews { return shopAt(t, "https://github.com/acme/shop.git") }

func shopAt(t *testing.T, address string) *scaffold.Previews {
	t.Helper()
	repository, err := scaffold.NewRepository(address, "", "")
	if err != nil {
		t.Fatal(err)
	}
	return &scaffold.Previews{Name: "shop", Path: "production", ControlPlane: "argocd", Repository: repository, Variables: map[string]string{}}
}

func objects(t *testing.T, documents ...string) []manifest.Object {
	t.Helper()
	read, err := appset.ReadDocuments("test.yaml", []byte(strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// learn reads an overlay that renders the same for each pull request.
func learn(t *testing.T, p *scaffold.Previews, documents ...string) {
	t.Helper()
	overlay := workspace.Preview{Objects: objects(t, documents...)}
	p.Learn(overlay, overlay, nil)
}

// written returns the file, as text and parsed.
func written(t *testing.T, p *scaffold.Previews) (string, *appset.Set) {
	t.Helper()
	text, err := p.YAML()
	if err != nil {
		t.Fatal(err)
	}
	set, err := appset.Parse("previews.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	if faults := set.Faults(); len(faults) > 0 {
		t.Errorf("%v in\n%s", faults, text)
	}
	return text, set
}

func ingress(name string, hosts ...string) string {
	var rules []string
	for _, host := range hosts {
		rules = append(rules, "{host: '"+host+"'}")
	}
	return "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: " + name + "}, spec: {rules: [" + strings.Join(rules, ", ") + "]}}"
}

func pod(namespace string, images ...string) string {
	var containers []string
	for _, image := range images {
		containers = append(containers, "{image: '"+image+"'}")
	}
	return "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: '" + namespace + "'}, spec: {containers: [" + strings.Join(containers, ", ") + "]}}"
}
