// Package infer guesses, from production's manifests, the parameters that make a preview run: services, set and setup.
//
// A wrong guess is worse than a question, so what it cannot decide is an entry to uncomment. conventions.yaml has all that
// it knows of frameworks.
package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// Input is production.
type Input struct {
	Objects []manifest.Object
	Move    output.Move
	// Again is a second render of it, or nil.
	Again      []manifest.Object
	Namespaces []string
	// ReadFile reads a file from the repository's root. It is nil where the code is in another.
	ReadFile func(name string) ([]byte, error)
	// IsChart is true where one has made the objects, and ChartValues is then its values.yaml.
	IsChart     bool
	ChartValues string
	// OwnImages are those that are built from it.
	OwnImages []string
	// OwnHost is the preview's main host, or "". It may have placeholders.
	OwnHost string
	// HidesSecrets keeps all of a Secret's values out of the guesses, but for a server's address.
	HidesSecrets bool
	// IsMadeUp, if set, knows the keys whose values are not production's.
	IsMadeUp func(secret, key string) bool
}

// Guess has the entries of each parameter.
type Guess struct {
	Services, Set, Setup []Entry
	// Serves has the name of the service for each of production's hosts, and for each Secret's key that led to one.
	Serves map[string]string
	// Doubts are the guesses that may keep a preview from starting, each in a sentence or two.
	Doubts []string
}

// Entry is one of a parameter. For services and setup Value is YAML, and for set a text.
type Entry struct {
	// Comment says where it came from, and may be "" if the entry before it has said so.
	Comment, Key, Value string
	// IsQuestion is true for one that someone has to confirm.
	IsQuestion bool
	// Service is the one that it is, or leads to.
	Service string
}

type guesser struct {
	Input
	providers  manifest.Providers
	containers []*container
	brought    []*brought
	servers    []*server
	inFiles    []fileServer
	questions  []Entry
	// assigned is by the place, and order has the places as they were found.
	assigned map[string]*assignment
	order    []string
	// randoms has the reference that stands for each of production's values.
	randoms             map[string]string
	isTaken, isReplaced map[string]bool
	mentioned           map[mention]bool
	libraries           func() string
	texts               func() []string
	keys                func() []origin
	readNames           func() [][2]string
}

// From makes the guesses.
func From(in Input) Guess {
	g := &guesser{
		Input: in, providers: manifest.NewProviders(in.Objects), assigned: map[string]*assignment{}, randoms: map[string]string{},
		isTaken: map[string]bool{}, isReplaced: map[string]bool{}, mentioned: map[mention]bool{},
	}
	g.libraries, g.texts, g.keys = sync.OnceValue(g.readLibraries), sync.OnceValue(g.listTexts), sync.OnceValue(g.listKeys)
	g.readNames = sync.OnceValue(g.listReadNames)
	g.readContainers()
	g.findBrought()
	g.findServers()
	guess := Guess{Serves: map[string]string{}}
	// The main database gets the plainest name.
	for _, isMain := range []bool{true, false} {
		for _, s := range g.servers {
			if isMain == (len(s.groups) == 0 || s.groups[0].topic == "") {
				s.name = g.nameFor(s)
			}
		}
	}
	for _, s := range g.servers {
		for _, host := range s.replaces {
			guess.Serves[host] = cmp.Or(guess.Serves[host], s.name)
		}
		for _, gr := range s.groups {
			for _, locator := range gr.locators() {
				guess.Serves[locator.from.name+"/"+locator.from.key] = s.name
				if host := gr.known().host; locator.role == bucketRole || host != "" && !isLoopback(host) {
					guess.Serves[cmp.Or(host, locator.value)] = cmp.Or(guess.Serves[cmp.Or(host, locator.value)], s.name)
				}
			}
		}
		guess.Services = append(guess.Services, g.wire(s))
	}
	guess.Doubts = g.unreadPasswords()
	g.replaceCredentials()
	g.shapeStored()
	g.addFrameworkSecrets()
	g.askAboutOpaque()
	guess.Services, guess.Set, guess.Setup = append(guess.Services, g.questions...), g.entries(), g.steps()
	return guess
}

