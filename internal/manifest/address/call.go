package address

import (
	"iter"
	"regexp"
	"strings"
)

var (
	calleeKey = regexp.MustCompile(`(?i)(service([_.-]?name)?|svc|url|uri|target|backend|dsn|api|node|peer|master|seed|domain|grpc)s?$`)
	// This finds a word anywhere in a key, as in DB_HOST_2 or readHostOfDb.
	calleeKeyPart = regexp.MustCompile(`((^|[^A-Za-z])(?i:host(name)?|addr(ess)?|url|uri|endpoint|service|svc)|[a-z](Host|Addr(ess)?|Url|Endpoint|Service))s?[^a-z]`)
	// In db-${i}.db and db-{0...3}.db, a script or a program puts in the pod's number.
	podCounter = regexp.MustCompile(`-(\$\{\w+\}|\$\(\w+\)|\{[\d.]+\})\.$`)
)

// Readings yields the Services that a name may mean to a pod in that namespace, in the order in which DNS tries them.
// So db-0.db is first a pod of the Service db, and then the Service db-0 in the namespace db.
func Readings(name, namespace string) iter.Seq[Service] {
	return func(yield func(Service) bool) {
		const longestName = 253
		if len(name) > longestName {
			return
		}
		name = strings.ToLower(name)
		pod, last := cutLastLabel(name)
		qualified := SplitService(name)
		if qualified.Domain == "" && !yield(Service{Pod: pod, Name: last, Namespace: namespace}) {
			return
		}
		if qualified.Name != "" {
			yield(qualified)
		}
	}
}

// StatefulSetOf returns db for the pod db-0.
func StatefulSetOf(pod string) (set string, isNumbered bool) {
	stem := strings.TrimRight(pod, "0123456789")
	set, hasDash := strings.CutSuffix(stem, "-")
	return set, hasDash && stem != pod
}

// IsCalled reports whether a name, which one of its Readings has found a Service for, is used as that Service's address.
// It takes more than IsAddress does: a missed call has a preview test the wrong code, and a false one only makes it larger.
func (s Service) IsCalled(m Mention, field string) bool {
	// In mail:8080/v1/letters:send, IsHost sees an image.
	if !m.IsHost() && m.Port == "" {
		return false
	}
	switch {
	case s.Domain != "":
		return true
	case m.inPath(), strings.HasPrefix(m.After, "://"), m.isUser():
		return false
	case s.Pod != "":
		// Otherwise orders.db would be a pod of the Service db.
		_, isNumbered := StatefulSetOf(s.Pod)
		return isNumbered || strings.HasPrefix(s.Pod, "_") && strings.Contains(s.Pod, "._")
	case m.Port != "", strings.HasPrefix(m.After, ":$"), strings.HasPrefix(m.After, ".$"):
		return true
	}
	return m.IsUsedAsHost(field) || namesCallee(m.Key(field)) || namesCallee(m.variable)
}

// IsCountedPod is true for the address of a pod whose number is a variable, as in db-${i}.db:5432.
// It needs a port or a domain, since backup-${DAY}.db is a file.
func (s Service) IsCountedPod(m Mention) bool {
	hasDomainLater := strings.HasPrefix(m.After, ".$") && strings.Contains(m.After[:min(len(m.After), longestPart)], ".svc")
	if s.Domain == "" && m.Port == "" && !hasDomainLater {
		return false
	}
	if s.Pod != "" {
		return strings.HasSuffix(m.Before, "-$")
	}
	return podCounter.MatchString(lastPart(m.Before))
}

func namesCallee(key string) bool {
	return calleeKey.MatchString(ending(key)) || calleeKeyPart.MatchString(lastPart(key))
}
