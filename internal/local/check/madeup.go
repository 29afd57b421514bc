package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

const madeUpCredential = "made-up-credential"

var (
	// isRandomText does not match a URL that has a random password in it.
	isRandomText = regexp.MustCompile(`^[0-9a-f]+$`)
	pemFile      = regexp.MustCompile(`(?i)\.(pem|crt|key|p12|jks)$`)
	settingsFile = regexp.MustCompile(`(?i)\.(env|ya?ml|toml|properties|ini|conf|cfg|json|xml|php|py)$`)
	pemVariable  = regexp.MustCompile(`(?i)private_?key$|cert(ificate)?$`)
)

// madeUpKeys returns the random values, by their Secret and their key.
func madeUpKeys(s *side) map[string]map[string]string {
	keys := map[string]map[string]string{}
	for _, cut := range s.cuts {
		if cut.Change != preview.GotRandomValue {
			continue
		}
		name := manifest.Identify(cut.Object).Name
		if text := manifest.ContentOf(cut.Object, name).Value(cut.Key); isRandomText.MatchString(text) {
			if keys[name] == nil {
				keys[name] = map[string]string{}
			}
			keys[name][cut.Key] = text
		}
	}
	return keys
}

func (s *side) isMadeUp(secret, key string) bool { return s.madeUp[secret][key] != "" }

// madeUpValue is a random value, and how a pod gets it.
type madeUpValue struct {
	secret, key, text string
	// name is the variable's, or for a file the key.
	name string
}

func (s *side) madeUpValues() (values []madeUpValue) {
	for _, object := range s.Objects {
		if len(s.madeUp) == 0 || !manifest.Runs(object) {
			continue
		}
		for _, read := range manifest.Reads(object) {
			for _, key := range slices.Sorted(maps.Keys(s.madeUp[read.Name])) {
				next := madeUpValue{read.Name, key, s.madeUp[read.Name][key], read.Prefix + key}
				if read.Variable != nil {
					next.name = manifest.Text(read.Variable, "name")
				}
				if read.Kind == "Secret" && read.Takes(key) && !slices.Contains(values, next) {
					values = append(values, next)
				}
			}
		}
	}
	return values
}

// entry returns the key of set that gives it another value.
func (v madeUpValue) entry(s *side) string {
	if v.secret == preview.ValuesSecret {
		return v.name
	}
	return "Secret/" + s.move.BaseName(v.secret) + "/" + v.key
}

// madeUpAddresses finds a random text where an application expects its database or its queue.
func madeUpAddresses(c *checker, s *side) (problems []problem) {
	for _, value := range s.madeUpValues() {
		if infer.NamesServer(value.name) {
			otherwise := fmt.Sprintf("Add a service of its type to the parameter services, and set %s to its url or its host with the parameter set.", value.entry(s))
			problems = append(problems, problem{
				subject: value.name, near: "plugin", effect: stops, remedy: c.serviceRemedy(value.secret+"/"+value.key, otherwise),
				message: fmt.Sprintf("%s names a server, and gets a random text from Secret/%s", value.name, manifest.WithoutHash(value.secret)),
			})
		}
	}
	return problems
}

// madeUpKeyPairs finds a random text where a program is likely to parse a key, a certificate or a file of settings.
func madeUpKeyPairs(c *checker, s *side) (problems []problem) {
	for _, value := range s.madeUpValues() {
		found := problem{subject: value.name, near: "plugin", effect: mayStop}
		what := "a key or a certificate"
		switch {
		case pemFile.MatchString(value.name):
			found.effect = stops
		case settingsFile.MatchString(value.name):
			// A JSON file is most often a cloud's key, which an application may read only when it needs that.
			if what = "a file of settings"; !strings.HasSuffix(value.name, ".json") {
				found.effect = stops
			}
		case !pemVariable.MatchString(value.name):
			continue
		}
		found.message = fmt.Sprintf("%s seems to be %s, and gets a random text from Secret/%s", value.name, what, manifest.WithoutHash(value.secret))
		found.remedy = c.remedy(s, "Make one that is only for previews, and give it with:", setFix(value.entry(s)))
		problems = append(problems, found)
	}
	return problems
}

// madeUpForOthers finds the random values that another party would have had to issue.
func madeUpForOthers(c *checker, s *side) (problems []problem) {
	bySecret := map[string][]madeUpValue{}
	values, known := s.madeUpValues(), map[string]bool{}
	for _, value := range values {
		// The preview's own server has this one too.
		known[value.text] = known[value.text] || infer.IsServersPassword(value.name)
	}
	for _, value := range values {
		if infer.IsForOutside(value.name) && !infer.NamesServer(value.name) && !known[value.text] {
			bySecret[value.secret] = append(bySecret[value.secret], value)
		}
	}
	for _, secret := range slices.Sorted(maps.Keys(bySecret)) {
		var names []string
		for _, value := range bySecret[secret] {
			names = append(names, value.name)
		}
		subject := subjectOfID(manifest.ID{Kind: "Secret", Name: secret})
		problems = append(problems, problem{
			subject: subject, aspect: "outside", near: "plugin",
			message: fmt.Sprintf("%s has random values for %s, which no outside party takes", subject, Listed(slices.Compact(slices.Sorted(slices.Values(names))))),
			remedy:  c.remedy(s, "Where previews need that party, give them a test account's value, as in:", setFix(bySecret[secret][0].entry(s))),
		})
	}
	return problems
}

func unknownKeys(c *checker, s *side) (problems []problem) {
	for _, cut := range s.cuts {
		if cut.Change != preview.HasUnknownKeys {
			continue
		}
		name := s.move.BaseName(manifest.Identify(cut.Object).Name)
		sentence := "Add each key that the application needs, and then accept this. Or list the Secret in provided, if the cluster puts one into each preview. A key is added by:"
		problems = append(problems, problem{
			subject: subjectOf(cut.Object), aspect: "keys", near: "plugin", effect: mayStop, remedy: c.remedy(s, sentence, setFix("Secret/"+name+"/KEY")),
			message: fmt.Sprintf("a pod takes all keys of %s, and the manifests do not say which those are, so the generated one may lack some", subjectOf(cut.Object)),
		})
	}
	return problems
}

// changingValues shows no value, since most are keys.
func changingValues(c *checker) (problems []problem) {
	if c.again == nil {
		return nil
	}
	first := c.all[0]
	sideOf := func(objects []manifest.Object) plan.Side {
		return plan.Side{Objects: objects, Destination: first.Application.Destination}
	}
	for _, step := range plan.New(sideOf(first.Objects), sideOf(c.again.Objects)) {
		object := first.byID[step.ID]
		if object == nil || manifest.IsNeverApplied(object) {
			continue
		}
		found := problem{
			subject: c.stableSubject(subjectOf(object)), near: "plugin", effect: mayStop,
			remedy: "Give it a value that holds, such as ${random.NAME} in the parameter set, or a fixed one in the chart's values.",
		}
		var paths []string
		for _, field := range step.Fields {
			paths = append(paths, field.Path.String())
		}
		// A pod's annotation with the time only restarts it.
		if !slices.ContainsFunc(paths, func(path string) bool { return !strings.Contains(path, "metadata.") }) {
			found.effect = harmless
		}
		if len(paths) == 0 {
			found.subject, paths = step.ID.Kind+"/*", []string{"metadata.name"}
		}
		found.message = fmt.Sprintf("%s differs between two renders of one commit, in %s, so each sync changes it", found.subject, Listed(paths))
		problems = append(problems, found)
	}
	return problems
}
