package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// ImmutableParts returns what has to be the same in two versions of a resource for the API server to take the second
// as an update. Defaults are left out, and quantities have one spelling. It assumes that a claim is bound.
func ImmutableParts(live, next Object) (before, after Object) {
	u := update{*KindFor(live), live, next}
	return u.fixedFields(live, nil), u.fixedFields(next, nil)
}

type update struct {
	kind       Kind
	live, next Object
}

func (u update) fixedFields(mapping map[string]any, path Path) map[string]any {
	fixed := map[string]any{}
	for key, value := range mapping {
		at := append(path, key)
		if u.allows(at) || isDefault(at, value, mapping) {
			continue
		}
		kept := u.fixedValue(value, at)
		if !isEmpty(kept) || kept != nil && u.isImmutable(at) && at.Is(setWhenEmpty) {
			fixed[key] = kept
		}
	}
	return fixed
}

func (u update) fixedValue(value any, path Path) any {
	if mapping := Map(value); mapping != nil {
		return u.fixedFields(mapping, path)
	}
	if value == nil || !u.isImmutable(path) {
		return nil
	}
	if list, isList := value.([]any); isList {
		items := make([]any, len(list))
		for i, item := range list {
			items[i] = u.fixedValue(item, append(path, Index(i)))
		}
		return items
	}
	if path.Is("**.requests.* **.limits.* **.emptyDir.sizeLimit") {
		if amount, valid := Quantity(value); valid {
			return amount.AsApproximateFloat64()
		}
	}
	return value
}

func (u update) isImmutable(path Path) bool {
	return path.IsUnder(u.kind.Immutable) || u.live["immutable"] == true && path.IsUnder(u.kind.Frozen)
}

// setWhenEmpty are the fields in which the API server tells an empty value from none.
const setWhenEmpty = `**.storageClassName **.containers.*.securityContext **.initContainers.*.securityContext
	**.labels.* **.annotations.* **.matchLabels.* **.nodeSelector.* data.* stringData.* binaryData.* parameters.*`

func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// defaults are what the API server fills in below immutable fields, as PATTERN=VALUE.
const defaults = `type=Opaque reclaimPolicy=Delete volumeBindingMode=Immediate value=0 preemptionPolicy=PreemptLowerPriority
	roleRef.apiGroup=rbac.authorization.k8s.io spec.attachRequired=true spec.volumeLifecycleModes=[Persistent] spec.completionMode=NonIndexed
	**.spec.volumeMode=Filesystem spec.podManagementPolicy=OrderedReady spec.volumeClaimTemplates.*.apiVersion=v1
	spec.volumeClaimTemplates.*.kind=PersistentVolumeClaim spec.volumeClaimTemplates.*.status.phase=Pending
	spec.restartPolicy=Always spec.enableServiceLinks=true spec.serviceAccountName=default
	**.spec.dnsPolicy=ClusterFirst **.spec.schedulerName=default-scheduler **.spec.terminationGracePeriodSeconds=30
	**.hostNetwork=false **.hostPID=false **.hostIPC=false **.stdin=false **.stdinOnce=false **.tty=false **.readOnly=false
	**.terminationMessagePath=/dev/termination-log **.terminationMessagePolicy=File **.ports.*.protocol=TCP **.fieldRef.apiVersion=v1
	**.initialDelaySeconds=0 **.timeoutSeconds=1 **.periodSeconds=10 **.successThreshold=1 **.failureThreshold=3
	**.httpGet.path=/ **.httpGet.scheme=HTTP **.defaultMode=420 **.serviceAccountToken.expirationSeconds=3600 **.onPodConditions.*.status=True`

func isDefault(path Path, value any, parent map[string]any) bool {
	if path.Last() == "imagePullPolicy" {
		return value == defaultPullPolicy(Text(parent, "image"))
	}
	for entry := range strings.FieldsSeq(defaults) {
		pattern, text, _ := strings.Cut(entry, "=")
		if path.matches(pattern) {
			return fmt.Sprint(value) == text
		}
	}
	return false
}

func defaultPullPolicy(image string) string {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || tag == "" && !hasDigest {
		return "Always"
	}
	return "IfNotPresent"
}

