package preview

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Cut is one thing that a parameter did to one resource.
type Cut struct {
	Parameter string
	// Object is the resource. One that stays in the preview is as the last step left it.
	Object manifest.Object
	Change Change
	// Address is set for CutAddress and BlockedAddress.
	Address Address
}

// Address is one that a preview cannot reach.
type Address struct {
	// Setting is the variable, key or field that has it.
	Host, Setting string
	// Namespace is that of a Service, and otherwise "".
	Namespace string
	// Allow is the entry of the parameter allow that opens it.
	Allow string
}

// Text says what happened, and reads on from the resource's name.
func (c Cut) Text() string {
	if c.Address.Host == "" {
		return string(c.Change)
	}
	return string(c.Change) + ": " + c.Address.Host
}

// Change is what a Cut did. Its text reads on from the resource's name.
type Change string

// The changes that drop a resource.
const (
	DroppedClusterScoped Change = "is dropped: it is cluster-scoped"
	DroppedCloud         Change = "is dropped: it is a cloud resource"
	DroppedSecretSource  Change = "is dropped: it fetches or pushes secrets"
	DroppedTrigger       Change = "is dropped: it starts work by itself"
	DroppedHook          Change = "is dropped: it is a hook"
	DroppedUnknown       Change = "is dropped: its kind is not known to be harmless"
	DroppedEndpoints     Change = "is dropped: it gives a Service addresses by hand"
	DroppedDeployer      Change = "is dropped: it deploys other manifests"
	DroppedForeignPart   Change = "is dropped: it is made in a server outside the preview"
	DroppedShared        Change = "is dropped: it changes something that production shares"
	DroppedBackup        Change = "is dropped: it copies data to or from outside"
	DroppedBackupSecret  Change = "is dropped: only backups or replication use it"
	DroppedClaim         Change = "is dropped: no pod that runs uses it"
	DroppedEgress        Change = "is dropped: it only opens ways out"
	DroppedRecords       Change = "is dropped: its DNS names are production's"
	DroppedNamesake      Change = "is dropped: it belongs to another namespace, and its name is taken"
	DroppedAutoscaler    Change = "is dropped: it is an autoscaler"
	DroppedBudget        Change = "is dropped: it is a disruption budget"
	DroppedCertificate   Change = "is dropped: the shared certificate replaces it"
	DroppedForBaseline   Change = "is dropped: it is left to the baseline"
	DroppedUnused        Change = "is dropped: only what is left to the baseline uses it"
)

// The changes to a resource that stays.
const (
	MovedAddresses    Change = "now names the preview's namespace"
	CutAddress        Change = "has an address that is cut"
	BlockedAddress    Change = "has an address that the fence blocks"
	LostEgress        Change = "loses the egress rules that go beyond the fence"
	LostExport        Change = "applies only in the preview's namespace"
	LeftCatalog       Change = "is not registered in Consul"
	LostBackups       Change = "loses its backups and its replication with the outside"
	LostHostPort      Change = "loses its port on the node"
	LostHostAliases   Change = "loses its hostAliases"
	LostPriority      Change = "loses its priority class"
	LostNetworkVolume Change = "gets an emptyDir for a network volume"
	LostWave          Change = "is applied with everything else"
	LostIdentity      Change = "loses its cloud or Vault identity"
	LostReplication   Change = "is no longer copied to other namespaces"
	Suspended         Change = "is suspended"
	NoLongerHook      Change = "is no longer a hook"
	NamedBySpec       Change = "retries until it succeeds, and runs again only when it changes"
	LostFixedAddress  Change = "loses its fixed address"
	LostVolume        Change = "gets a volume of its own"
	LostDNSNames      Change = "loses production's DNS names"
	OneReplica        Change = "runs one replica"
	LostSpread        Change = "may share a node"
	PromotesAtOnce    Change = "promotes at once"
	BecameClusterIP   Change = "becomes a ClusterIP Service"
	CappedRequests    Change = "requests less"
	SharedCertificate Change = "uses the shared certificate"
	PointsAtBaseline  Change = "leads to the baseline"
	NamesBaselinePods Change = "now names the baseline's pods"
)

// Drops reports whether the resource is gone from the preview.
func (c Change) Drops() bool { return strings.HasPrefix(string(c), "is dropped: ") }

// rule may change one resource, and says what it did. "" means nothing.
type rule func(manifest.Object) Change

// apply runs rules over every resource but the kept ones, and records what they did.
func (d *draft) apply(parameter string, rules ...rule) {
	left := make([]manifest.Object, 0, len(d.objects))
	for object := range d.each() {
		if d.keeps(object) || !d.applyTo(object, parameter, rules...) {
			left = append(left, object)
		}
	}
	d.objects = left
}

// applyTo reports whether a rule dropped the resource.
func (d *draft) applyTo(object manifest.Object, parameter string, rules ...rule) (dropped bool) {
	for next := range until(d, rules) {
		change := next(object)
		if change != "" {
			d.cuts = append(d.cuts, Cut{Parameter: parameter, Object: object, Change: change})
		}
		if change.Drops() {
			return true
		}
	}
	return false
}

// lastingCuts leaves out the changes to a resource that a later step dropped.
func (d *draft) lastingCuts() []Cut {
	dropped := map[manifest.ID]bool{}
	for _, cut := range d.cuts {
		if cut.Change.Drops() {
			dropped[manifest.Identify(cut.Object)] = true
		}
	}
	return slices.DeleteFunc(d.cuts, func(cut Cut) bool { return !cut.Change.Drops() && dropped[manifest.Identify(cut.Object)] })
}

// when returns the change if it happened.
func when(happened bool, change Change) Change {
	if happened {
		return change
	}
	return ""
}

// strip removes fields, and reports whether there were any.
func strip(value any, fields []manifest.Field) bool {
	manifest.Remove(value, fields)
	return len(fields) > 0
}

// stripAt removes the fields that the patterns lead to, and reports whether there were any.
func stripAt(value any, patterns manifest.Patterns) bool {
	return strip(value, manifest.Find(value, patterns))
}

// stripMarks removes labels and annotations, and reports whether there were any.
func stripMarks(value any, marks ...manifest.Mark) (stripped bool) {
	for _, mark := range marks {
		stripped = strip(value, manifest.Marked(value, mark)) || stripped
	}
	return stripped
}

func kindOf(object manifest.Object) manifest.Kind {
	return manifest.KindOf(manifest.ID{APIVersion: manifest.Text(object, "apiVersion"), Kind: manifest.Text(object, "kind")})
}
