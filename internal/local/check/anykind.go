package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// These rules go by the names of fields and annotations, so that they hold for kinds that the table does not have.

// eachField visits the texts that a controller reads, with the words of the key that each stands under.
// Variables, data and labels are left out: those are for the application.
func eachField(object manifest.Object, wanted func(text string) bool, visit func(path manifest.Path, words []string, text string)) {
	manifest.EachText(object, func(path manifest.Path, text string) {
		if !wanted(text) || path.IsUnder("data stringData binaryData status metadata.namespace") || path.Is("**.labels.* **.matchLabels.* **.selector.*") {
			return
		}
		key := path.Last()
		if strings.HasPrefix(key, "[") {
			key = path[len(path)-2]
		}
		visit(path, address.Words(key[strings.LastIndexByte(key, '/')+1:]), text)
	})
}

func endsIn(words []string, endings ...string) bool {
	return len(words) > 0 && slices.Contains(endings, words[len(words)-1])
}

// namedNamespaces finds production's namespace in a field that says where a controller is to read or make something.
func namedNamespaces(c *checker, s *side) []problem {
	var problems []problem
	for _, object := range s.Objects {
		own := s.live(object).Namespace
		productions := func(text string) []string {
			return slices.DeleteFunc(manifest.Items(text), func(name string) bool {
				return name == own || name == s.settings.Baseline || !slices.Contains(c.productionNamespaces, name)
			})
		}
		mentionsOne := func(text string) bool {
			return slices.ContainsFunc(c.productionNamespaces, func(namespace string) bool { return strings.Contains(text, namespace) })
		}
		eachField(object, mentionsOne, func(path manifest.Path, words []string, text string) {
			isNamespace := endsIn(words, "namespace", "namespaces", "ns") || path.Is("**.namespaceSelector.matchNames.*")
			// Helm only notes this, and a policy's peer is one that may call the preview.
			isPassive := path.Last() == "meta.helm.sh/release-namespace" || path.Is("**.source.namespaces.* **.source.notNamespaces.*")
			if named := productions(text); isNamespace && !isPassive && len(named) > 0 {
				problems = append(problems, problem{
					subject: subjectOf(object), near: "plugin", remedy: "Change or remove that field with the parameter patches.",
					message: fmt.Sprintf("%s names production's namespace %s in %s", subjectOf(object), named[0], path),
				})
			}
		})
	}
	return problems
}

// claimedHosts finds production's host in a field or an annotation that asks for it.
func claimedHosts(c *checker, s *side) []problem {
	theirs := map[string]bool{}
	for _, object := range c.production.Objects {
		for _, name := range manifest.ClaimedNames(object) {
			theirs[name] = theirs[name] || manifest.IsPublicName(name)
		}
		// A host alone may be one that the resource connects to.
		c.production.eachOtherClaim(object, func(_ manifest.Path, words []string, name string) {
			theirs[name] = theirs[name] || !endsIn(words, "host", "hosts") && manifest.IsPublicName(name)
		})
	}
	var problems []problem
	for _, object := range s.Objects {
		s.eachOtherClaim(object, func(path manifest.Path, _ []string, name string) {
			if theirs[name] && c.production.byID[s.live(object)] == nil {
				problems = append(problems, problem{
					subject: subjectOf(object), near: "plugin", remedy: "Map that host to one of the preview's own with the hosts parameter.",
					message: fmt.Sprintf("%s has production's host %s in %s", subjectOf(object), name, path),
				})
			}
		})
	}
	return problems
}

// eachOtherClaim visits the names that a resource asks for where the tables do not say so.
func (s *side) eachOtherClaim(object manifest.Object, visit func(path manifest.Path, words []string, name string)) {
	isUnknown := s.isUnknown(manifest.Identify(object))
	eachField(object, func(text string) bool { return strings.Contains(text, ".") }, func(path manifest.Path, words []string, text string) {
		isOthers := isUnknown || path.Is("**.annotations.*") && manifest.MarkOf(path.Last()) == manifest.NoMark
		isClaim := endsIn(words, "host", "hosts", "hostname", "hostnames", "fqdn", "domain", "domains", "alias", "aliases") ||
			slices.Contains(words, "dns") && endsIn(words, "name", "names")
		// These say what to send, or whom to trust.
		isUse := slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"cookie", "upstream", "backend", "rewrite", "redirect", "allowed", "ssl", "check", "healthcheck"}, word)
		})
		if !isOthers || !isClaim || isUse {
			return
		}
		for name := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			visit(path, words, strings.ToLower(strings.TrimSuffix(name, ".")))
		}
	})
}

// podsOnTheNode finds what shares a node's network or files with production's pods. No NetworkPolicy holds for those.
func podsOnTheNode(_ *checker, s *side) []problem {
	var problems []problem
	for _, object := range s.Objects {
		if !manifest.Runs(object) {
			continue
		}
		found := problem{subject: subjectOf(object), near: "plugin"}
		manifest.Each(object["spec"], func(path manifest.Path, value any) {
			switch {
			case value == true && path.Is("**.hostNetwork"):
				found.message = found.subject + " has hostNetwork, so it takes the node's ports, and no NetworkPolicy holds for it"
				found.remedy = "Remove hostNetwork with the parameter patches, or drop the resource with a $patch: delete."
			case found.message == "" && path.Is("**.volumes.*.hostPath.path") && !isNodesPublicFile(manifest.Text(value)):
				found.message = fmt.Sprintf("%s mounts %s of the node, where production's pods run too", found.subject, value)
				found.remedy = "Give the preview a volume of its own, such as an emptyDir, with the parameter patches."
			}
		})
		if found.message != "" {
			problems = append(problems, found)
		}
	}
	return problems
}

// isNodesPublicFile is true for the time zone and the certificate authorities.
func isNodesPublicFile(path string) bool {
	return slices.ContainsFunc([]string{"/etc/localtime", "/etc/timezone", "/usr/share/zoneinfo", "/etc/ssl/certs"}, func(public string) bool {
		return strings.HasPrefix(path+"/", public+"/") && !strings.Contains(path, "..")
	})
}
