package manifest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// LongestName is the length of the longest text that has any form but PathSegment: a label's key.
const LongestName = 317

// LongestStatefulSet leaves room for the hash in the label that its pods get.
const LongestStatefulSet = 52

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
	// HostName is a name that DNS can hold. RouteHost may have longer parts, since the API server does not measure them.
	HostName
	RouteHost
	// IngressHost is a RouteHost that is no IP address.
	IngressHost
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
	// Before Kubernetes 1.36, a Service's name also had to start with a letter.
	case DNSLabel, ServiceName:
		return formRule{63, label, validation.IsDNS1123Label}
	case JobName:
		return formRule{63, subdomain, validation.IsDNS1123Subdomain}
	case CronJobName:
		return formRule{52, subdomain, validation.IsDNS1123Subdomain}
	case PathSegment:
		return formRule{math.MaxInt, "characters other than / and %", pathSegmentFaults}
	case LabelKey:
		return formRule{LongestName, "a name of up to 63 letters, digits, -, _ and ., after an optional domain/", validation.IsQualifiedName}
	case LabelValue:
		return formRule{63, "letters, digits, -, _ and ., with a letter or digit at either end", validation.IsValidLabelValue}
	case RouteHost, IngressHost:
		return formRule{253, "dot-separated parts of " + label + ", after an optional *.", routeHostFaults}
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
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "*."), ".") {
		if !isPlainLabel(part) {
			return []string{"a part is no DNS label"}
		}
	}
	return nil
}

// isPlainLabel is true for a DNS label, which every form allows. Most names are one, and the validators are slow.
func isPlainLabel(text string) bool {
	const longest = 63
	for _, c := range []byte(text) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' {
			return false
		}
	}
	return text != "" && len(text) <= longest && text[0] != '-' && text[len(text)-1] != '-'
}

func routeHostFaults(text string) []string {
	return validation.IsDNS1123Subdomain(strings.TrimPrefix(text, "*."))
}

func isIPAddress(text string) bool {
	// Unlike net.ParseIP, the API server reads an address with leading zeros too.
	for part := range strings.SplitSeq(text, ".") {
		if _, err := strconv.ParseUint(part, 10, 8); err != nil {
			return false
		}
	}
	return strings.Count(text, ".") == 3
}

// Problem says how text breaks the form, or returns "".
func (f Form) Problem(text string) string {
	rule := f.rule()
	switch {
	case strings.Contains(text, "${"):
		return "it holds a placeholder that was not filled"
	case len(text) > rule.longest:
		return fmt.Sprintf("it has %d characters and may have %d", len(text), rule.longest)
	case f == IngressHost && isIPAddress(text):
		return "it must be a DNS name, not an IP address"
	case !isPlainLabel(text) && len(rule.faults(text)) > 0:
		return "it may have only " + rule.allowed
	}
	return ""
}

// Names lists a resource's name, namespace, labels and hosts. It runs on every cache hit, so it visits only known paths.
func Names(object Object) []Name {
	id := Identify(object)
	kind := KindOf(id)
	names := make(nameList, 0, 4)
	if id.Name != "" {
		names.addName(Map(object, "spec"), id.Name, kind.Name)
	}
	if id.Namespace != "" {
		names = append(names, Name{Path{"metadata", "namespace"}, DNSLabel, id.Namespace})
	}
	root := Field{Value: object}
	names.addLabels(root, "metadata.labels")
	// Below a custom resource's spec, what looks like a label may be a template. A Rollout's own labels never are.
	switch group := id.Group(); {
	case id.Is("argoproj.io", "Rollout"):
		names.addLabels(root, "spec.selector.matchLabels spec.template.metadata.labels spec.template.spec.nodeSelector")
	case !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io"):
		names.addSpec(root, kind)
	}
	names.addHosts(object, id, kind)
	return names
}

type nameList []Name

func (n *nameList) addName(spec map[string]any, name string, form Form) {
	path := Path{"metadata", "name"}
	// An indexed Job's pods have NAME-INDEX as their host name.
	if form == JobName && spec["completionMode"] == "Indexed" {
		completions, _ := strconv.Atoi(fmt.Sprint(spec["completions"]))
		*n = append(*n, Name{path, DNSLabel, name + "-" + strconv.Itoa(max(completions-1, 0))})
	}
	// A Job's name has to fit in a label only where the API server makes the selector.
	if form == JobName && spec["manualSelector"] == true {
		form = Subdomain
	}
	*n = append(*n, Name{path, form, name})
}