func (g *guesser) baseName(name string) string { return g.Move.BaseName(name) }

// subject is a resource as the parameters name it.
func (g *guesser) subject(object manifest.Object) string {
	if manifest.Text(object, "kind") == "Job" {
		return "Job/" + g.stableName(object)
	}
	return manifest.Text(object, "kind") + "/" + g.baseName(manifest.NameOrStem(object))
}

func (g *guesser) describe(s *setting) string { return s.name + " of " + g.subject(s.in.workload) }

// nameFor takes a host of one word as it is, since production then has a Service of that name which the manifests lack.
func (g *guesser) nameFor(s *server) string {
	for _, host := range s.replaces {
		if g.followsRelease(host) {
			host, _, _ = strings.Cut(host, ".")
		}
		if len(validation.IsDNS1035Label(host)) == 0 && len(host) <= manifest.LongestStatefulSet && g.isFree(host) {
			g.isTaken[host] = true
			return host
		}
	}
	topic := s.production.database
	if slices.ContainsFunc(g.servers, func(other *server) bool { return other != s && other.production.database == topic }) {
		topic = ""
	}
	if len(s.groups) > 0 {
		topic = cmp.Or(s.groups[0].topic, topic, g.baseName(manifest.Identify(s.groups[0].in.workload).Name))
	}
	return g.freeName(s.kind.Name, topic)
}

// followsRelease is true for a host such as redis.shop.svc in a chart, which most likely writes the release's namespace there.
func (g *guesser) followsRelease(host string) bool {
	labels := strings.Split(host, ".")
	return g.IsChart && len(labels) > 1 && slices.Contains(g.Namespaces, labels[1]) && (len(labels) == 2 || labels[2] == "svc")
}

func (g *guesser) isFree(name string) bool {
	isUsed := func(kind, name string) bool { return len(g.providers.Of(kind, name)) > 0 }
	isProxy := slices.ContainsFunc(g.containers, func(c *container) bool { return c.fields["name"] == name && address.IsSQLProxy(c.fields) })
	return !g.isTaken[name] && !isProxy && !isUsed("Service", name) && !isUsed("StatefulSet", name) && !isUsed("Deployment", name) && !isUsed("Secret", name+"-login")
}

func (g *guesser) freeName(usual, topic string) string {
	const longestTopic = 30
	name := usual
	if !g.isFree(name) && topic != "" && topic != usual {
		name = usual + "-" + placeholder.Slug(topic, longestTopic)
	}
	for count := 2; !g.isFree(name); count++ {
		name = fmt.Sprint(usual, "-", count)
	}
	g.isTaken[name] = true
	return name
}

func (g *guesser) readLibraries() string { return g.textOf(conventions().LibraryFiles) }

func (g *guesser) textOf(files words) string {
	var text strings.Builder
	for _, name := range files.list() {
		text.WriteString(g.fileText(name) + "\n")
	}
	return text.String()
}

// listTexts returns the values in which replaces would find a host.
func (g *guesser) listTexts() (texts []string) {
	for _, object := range g.Objects {
		for _, text := range address.Settings(object) {
			texts = append(texts, strings.ReplaceAll(text.Value, address.CutSuffix, ""))
		}
	}
	return texts
}

// listKeys returns each key that a Secret or a ConfigMap is known to have.
func (g *guesser) listKeys() (keys []origin) {
	for _, object := range g.Objects {
		for _, product := range manifest.Products(object) {
			if product.Kind != "Secret" && product.Kind != "ConfigMap" {
				continue
			}
			for _, key := range slices.Sorted(maps.Keys(manifest.ContentOf(object, product.Name).Keys)) {
				keys = append(keys, origin{product.Kind, product.Name, key})
			}
		}
	}
	return keys
}

// Quote writes a text for YAML, in a block or between braces.
func Quote(text string) string {
	if fill.CanBePlain(text) && !strings.ContainsAny(text, "{}[], ") {
		return text
	}
	return strconv.Quote(text)
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
