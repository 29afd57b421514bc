package appset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// madeUpValue is valid in a name, a label and a host, and shows where it came from.
const madeUpValue = "made-up"

// metadataRead finds metadata.labels.KEY, index .metadata.labels "KEY" and index .metadata "labels" "KEY".
var metadataRead = regexp.MustCompile(`metadata(?:\.|"?\s+")(labels|annotations)(?:\.|"?\s+["\x60])([\w./-]+)`)

// inventor makes up clusters when none is given.
type inventor struct {
	// labels and annotations are the keys that the set reads.
	labels, annotations []string
	// selectors are those that got a cluster, in order.
	selectors []string
}

func newInventor(spec any) *inventor {
	in := &inventor{}
	manifest.EachText(spec, func(path manifest.Path, text string) {
		for _, match := range metadataRead.FindAllStringSubmatch(path.Last()+"\n"+text, -1) {
			if match[1] == "labels" {
				in.labels = append(in.labels, match[2])
			} else {
				in.annotations = append(in.annotations, match[2])
			}
		}
	})
	return in
}

// learn adds a key that a template missed, and reports whether another try could go better.
func (in *inventor) learn(key string) bool {
	isKnown := slices.Contains(in.labels, key) && slices.Contains(in.annotations, key)
	if isKnown || len(in.selectors) == 0 {
		return false
	}
	in.labels = append(in.labels, key)
	in.annotations = append(in.annotations, key)
	return true
}

// invent returns a cluster that the selector matches, if any can.
func (in *inventor) invent(wanted labels.Requirements) cluster {
	made := newCluster(in.name(wanted))
	for _, key := range in.annotations {
		made.annotations[key] = madeUpValue
	}
	keys := slices.Clone(in.labels)
	for _, r := range wanted {
		keys = append(keys, r.Key())
	}
	for _, key := range keys {
		if _, isSet := made.labels[key]; isSet {
			continue
		}
		if value, isAllowed := allowedValue(about(wanted, key), key); isAllowed {
			made.labels[key] = value
		}
	}
	return made
}

// name gives the first selector Argo CD's own cluster, which an AppProject most likely allows. Another selector gets
// another cluster, or the Applications for staging and for production would seem to collide.
func (in *inventor) name(wanted labels.Requirements) string {
	text := fmt.Sprint(wanted)
	if !slices.Contains(in.selectors, text) {
		in.selectors = append(in.selectors, text)
	}
	if place := slices.Index(in.selectors, text); place > 0 {
		return "cluster-" + strconv.Itoa(place+1)
	}
	return localName
}

func allowedValue(wanted labels.Requirements, key string) (string, bool) {
	candidates := []string{madeUpValue}
	for _, r := range wanted {
		candidates = append(candidates, r.ValuesUnsorted()...)
	}
	for _, value := range candidates {
		if manifest.Selects(wanted, map[string]string{key: value}) {
			return value, true
		}
	}
	return "", false
}