func (n *nameList) addHosts(object Object, id ID, kind *Kind) {
	if id.Kind == "Ingress" {
		for _, host := range Find(object, kind.Hosts) {
			if host.Value != "" {
				*n = append(*n, Name{host.Path, IngressHost, Text(host.Value)})
			}
		}
		n.addTexts(Field{Value: object}, kind.TLSHosts, RouteHost)
		return
	}
	form := HostName
	if strings.HasPrefix(id.Group(), "gateway.networking.") {
		form = RouteHost
	}
	for _, host := range Hosts(object) {
		*n = append(*n, Name{host.Path, form, host.Name})
	}
}

func (n *nameList) addSpec(root Field, kind *Kind) {
	n.addLabels(root, kind.PlainSelector)
	n.addLabels(root, kind.Labels)
	n.addSelectors(root, kind.Selector)
	n.addSelectors(root, kind.Selectors)
	for _, claim := range root.find(kind.Claims) {
		n.addSelectors(claim, "selector")
	}
	if kind.IsPod {
		n.addPodSpec(root)
	}
	for _, pod := range root.find(kind.Pods) {
		n.addLabels(pod, "metadata.labels")
		n.addPodSpec(pod)
	}
}

func (n *nameList) addPodSpec(pod Field) {
	n.addLabels(pod, "spec.nodeSelector")
	n.addSelectors(pod, "spec.topologySpreadConstraints.*.labelSelector")
	for _, affinity := range pod.find("spec.affinity") {
		n.addAffinity(affinity)
	}
	for _, claim := range pod.find("spec.volumes.*.ephemeral.volumeClaimTemplate") {
		n.addLabels(claim, "metadata.labels")
		n.addSelectors(claim, "spec.selector")
	}
}

func (n *nameList) addAffinity(affinity Field) {
	const (
		required  = "requiredDuringSchedulingIgnoredDuringExecution"
		preferred = "preferredDuringSchedulingIgnoredDuringExecution"
	)
	n.addSelectors(affinity, "nodeAffinity."+required+".nodeSelectorTerms.*")
	// The API server takes any value in a preference for nodes.
	n.addTexts(affinity, "nodeAffinity."+preferred+".*.preference.matchExpressions.*.key", LabelKey)
	for _, rules := range affinity.find("podAffinity podAntiAffinity") {
		for _, term := range rules.find(required + ".* " + preferred + ".*.podAffinityTerm") {
			n.addSelectors(term, "labelSelector namespaceSelector")
		}
	}
}

func (n *nameList) addSelectors(parent Field, at Patterns) {
	for _, selector := range parent.find(at) {
		n.addLabels(selector, "matchLabels")
		for _, expression := range selector.find("matchExpressions.*") {
			n.addTexts(expression, "key", LabelKey)
			n.addTexts(expression, "values.*", LabelValue)
		}
	}
}

func (n *nameList) addLabels(parent Field, at Patterns) {
	for _, labels := range parent.find(at) {
		*n = slices.Grow(*n, 2*len(Map(labels.Value)))
		for _, key := range sortedKeys(Map(labels.Value)) {
			path := append(slices.Clip(labels.Path), key)
			*n = append(*n, Name{path, LabelKey, key}, Name{path, LabelValue, Text(labels.Value, key)})
		}
	}
}

func (n *nameList) addTexts(parent Field, at Patterns, form Form) {
	for _, field := range parent.find(at) {
		*n = append(*n, Name{field.Path, form, Text(field.Value)})
	}
}

// EachUnfilledReference visits the references by name that still hold a placeholder. A mistyped ${NAME} there would fail
// only when a pod starts. A custom resource may have templates in such fields, so it is left out.
// A name's path is valid only during the call.
func EachUnfilledReference(object Object, visit func(Name)) {
	const references = "**.name **.namespace **.secretName **.claimName **.serviceName **.serviceAccountName"
	id := Identify(object)
	holdsData := KindOf(id).Base64 != ""
	if holdsData || !slices.Contains([]string{"", "apps", "batch", "networking.k8s.io", "rbac.authorization.k8s.io"}, id.Group()) {
		return
	}
	EachText(object, func(path Path, text string) {
		if strings.Contains(text, "${") && path.Is(references) && !path.Is("**.annotations.*") {
			visit(Name{path, PathSegment, text})
		}
	})
}
