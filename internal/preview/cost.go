package preview

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Cost returns an upper bound of all that Run allocates, whether it succeeds or not. It decodes nothing.
// Where Run has to try each of one thing on each of another, a step counts as a byte, so Cost bounds its time too.
//
// The rates are measured. The tests hold them against the shapes that cost most.
func Cost(built output.Built, settings Settings) limit.Size {
	const fixed = 64 << 10
	total := fixed + settings.cost()
	if settings.validates(built) {
		rates := newRates(built.Move, &settings)
		longestKey := 0
		for _, text := range built.Manifests {
			counted := takeCensus(text)
			total += rates.cost(text, counted)
			longestKey = max(longestKey, counted.longestKey)
		}
		if len(settings.Only) > 0 {
			total += selectorsCost(built.Manifests)
		}
		total += filledCost(built.Filled, settings.rewritesContent()) + filledCost(settings.FilledHosts, false)
		total += rates.cost(built.Move.FreshNamespace, takeCensus(built.Move.FreshNamespace))
		total += errorCost(built, longestKey)
	} else if len(built.Manifests) <= 1 {
		total += errorCost(built, 0)
	}
	// The sums are floats, since the products can pass any integer.
	return limit.Size(min(total, math.MaxInt64/4))
}

// ErrOverCost says that a preview takes more than Cost has counted.
var ErrOverCost = errors.New("the preview costs more than its price")

// What supplies cost depends on how many places read each value, which only the steps find out. So Cost counts this
// much for that, and they stop when they have spent it.
const suppliesRoom = 2 << 20

// spend counts the bytes that a step is about to allocate, or its tries.
func (d *draft) spend(bytes int) { d.spent += bytes }

// spendOnText is for a text that is written into a resource, with the mappings around it.
func (d *draft) spendOnText(text string) {
	const perPlace, longestEscape = 2500, 6
	d.spend(perPlace + len(text)*(longestEscape*encodedCopies+20))
}

func (d *draft) isOverCost() bool { return d.IsPriced && d.spent > suppliesRoom }

// An encoded text grows by doubling, and is then copied. The spec of a Job is encoded twice.
const encodedCopies = 8

// A text with pods' addresses grows by doubling too, and may then become base64.
const podAddressCopies = 3 * encodedCopies

// rates are the bytes that each part of a resource costs.
type rates struct {
	resource, mapping, value, listed, text                                        float64
	routeText, limitsText, tlsMapping, account, name, podAddress, address, custom float64
}

func newRates(move output.Move, s *Settings) rates {
	r := rates{resource: 400, mapping: 340, value: 420, text: 3}
	if s.changesObjects() {
		r.resource += 900 + encodedCopies*encodedLength(s.Namespace)
		r.text += 4
		r.account = encodedCopies * encodedLength(move.Prefix+move.Suffix+s.Namespace)
	}
	if len(s.Hosts) > 0 {
		r.value += 220
		// Each unused host is compared with those of the routes.
		r.routeText = 16 * float64(min(len(s.Hosts), mostProblemsShown))
		r.text += 24
	}
	if len(s.DetachFrom) > 0 {
		r.resource += 9600
		// A custom resource is searched for the Services and claims that are made from it.
		r.custom = 5000
		r.value += 100
		r.listed = 400
		r.text += 20
		// Any name with a dot may be an address, whose surroundings are then read. Each is tried on each allowed network.
		r.address = 2400 + 8*float64(len(s.Allow))
		r.mapping += 8 * float64(len(s.Allow))
	}
	if len(s.Only) > 0 {
		r.resource += 3500 + encodedCopies*(baselineLength(move, s)+longestLabel)
		r.value += 300
		r.text += 20
		r.podAddress = podAddressCopies * baselineLength(move, s)
		if s.hostsMayBePods() {
			r.text += r.podAddress
		}
	}
	if s.supplies() {
		r.resource += 4000
		r.mapping += 500
		r.value += 300
		r.text += 30
	}
	if len(s.MaxRequests) > 0 {
		r.mapping += 200
		r.limitsText = 2 * encodedCopies
	}
	if s.TLSSecret != "" {
		r.tlsMapping = 500 + encodedCopies*encodedLength(s.TLSSecret)
	}
	growth := s.growth()
	r.text *= growth
	r.limitsText *= growth
	for _, glob := range slices.Concat(s.Keep, s.Provided) {
		if isPattern(glob) {
			r.name += float64(len(glob)) * growth
		}
	}
	return r
}

func (r rates) cost(text string, c census) float64 {
	const (
		// A walk takes room on the stack for each level.
		perLevel = 200
		// Appending to a longer list than this copies it five times over.
		shortList  = 80
		longValues = 3
	)
	values := float64(c.values + (longValues-1)*max(0, c.values-shortList))
	total := r.resource + r.mapping*float64(c.mappings) + r.value*values + r.listed*float64(c.listed)
	total += r.text*float64(len(text)) + perLevel*float64(c.depth) + r.name*float64(c.names+1)
	// To find the variable that made a name invalid, each suspect is taken out of a copy.
	total += 2 * mostSuspects * float64(c.longTexts)
	// A key stands in the path of each value below it.
	total += float64(max(0, c.longestKey-longestLabel)) * 4 * float64(c.values)
	if r.routeText > 0 && (strings.Contains(text, `"host`) || strings.Contains(text, "Host") || strings.Contains(text, `"fqdn"`)) {
		total += r.routeText * float64(len(text))
	}
	if r.limitsText > 0 && strings.Contains(text, `"limits"`) {
		total += r.limitsText * float64(len(text))
	}
	if r.tlsMapping > 0 && strings.Contains(text, "tls") {
		total += r.tlsMapping * float64(c.mappings)
	}
	if r.podAddress > 0 {
		total += r.podAddress * mostPodAddresses(text)
	}
	if r.address > 0 {
		total += r.address * mostAddresses(text, c)
	}
	if r.custom > 0 && !strings.HasPrefix(text, `{"apiVersion":"v1"`) && !strings.HasPrefix(text, `{"apiVersion":"apps/v1"`) {
		total += r.custom
	}
	if r.account > 0 {
		total += r.account * float64(strings.Count(text, `"ServiceAccount"`))
	}
	return total
}

