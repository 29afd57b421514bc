package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Form is what the API server requires of a name, a label or a host.
type Form byte

// The forms.
const (
	Subdomain Form = iota
	DNSLabel
	ServiceName
	JobName
	CronJobName
	PathSegment
	LabelKey
	LabelValue
	HostName
)

// Name is a piece of a resource that must have a form.
type Name struct {
	Path Path
	Form Form
	Text string
}

type formRule struct {
	longest int
	allowed string
	// faults lists what is wrong with a text, as Kubernetes' validators do.
	faults func(string) []string
}

func (f Form) rule() formRule {
	const (
		label     = "lower-case letters, digits and -, with no - at either end"
		subdomain = "lower-case letters, digits, - and ., with a letter or digit at either end"
	)
	switch f {
	case DNSLabel:
		return formRule{63, label, validation.IsDNS1123Label}
	case ServiceName:
		return formRule{63, label + " and a letter first", validation.IsDNS1035Label}
	case JobName:
		return formRule{63, subdomain, validation.IsDNS1123Subdomain}
	case CronJobName:
		return formRule{52, subdomain, validation.IsDNS1123Subdomain}
	case PathSegment:
		return formRule{1024, "characters other than / and %", pathSegmentFaults}
	case LabelKey:
		return formRule{317, "a name of up to 63 letters, digits, -, _ and ., after an optional domain/", validation.IsQualifiedName}
	case LabelValue:
		return formRule{63, "letters, digits, -, _ and ., with a letter or digit at either end", validation.IsValidLabelValue}
	case HostName:
		return formRule{253, "dot-separated parts of up to 63 " + label, hostFaults}
	default:
		return formRule{253, subdomain, validation.IsDNS1123Subdomain}
	}
}

func pathSegmentFaults(text string) []string {
	if strings.ContainsAny(text, "/%") || text == "." || text == ".." {
		return []string{"it is no segment of a path"}
	}
	return nil
}

func hostFaults(text string) []string {
	var faults []string
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "*."), ".") {
		faults = append(faults, validation.IsDNS1123Label(part)...)
	}
	return faults
}

// Problem says how text breaks the form, or returns "".
func (f Form) Problem(text string) string {
	rule := f.rule()
	switch {
	case strings.Contains(text, "${"):
		return "it holds a placeholder that was not filled"
	case len(text) > rule.longest:
		return fmt.Sprintf("it has %d characters and may have %d", len(text), rule.longest)
	case len(rule.faults(text)) > 0:
		return "it may have only " + rule.allowed
	}
	return ""
}

// Names lists a resource's name, namespace, labels and hosts.
func Names(object Object) []Name {
	id := Identify(object)
	kind := KindOf(id)
	var names []Name
	if id.Name != "" {
		names = append(names, Name{Path{"metadata", "name"}, kind.Name, id.Name})
	}
	if id.Namespace != "" {
		names = append(names, Name{Path{"metadata", "namespace"}, DNSLabel, id.Namespace})
	}
	for _, patterns := range []Patterns{
		"metadata.labels", kind.PlainSelector, kind.Selector.Below("matchLabels"), kind.Selectors.Below("matchLabels"), kind.Labels, kind.Pods.Below("metadata.labels spec.nodeSelector"),
	} {
		for _, field := range Find(object, patterns) {
			names = appendLabels(names, field)
		}
	}
	for _, host := range Hosts(object) {
		names = append(names, Name{host.Path, HostName, host.Name})
	}
	return names
}

func appendLabels(names []Name, labels Field) []Name {
	for _, key := range slices.Sorted(maps.Keys(Map(labels.Value))) {
		at := append(slices.Clone(labels.Path), key)
		names = append(names, Name{at, LabelKey, key}, Name{at, LabelValue, Text(labels.Value, key)})
	}
	return names
}

// UnfilledReferences lists the references by name that still hold a placeholder. A mistyped ${NAME} there would fail
// only when a pod starts. A custom resource may have templates in such fields, so it is left out.
func UnfilledReferences(object Object) []Name {
	const references = "**.name **.namespace **.secretName **.claimName **.serviceName **.serviceAccountName"
	id := Identify(object)
	holdsData := KindOf(id).Base64 != ""
	if holdsData || !slices.Contains([]string{"", "apps", "batch", "networking.k8s.io", "rbac.authorization.k8s.io"}, id.Group()) {
		return nil
	}
	var names []Name
	EachText(object, func(path Path, text string) {
		if strings.Contains(text, "${") && path.Is(references) && !path.Is("**.annotations.*") {
			names = append(names, Name{slices.Clone(path), PathSegment, text})
		}
	})
	return names
}
