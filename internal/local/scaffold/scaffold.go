// Package scaffold writes a first ApplicationSet and AppProject for an overlay.
package scaffold

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// NumberVariable carries the pull request's number.
const NumberVariable = "PR_NUMBER"

//go:embed previews.yaml.tmpl
var source string

var guesses = regexp.MustCompile(`(?i)^(?:(PR|MR|(?:\w+_)?NUMBER|(?:PR|MR)_(?:ID|NUM))|(\w*BRANCH_SLUG)|((?:TARGET|BASE)_BRANCH)|(\w*BRANCH(?:_NAME)?)|` +
	`(\w*SHORT_SHA|\w*SHA_SHORT)|(\w*(?:SHA|COMMIT|REVISION)|(?:IMAGE_)?TAG)|(\w*TITLE)|(\w*AUTHOR))$`)

// Guess returns the generator's parameter that a variable's name asks for, as a template, or "".
func Guess(name string) string {
	parameters := []string{"number", "branch_slug", "target_branch", "branch", "head_short_sha", "head_sha", "title", "author"}
	for i, group := range guesses.FindStringSubmatch(name) {
		if i > 0 && group != "" {
			return "{{." + parameters[i-1] + "}}"
		}
	}
	return ""
}

// Previews describes the files to write.
type Previews struct {
	Name, Path, ControlPlane string
	Repository               Repository
	// Variables maps short names to templates.
	Variables map[string]string
	Hosts     map[string]string
	// Images are pinned to the pull request's commit. OtherImages look like somebody else's.
	Images, OtherImages []string
	// Kinds are the namespaced kinds in use, and Dropped the cluster-scoped ones, which previews would share.
	Kinds, Dropped []manifest.ID
}

// Learn reads the overlay as it renders for two pull requests: what is equal in both has to be made each preview's own.
// Listed holds the images of the overlay's own kustomization.
func (p *Previews) Learn(first, second []manifest.Object, listed []types.Image) {
	const number = "${" + placeholder.EnvPrefix + NumberVariable + "}"
	p.Hosts = map[string]string{}
	for _, host := range common(first, second, hostsOf) {
		label, domain, _ := strings.Cut(host, ".")
		switch {
		case label == "*":
			p.Hosts[host] = "*.pr-" + number + "." + domain
		case strings.Contains(domain, ".") && len(label) < 50:
			// A sibling of the host is covered by the same wildcard record and certificate.
			p.Hosts[host] = label + "-pr-" + number + "." + domain
		default:
			p.Hosts[host] = "pr-" + number + "." + host
		}
	}
	for _, image := range common(first, second, manifest.Images) {
		name, _, _ := util.SplitImageName(image)
		entry := name + ":${" + application.VarRevision + "}"
		if at := slices.IndexFunc(listed, func(image types.Image) bool { return image.NewName == name }); at >= 0 {
			entry = listed[at].Name + "=" + entry
		}
		segments := strings.Split(strings.ToLower(name), "/")
		list := &p.OtherImages
		if slices.Contains(segments, strings.ToLower(p.Repository.Owner)) || slices.Contains(segments, strings.ToLower(p.Repository.Name)) {
			list = &p.Images
		}
		if !slices.Contains(*list, entry) {
			*list = append(*list, entry)
		}
	}
	schemas := schema.Builtin().WithDefinitions(first)
	for _, object := range first {
		id, list := manifest.Identify(object), &p.Kinds
		if schemas.ClusterScoped(id.APIVersion, id.Kind) {
			list = &p.Dropped
		}
		if kind := (manifest.ID{APIVersion: id.APIVersion, Kind: id.Kind}); id.Kind != "Namespace" && !slices.Contains(*list, kind) {
			*list = append(*list, kind)
		}
	}
	if len(p.Hosts) > 0 {
		p.Variables[NumberVariable] = Guess(NumberVariable)
	}
}

func common(first, second []manifest.Object, list func(manifest.Object) []string) []string {
	inFirst, inBoth := map[string]bool{}, map[string]bool{}
	for _, object := range first {
		for _, item := range list(object) {
			inFirst[item] = true
		}
	}
	for _, object := range second {
		for _, item := range list(object) {
			if inFirst[item] {
				inBoth[item] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(inBoth))
}

func hostsOf(object manifest.Object) (names []string) {
	for _, host := range manifest.Hosts(object) {
		if !host.Wildcard {
			names = append(names, host.Name)
		}
	}
	return names
}

// Literal returns a template that gives text.
func Literal(text string) string { return strings.ReplaceAll(text, "{{", `{{"{{"}}`) }

// YAML returns the AppProject and the ApplicationSet.
func (p *Previews) YAML() (string, error) {
	scalar := func(text string) string {
		if fill.CanBePlain(text) && !strings.ContainsAny(text, "{}[], ") {
			return text
		}
		return strconv.Quote(text)
	}
	var out strings.Builder
	parsed, err := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"scalar": scalar, "literal": Literal}).Parse(source)
	if err == nil {
		err = parsed.Execute(&out, p)
	}
	return out.String(), err
}