func encodedLength(text string) float64 {
	encoded, _ := manifest.Encode(text) // A string always encodes.
	return float64(len(encoded))
}

// selectorsCost is that of trying each selector on each pod template, and of noting each match.
func selectorsCost(manifests []string) float64 {
	const perMatch, bytesPerStep = 200, 8
	var selectors, templates float64
	for _, text := range manifests {
		if strings.Contains(text, `elector"`) {
			selectors += float64(perMatch + len(text)/bytesPerStep)
		}
		if strings.Contains(text, `"labels"`) && (strings.Contains(text, `"template"`) || strings.Contains(text, `"Pod"`)) {
			templates++
		}
	}
	return selectors * templates
}

// baselineLength is the most that an address gains when it moves to the baseline.
func baselineLength(move output.Move, s *Settings) float64 {
	return encodedLength(s.Baseline+clusterDomain) + 2*encodedLength(move.OverlayPrefix+move.OverlaySuffix)
}

// mostPodAddresses bounds the addresses such as db-0.db in a resource. Base64 hides their dots.
func mostPodAddresses(text string) float64 {
	if strings.Contains(text, `"Secret"`) || strings.Contains(text, `"binaryData"`) {
		return float64(len(text) / len("-0.a "))
	}
	return float64(strings.Count(text, "."))
}

// mostAddresses bounds the names with a dot, and the IPv6 addresses. Base64 hides them.
func mostAddresses(text string, c census) float64 {
	if strings.Contains(text, `"Secret"`) || strings.Contains(text, `"binaryData"`) {
		return float64(len(text) / len("a.bc "))
	}
	return float64(c.dottedNames + strings.Count(text, "]:"))
}

// hostsMayBePods is true when the hosts parameter could put such an address where the text had none.
func (s *Settings) hostsMayBePods() bool {
	for old := range s.Hosts {
		if !strings.Contains(old, ".") {
			return true
		}
	}
	return false
}

// growth returns how many times longer hosts and detachFrom can make a text. An old name has a separator after it.
func (s *Settings) growth() float64 {
	byHosts, byNamespace := 1.0, 1.0
	for _, hosts := range []map[string]string{s.Hosts, s.replacedHosts()} {
		most := 1.0
		for old, replacement := range hosts {
			most = max(most, float64(len(replacement)+1)/float64(len(old)+1))
		}
		byHosts *= most
	}
	namespace := encodedLength(s.Namespace)
	for _, old := range s.DetachFrom {
		byNamespace = max(byNamespace, namespace/float64(len(old)+2))
	}
	return byHosts * byNamespace
}

// cost is that of the indexes of the parameters.
func (s *Settings) cost() float64 {
	const perEntry, perByte, perRule, usualRules = 1100, 72, 6000, 6
	total := 0
	for _, entries := range []map[string]string{s.Hosts, s.Replicas, s.replacedHosts()} {
		for key, value := range entries {
			total += perEntry + perByte*(len(key)+len(value))
		}
	}
	// Each of these becomes a rule of the fence.
	if len(s.DetachFrom) > 0 {
		total += perRule * (usualRules + len(s.Allow) + len(s.Hosts))
	}
	if s.supplies() {
		total += suppliesRoom
	}
	for _, assignment := range s.Set {
		for _, part := range assignment.Value {
			total += perEntry + perByte*len(part.Text)
		}
	}
	for _, entries := range [][]string{s.DetachFrom, s.Allow, s.Keep, s.Only, s.Provided} {
		for _, entry := range entries {
			total += perEntry + perByte*len(entry)
		}
	}
	return float64(total)
}

func filledCost(texts []fill.Text, areScanned bool) float64 {
	const perText, perByte = 300, 20
	total := 0
	for _, filled := range texts {
		indexed := perText + perByte*min(len(filled.Text), manifest.LongestName)
		total += indexed
		if areScanned {
			total += indexed + perByte*(len(filled.Text)+len(filled.Source))
		}
	}
	return float64(total)
}

// errorCost is that of masking the longest error.
func errorCost(built output.Built, longestKey int) float64 {
	const perSecret, perSecretByte, perMessageByte = 200, 24, 100
	if len(built.Secrets) == 0 {
		return 0
	}
	message := max(longestMessage, mostProblemsShown*(2*longestPart+deepestShown*min(longestKey, longestPart)))
	total := perMessageByte * message
	for _, text := range built.Secrets {
		total += perSecret + perSecretByte*len(text)
	}
	return float64(total)
}