// allows reports whether this update may change a field, and all below it, although the table calls it immutable.
func (u update) allows(path Path) bool {
	if path.Is(u.kind.Mutable) || path.Is(u.kind.SetOnce) && Get(u.live, path...) == nil {
		return true
	}
	switch Text(u.live, "kind") {
	case "Pod":
		return u.podAllows(path)
	case "Job":
		return u.jobAllows(path)
	case "Service":
		return u.serviceAllows(path)
	case "Secret":
		return path.Is("data.* stringData.*") && u.keepsContent(path.Last())
	case "PersistentVolumeClaim":
		return path.Is("spec.resources.requests.storage") && isAtMost(Get(u.live, path...), Get(u.next, path...))
	}
	return false
}

func isAtMost(value, bound any) bool {
	amount, hasAmount := Quantity(value)
	most, hasMost := Quantity(bound)
	return hasAmount && hasMost && amount.Cmp(most) <= 0
}

func (u update) podAllows(path Path) bool {
	was, now := Get(u.live, path...), Get(u.next, path...)
	switch {
	case path.Is("spec.activeDeadlineSeconds"):
		return isAtMost(now, was)
	case path.Is("spec.tolerations"):
		return includes(now, was)
	case path.Is("spec.schedulingGates"):
		return includes(was, now)
	}
	return false
}

// includes reports whether one list has each item of the other. How long a toleration lasts may change.
func includes(whole, part any) bool {
	timeless := func(item any) map[string]any {
		fields := maps.Clone(Map(item))
		delete(fields, "tolerationSeconds")
		return fields
	}
	for _, wanted := range List(part) {
		isWanted := func(item any) bool { return reflect.DeepEqual(timeless(item), timeless(wanted)) }
		if !slices.ContainsFunc(List(whole), isWanted) {
			return false
		}
	}
	return true
}

func (u update) jobAllows(path Path) bool {
	const whileSuspended = `spec.template.metadata spec.template.spec.nodeSelector spec.template.spec.affinity.nodeAffinity spec.template.spec.tolerations
		spec.template.spec.schedulingGates spec.template.spec.containers.*.resources spec.template.spec.initContainers.*.resources`
	was, now := Map(u.live, "spec"), Map(u.next, "spec")
	if !path.Is("spec.completions") {
		return was["suspend"] == true && path.Is(whileSuspended)
	}
	count := func(spec map[string]any, key string) string { return fmt.Sprint(cmp.Or(spec[key], any(1))) }
	if was["completionMode"] == "Indexed" {
		return count(now, "completions") == count(now, "parallelism")
	}
	// It defaults to 1 only where parallelism is unset too, and a live Job keeps its default parallelism.
	hasOne := was["completions"] != nil || was["parallelism"] == nil
	getsOne := now["completions"] != nil || now["parallelism"] == nil && was["parallelism"] != nil
	return hasOne && getsOne && count(was, "completions") == count(now, "completions")
}

// serviceAllows goes by the types. The API server keeps an address or a port that the update leaves out.
func (u update) serviceAllows(path Path) bool {
	was, now := Map(u.live, "spec"), Map(u.next, "spec")
	staysBalanced := was["type"] == "LoadBalancer" && now["type"] == "LoadBalancer"
	switch {
	case path.Is("spec.clusterIP spec.clusterIPs"):
		return was["type"] == "ExternalName" || now["type"] == "ExternalName" || clusterIP(now) == "" || clusterIP(now) == clusterIP(was)
	case path.Is("spec.loadBalancerClass"):
		return !staysBalanced
	case path.Is("spec.healthCheckNodePort"):
		staysLocal := was["externalTrafficPolicy"] == "Local" && now["externalTrafficPolicy"] == "Local"
		return !staysBalanced || !staysLocal || now["healthCheckNodePort"] == nil
	}
	return false
}

func clusterIP(spec map[string]any) string { return cmp.Or(Texts(spec, "clusterIP clusterIPs.*")...) }

// keepsContent sees through a move between data and stringData. What only stringData had stays when it is left out.
func (u update) keepsContent(key string) bool {
	content := func(secret Object) any {
		if plain := Get(secret, "stringData", key); plain != nil {
			return Text(plain)
		}
		if encoded := Get(secret, "data", key); encoded != nil {
			return DecodeData(Text(encoded))
		}
		return nil
	}
	return content(u.live) == content(u.next) || content(u.next) == nil && Get(u.live, "data", key) == nil
}
