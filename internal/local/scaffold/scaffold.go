// Package scaffold writes a first ApplicationSet and AppProject for an overlay, a chart or a directory of manifests.
//
// Set the choices in a Previews, and call Learn with the overlay's render. YAML then gives a file whose previews can be
// rendered; call Allow with one of those, and YAML again, for the project to list their kinds.
package scaffold

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

//go:embed previews.yaml.tmpl
var previewsTemplate string

//go:embed policy.yaml.tmpl
var policyTemplate string

//go:embed notifications.yaml.tmpl
var notificationsTemplate string

// Previews describes the files to write.
type Previews struct {
	Name, Path, ControlPlane string
	Repository               Repository
	Version                  Version
	// Manifests is nil when they are in Repository.
	Manifests *Manifests
	Source    Source
	// Domain, TLSSecret, Namespace and BuiltImages are the flags --domain, --tls-secret, --against-namespace and --image.
	Domain, TLSSecret, Namespace string
	BuiltImages                  []string
	// Baseline and Notifications are the flags of those names. Labels are those that choose a workload.
	Baseline      string
	Notifications bool
	Labels        []string
	// Notes are what to know besides, and open the advice.
	Notes []string
	// ParametersFile is the flag of that name, as a path from the repository's root.
	ParametersFile string
	// Variables maps short names to templates.
	Variables map[string]string

	// Learn sets the fields below.
	DetachFrom []string
	Hosts      map[string]string
	// Patches give a host to the routes that have none, and VolumePatches take workloads off the node's directories.
	Patches, VolumePatches []string
	// Images get the pull request's commit as their tag. OtherImages look like somebody else's.
	Images, OtherImages []string
	Supplies            infer.Guess
	// PullSecrets are the registries' logins that the manifests name and lack.
	PullSecrets []string
	// Decisions are the guesses that someone has to confirm.
	Decisions []string

	// Allow sets the fields below.
	Kinds []manifest.ID
	// CutAddresses has an entry of allow for each address that a preview cannot reach.
	CutAddresses []string
	// Link is a template for the preview's first URL, or "".
	Link string

	// production is its Application, if init was given that, and given has the variables that it sets.
	production *appset.Application
	given      application.Env
	// mainHost is the template for the host to link to, or "".
	mainHost string
	// isBuiltHere, if set, knows the images that the repository builds.
	isBuiltHere func(image string) bool
	ownImages   []string
	// usesFile is false until the parameters have been checked, since that file does not exist yet.
	usesFile bool
}

// Learn reads the overlay as it renders for two pull requests: what is equal in both has to be made each preview's own.
// Renames holds the images of the overlay's own kustomization.
func (p *Previews) Learn(first, second workspace.Preview, renames []types.Image) {
	p.learnHosts(common(first.Objects, second.Objects, hostsOf), first)
	if len(p.Hosts)+len(p.Patches) > 0 {
		p.Variables[NumberVariable] = p.Guess(NumberVariable)
	}
	p.VolumePatches = volumePatches(first)
	p.keepOwnHosts(first.Objects, first.Application.Destination)
	p.ownImages = p.learnImages(common(first.Objects, second.Objects, manifest.Images), renames)
	p.learnCodeCommit(first.Objects, p.ownImages)
	p.learnNamespaces(first.Objects, second.Objects)
	p.learnLateVariables(first.Uses)
	if alias := p.Repository.Alias; alias != "" {
		p.Decisions = append(p.Decisions, "The host "+alias+" may be an alias in your SSH configuration. If Argo CD does not know it, give --repo-url URL.")
	}
	if api := p.Repository.GuessedAPI; api != "" {
		p.Decisions = append(p.Decisions, "An SSH address does not tell where the API is. If it is not at "+api+", give --api URL.")
	}
}

func common(first, second []manifest.Object, list func(manifest.Object) []string) []string {
	inFirst := map[string]bool{}
	inBoth := map[string]bool{}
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

// Allow has the project list the kinds of a preview, and the Application link to it. Number is its pull request's, or 0.
func (p *Previews) Allow(objects []manifest.Object, number int) {
	// Argo CD's UI shows only the kinds that the project allows, also where a controller made the resource.
	p.Kinds = []manifest.ID{{APIVersion: "v1", Kind: "Pod"}, {APIVersion: "apps/v1", Kind: "ReplicaSet"}}
	// With these, a pull request can add a service.
	p.Kinds = append(p.Kinds, supply.Kinds()...)
	schemas := schema.Builtin().WithDefinitions(objects)
	for _, object := range objects {
		id := manifest.Identify(object)
		isListed := slices.ContainsFunc(p.Kinds, func(kind manifest.ID) bool { return kind.Is(id.Group(), id.Kind) })
		if !isListed && !manifest.IsClusterScoped(id, schemas) {
			p.Kinds = append(p.Kinds, id)
		}
	}
	slices.SortFunc(p.Kinds, func(a, b manifest.ID) int { return strings.Compare(a.Group()+" "+a.Kind, b.Group()+" "+b.Kind) })
	// A host that is not made of the number is production's, or one that no template can spell.
	if address := link(objects); number > 0 && strings.Contains(address, strconv.Itoa(number)) {
		p.Link = strings.ReplaceAll(address, strconv.Itoa(number), "{{.number}}")
	}
}

// ListCutAddresses has the file show what allow could open. Production's own Services are not offered.
func (p *Previews) ListCutAddresses(sample workspace.Preview) {
	for _, result := range sample.Results {
		for _, cut := range result.Cuts {
			if cut.Address.Allow != "" && !slices.Contains(p.DetachFrom, cut.Address.Namespace) {
				p.CutAddresses = append(p.CutAddresses, cut.Address.Allow)
			}
		}
	}
	slices.Sort(p.CutAddresses)
	p.CutAddresses = slices.Compact(p.CutAddresses)
}

// link returns the URL of a preview's main host, which is likely its shortest, or "".
func link(objects []manifest.Object) string {
	var hosts []string
	for _, object := range objects {
		if manifest.KindFor(object).Role == manifest.Route {
			hosts = append(hosts, servedHosts(object)...)
		}
	}
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return host == "" || strings.Contains(host, "*") })
	if len(hosts) == 0 {
		return ""
	}
	return "https://" + slices.MinFunc(hosts, func(a, b string) int { return len(a) - len(b) })
}

// HasLabels reports whether the generator can require a label.
func (p *Previews) HasLabels() bool {
	switch p.Repository.Provider {
	case bitbucketCloud, bitbucketServer:
		return false
	case gitea:
		return p.Version.AtLeast(3, 1)
	}
	return true
}

// Literal returns a template that gives text.
func Literal(text string) string { return strings.ReplaceAll(text, "{{", `{{"{{"}}`) }

// scalar writes text for YAML, in a block or between braces.
func scalar(text string) string { return infer.Quote(text) }

// YAML returns the AppProject and the ApplicationSet. Before Argo CD 3.3, an admission policy comes first.
// With Notifications, a ConfigMap with their trigger and template comes last.
func (p *Previews) YAML() (string, error) {
	source := previewsTemplate
	if !p.Version.AtLeast(3, 3) {
		source = policyTemplate + "---\n" + source
	}
	if p.Notifications {
		source += "---\n" + notificationsTemplate
	}
	return p.write(source)
}

func (p *Previews) write(source string) (string, error) {
	functions := template.FuncMap{"scalar": scalar, "literal": Literal}
	parsed, err := template.New("").Delims("[[", "]]").Funcs(functions).Parse(source)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, p)
	return out.String(), err
}
