package check

import (
	"slices"
	"strings"
)

// Severity says whether a finding fails the check.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault, with what to do about it.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	// Subject is a Kind/name or an address. It is the same for every preview: a * stands for what differs.
	Subject string `json:"subject"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// Blocks is true when it stops a preview from starting.
	Blocks bool `json:"blocks"`
	effect effect
	// IsShared is true when it is about two previews, and so may name another pull request.
	IsShared bool `json:"-"`
	// needsPlugin is true when the remedy is a parameter, and the ApplicationSet does not use the plugin.
	needsPlugin bool
}

// problem is what a rule finds in one preview, or in one pair.
type problem struct {
	subject string
	// aspect tells apart two problems that have one subject.
	aspect string
	// near is a word in the ApplicationSet's file that the finding points to.
	near            string
	message, remedy string
	effect          effect
}

// rule is a row of the table. It has one of each, between and once. Rules run at the same time, and change nothing.
type rule struct {
	code     string
	severity Severity
	// each looks at one preview that rendered, between at two, and once at everything.
	each    func(*checker, *side) []problem
	between func(c *checker, a, b *side) []problem
	once    func(*checker) []problem
	// effect is the least that its problems have.
	effect effect
	// yieldsTo has the codes whose finding about the same subject says it all already.
	yieldsTo string
	// acrossClusters is true when two Applications clash wherever they deploy.
	// allowedWithinPull is true when those of one pull request may do this to each other.
	acrossClusters, allowedWithinPull bool
	// inSet is true when the remedy is a change to the set's own fields or its project, and no parameter.
	inSet bool
	// final ends the check if it finds a typo, since all else would follow from that.
	final bool
}

const (
	takesFromProduction   = "takes-from-production"
	reachesProduction     = "reaches-production"
	productionCredentials = "production-credentials"
	sharedResource        = "shared-resource"
	sharedHost            = "shared-host"
	renderFailed          = "render-failed"
)

func rules() []rule {
	return []rule{
		{code: "invalid-appset", severity: Error, once: invalidFields, effect: stops, inSet: true, final: true},
		{code: "invalid-appset", severity: Error, once: invalidLabels, effect: stops, inSet: true},
		{code: "unset-variable", severity: Error, once: unsetVariables, effect: stops, inSet: true},
		{code: "invalid-name", severity: Error, once: invalidNames, effect: stops, inSet: true},
		{code: "invalid-name", severity: Error, once: namesWithNoRoom, effect: stops, inSet: true},
		{code: renderFailed, severity: Error, once: failedRenders, effect: stops, inSet: true},

		{code: takesFromProduction, severity: Error, each: takenResources},
		{code: takesFromProduction, severity: Error, each: takenRoutes},
		{code: takesFromProduction, severity: Error, each: takenClaims},
		{code: takesFromProduction, severity: Error, each: takenPods},
		{code: takesFromProduction, severity: Error, each: claimedHosts},
		{code: takesFromProduction, severity: Error, each: podsOnTheNode},
		{code: reachesProduction, severity: Error, each: baselineIsProduction},
		{code: reachesProduction, severity: Error, each: reachedServices},
		{code: reachesProduction, severity: Error, each: namedNamespaces},
		{code: productionCredentials, severity: Error, each: borrowedIdentities},
		{code: productionCredentials, severity: Error, each: borrowedSecrets},
		{code: productionCredentials, severity: Error, each: openedEndpoints},
		{code: productionCredentials, severity: Error, each: plainCredentials},
		{code: "lost-gate", severity: Error, each: lostGates},

		{code: sharedResource, severity: Error, between: sharedNames, inSet: true, acrossClusters: true},
		{code: sharedResource, severity: Error, between: sharedResources, yieldsTo: takesFromProduction},
		{code: sharedResource, severity: Error, between: sharedNodePorts, yieldsTo: takesFromProduction},
		{code: sharedHost, severity: Error, between: sharedRoutes, yieldsTo: takesFromProduction},
		{code: sharedHost, severity: Error, between: sharedClaims, yieldsTo: takesFromProduction},
		{code: "selector-overlap", severity: Error, between: overlappingSelectors, allowedWithinPull: true},

		{code: "sealed-elsewhere", severity: Error, each: sealedElsewhere, effect: stops},
		{code: "unused-image", severity: Error, each: unusedImages, inSet: true},
		{code: wrongCommit, severity: Error, once: wrongCommits, effect: stops, inSet: true},
		{code: "immutable-on-push", severity: Error, once: immutableOnPush},
		{code: "project-refuses", severity: Error, each: refusedByProject, inSet: true},

		{code: "missing-reference", severity: Warning, each: missingReferences},
		{code: "missing-reference", severity: Warning, each: missingKeys},
		{code: "missing-reference", severity: Warning, each: missingHosts},
		{code: "missing-reference", severity: Warning, each: lostAdmission},
		{code: "missing-reference", severity: Warning, each: awaitedJobs},
		{code: "missing-reference", severity: Warning, each: namesOfItsOwn, effect: mayStop},
		{code: "baseline-blocked", severity: Warning, each: blockedCalls, effect: mayStop},
		{code: "cut-address", severity: Warning, each: cutAddresses},
		{code: "dropped-kind", severity: Warning, each: droppedKinds, effect: mayStop},
		{code: "production-address", severity: Warning, each: sharedEndpoints, yieldsTo: productionCredentials},
		{code: sharedData, severity: Warning, between: dataInCommon, yieldsTo: productionCredentials + " production-address", allowedWithinPull: true},
		{code: sharedData, severity: Warning, each: dataOfBaseline},
		{code: madeUpCredential, severity: Warning, each: madeUpAddresses},
		{code: madeUpCredential, severity: Warning, each: madeUpKeyPairs},
		{code: madeUpCredential, severity: Warning, each: madeUpForOthers},
		{code: madeUpCredential, severity: Warning, each: unknownKeys},
		{code: "changes-each-render", severity: Warning, once: changingValues},
		{code: "runs-on-its-own", severity: Warning, each: runsOnItsOwn},
		{code: "dropped-hook", severity: Warning, each: droppedHooks},
		{code: "no-entry", severity: Warning, each: noEntry},
		{code: "no-entry", severity: Warning, each: closedEntries},
		{code: "stale-image", severity: Warning, once: staleImages},
		{code: "certificate-per-preview", severity: Warning, each: orderedCertificates},
		{code: "project-too-wide", severity: Warning, each: projectTooWide, inSet: true},
		{code: "same-branch", severity: Warning, once: sameBranch, inSet: true},
		{code: "namespace-outlives", severity: Warning, once: leftNamespaces},
		{code: "outside-schema", severity: Warning, each: outsideSchemas, effect: mayStop, inSet: true},
		{code: "unused-variable", severity: Warning, once: unusedVariables, inSet: true},
		{code: "unfilled-template", severity: Warning, once: unfilledTemplates, inSet: true},
		{code: "other-plugin", severity: Warning, once: otherPlugins, inSet: true},
	}
}

// problems returns a list for each preview, or each pair, that the rule looks at.
func (c *checker) problems(r rule) [][]problem {
	if r.once != nil {
		return [][]problem{r.once(c)}
	}
	var lists [][]problem
	for i, a := range c.rendered {
		if r.each != nil {
			lists = append(lists, r.each(c, a))
			continue
		}
		for _, b := range c.rendered[i+1:] {
			lists = append(lists, r.between(c, a, b))
		}
	}
	return lists
}

// report adds a rule's findings, each cause once.
func (c *checker) report(r rule, lists [][]problem) {
	subjects := newSubjects(lists)
	earlier := slices.Clone(c.findings)
	reported := map[[2]string]bool{}
	for _, list := range lists {
		for _, found := range list {
			subject := subjects.general(found.subject)
			saysItAll := func(f Finding) bool {
				return f.Subject == subject && (slices.Contains(strings.Fields(r.yieldsTo), f.Code) || f.Code == r.code && found.aspect == "")
			}
			if key := [2]string{subject, found.aspect}; !reported[key] && !slices.ContainsFunc(earlier, saysItAll) {
				reported[key] = true
				c.findings = append(c.findings, c.finding(r, found, subject))
			}
		}
	}
}

func (c *checker) finding(r rule, found problem, subject string) Finding {
	message := found.message
	if r.each != nil {
		message = strings.Replace(message, found.subject, subject, 1)
	}
	// A reader needs the subject to accept the finding.
	if !strings.Contains(message, subject) {
		message = subject + ": " + message
	}
	hasPlugin := c.all[0].hasPlugin()
	if found.near == "plugin" && !hasPlugin {
		found.near = "repoURL"
	}
	effect := max(r.effect, found.effect)
	return Finding{
		Blocks: effect == stops, effect: effect,
		Severity: r.severity, Code: r.code, Subject: subject, Message: message, Remedy: found.remedy, File: c.set.File, Line: c.set.Line(found.near),
		IsShared: r.between != nil, needsPlugin: !hasPlugin && !r.inSet,
	}
}
