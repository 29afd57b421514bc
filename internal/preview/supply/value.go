package supply

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

var (
	// It takes ${service.x} too, in order to refuse it.
	reference  = regexp.MustCompile(`\$?\$\{(services?|random)\.([^{}]*)\}`)
	randomName = regexp.MustCompile(`^[\w.-]+$`)
	keyName    = regexp.MustCompile(`^[\w.-]+$`)
)

// Template is a text with its placeholders filled, and its references to services and random values still open.
// Those are found first, so that a pull request's title can hold none.
type Template []Part

// Part has one of Text, Random, and Service with Field.
type Part struct{ Text, Random, Service, Field string }

// Value is what a Template gives.
type Value struct {
	Text string
	// IsGenerated is true if it may stand only in a Secret.
	IsGenerated bool
	// Services are those that it leads to, and Random is true if it has a ${random.NAME}.
	Services []string
	Random   bool
}

// Fill resolves the references.
func (t Template) Fill(services []Service, source random.Source) Value {
	var value Value
	var text strings.Builder
	for _, part := range t {
		switch {
		case part.Random != "":
			part.Text, value.IsGenerated, value.Random = source.Value("random", part.Random), true, true
		case part.Service != "":
			field, isGenerated := named(services, part.Service).field(part.Field, source)
			part.Text, value.IsGenerated = field, value.IsGenerated || isGenerated
			if !slices.Contains(value.Services, part.Service) {
				value.Services = append(value.Services, part.Service)
			}
		}
		text.WriteString(part.Text)
	}
	value.Text = text.String()
	return value
}

func named(services []Service, name string) *Service {
	if at := slices.IndexFunc(services, func(s Service) bool { return s.Name == name }); at >= 0 {
		return &services[at]
	}
	return nil
}

// template shows no more of a value in an error than the reference, since the rest may be a secret.
func (e entry) template(source string, services []Service) (t Template) {
	addText := func(text string) {
		if text != "" {
			t = append(t, Part{Text: e.Text(e.parameter, text)})
		}
	}
	last := 0
	for _, at := range reference.FindAllStringSubmatchIndex(source, -1) {
		addText(source[last:at[0]])
		last = at[1]
		written, root, rest := source[at[0]:at[1]], source[at[2]:at[3]], source[at[4]:at[5]]
		name, field, _ := strings.Cut(rest, ".")
		switch service := named(services, name); {
		case strings.HasPrefix(written, "$$"):
			t = append(t, Part{Text: written[1:]})
		case root == "random" && fits(randomName, 100)(rest):
			t = append(t, Part{Random: rest})
		case root != "services":
			e.fail(source, "%s is none of ${services.NAME.FIELD} and ${random.NAME}, which take no filter", shown(written))
		case service == nil:
			var names []string
			for _, other := range services {
				names = append(names, other.Name)
			}
			e.fail(source, "%s names a service that the parameter services does not have; %s", shown(written), Choices(name, names))
		case !slices.Contains(service.Fields(), field):
			e.fail(source, "%s names a field that this service does not have; %s", shown(written), Choices(field, service.Fields()))
		default:
			t = append(t, Part{Service: name, Field: field})
		}
	}
	addText(source[last:])
	return t
}

// Assignment is an entry of the parameter set.
type Assignment struct {
	// Written is the entry's name before it was filled.
	Written string
	// Kind and Name are "" for one that applies wherever there is such a Key.
	Kind, Name, Key string
	// Inner, if set, names the setting inside that value which is to change.
	Inner string
	Value Template
}

func (a Assignment) String() string {
	return manifest.Shorten(strings.TrimSuffix(strings.TrimPrefix(a.Kind+"/"+a.Name+"/"+a.Key, "//")+"#"+a.Inner, "#"), 200)
}

// IsForData is true for one that names a Secret or a ConfigMap.
func (a Assignment) IsForData() bool { return a.Kind == "Secret" || a.Kind == "ConfigMap" }

// IsKey is true for what a Secret's key, and a variable, may be called.
func IsKey(name string) bool {
	return fits(keyName, 253)(name) && name != "." && !strings.HasPrefix(name, "..")
}

// isName lets a workload's name end in *.
func isName(kind, name string) bool {
	if stem, isOpen := strings.CutSuffix(name, "*"); isOpen && !(Assignment{Kind: kind}).IsForData() {
		name = stem + "a"
	}
	return manifest.Subdomain.Problem(name) == ""
}

// ReadSet reads the parameter. The entries that name least come first, so that the others win.
func ReadSet(r *application.Reader, given map[string]string, services []Service) []Assignment {
	const parameter = "set"
	var ranks [4][]Assignment
	for _, written := range slices.Sorted(maps.Keys(given)) {
		name := r.Text(parameter, written)
		e := entry{r, parameter, written, manifest.Shorten(name, 200)}
		target, inner, hasInner := strings.Cut(name, "#")
		a, rank := Assignment{Written: written, Key: target, Inner: inner, Value: e.template(given[written], services)}, 0
		if parts := strings.Split(target, "/"); len(parts) == 3 && parts[0] != "" && isName(parts[0], parts[1]) {
			a.Kind, a.Name, a.Key, rank = parts[0], parts[1], parts[2], 2
		}
		if a.IsForData() {
			rank = 1
		}
		if hasInner {
			rank = 3
		}
		if !IsKey(a.Key) || hasInner && inner == "" {
			e.fail(name, "write a variable's name, or KIND/NAME/KEY as in Deployment/web/MODE and Secret/app/TOKEN")
		}
		ranks[rank] = append(ranks[rank], a)
	}
	return slices.Concat(ranks[:]...)
}

// OpenWhereNoPasswordIsGiven marks the servers that can do without a password, and whose clients get none.
func OpenWhereNoPasswordIsGiven(services []Service, set []Assignment, steps []Step) {
	used := map[Part]bool{}
	note := func(templates ...Template) {
		for _, part := range slices.Concat(templates...) {
			used[Part{Service: part.Service, Field: part.Field}] = true
		}
	}
	for _, assignment := range set {
		note(assignment.Value)
	}
	for _, step := range steps {
		note(step.Run...)
	}
	for i, s := range services {
		uses := func(field string) bool { return used[Part{Service: s.Name, Field: field}] }
		services[i].IsOpen = s.Kind().OpenURL != "" && !uses("password") && (uses("host") || !uses("url"))
	}
}

// KeyFor returns a Secret's key for an entry of set.
func (a Assignment) KeyFor() string {
	if a.Kind+a.Inner == "" {
		return a.Key
	}
	return fmt.Sprintf("%s.%s", manifest.Shorten(a.Key, 200), manifest.Hash(a.Kind+"/"+a.Name+"/"+a.Key+a.Inner))
}

// fits keeps the length out of the pattern, since each process would take a millisecond to compile that.
func fits(form *regexp.Regexp, longest int) func(string) bool {
	return func(text string) bool { return len(text) <= longest && form.MatchString(text) }
}
