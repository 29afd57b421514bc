package preview

import (
	"slices"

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
	// Key is the variable or the data key that was given a value.
	Key string
}

// Address is one that a preview cannot reach.
type Address struct {
	// Setting is the variable, key or field that has it.
	Host, Setting string
	// Namespace is that of a Service, and otherwise "".
	Namespace string
	// Allow is the entry of the parameter allow that opens it.
	Allow string
	// IsDatabase is true for a database, a cache or a queue.
	IsDatabase bool
}

// Text says what happened, and reads on from the resource's name.
func (c Cut) Text() string {
	if detail := c.Address.Host + c.Key; detail != "" {
		return c.Change.Text + ": " + detail
	}
	return c.Change.Text
}

// Change is what a Cut did. The zero Change is none.
type Change struct {
	// Drops is true when the resource is gone from the preview.
	Drops bool
	// Text reads on from the resource's name.
	Text string
}

func dropped(why string) Change { return Change{Drops: true, Text: "is dropped: " + why} }

var unchanged Change //nolint:gochecknoglobals // Go has no constant structs.

// The changes that drop a resource.
//
//nolint:gochecknoglobals // Go has no constant structs.
var (
	DroppedClusterScoped = dropped("it is cluster-scoped")
	DroppedCloud         = dropped("it is a cloud resource")
	DroppedSecretSource  = dropped("it fetches or pushes secrets")
	DroppedTrigger       = dropped("it starts work by itself")
	DroppedHook          = dropped("it is a hook")
	DroppedUnknown       = dropped("its kind is not known to be harmless")
	DroppedEndpoints     = dropped("it gives a Service addresses by hand")
	DroppedDeployer      = dropped("it deploys other manifests")
	DroppedForeignPart   = dropped("it is made in a server outside the preview")
	DroppedShared        = dropped("it changes something that production shares")
	DroppedBackup        = dropped("it copies data to or from outside")
	DroppedBackupSecret  = dropped("only backups or replication use it")
	DroppedClaim         = dropped("no pod that runs uses it")
	DroppedEgress        = dropped("it only opens ways out")
	DroppedRecords       = dropped("its DNS names are production's")
	DroppedNamesake      = dropped("it belongs to another namespace, and its name is taken")
	DroppedAutoscaler    = dropped("it is an autoscaler")
	DroppedBudget        = dropped("it is a disruption budget")
	DroppedCertificate   = dropped("the shared certificate replaces it")
	DroppedForBaseline   = dropped("it is left to the baseline")
	DroppedProxy         = dropped("it is the SQL proxy of a database that a service replaces")
	DroppedUnused        = dropped("only what is left to the baseline uses it")
)

// The changes to a resource that stays.
//
//nolint:gochecknoglobals // Go has no constant structs.
var (
	MovedAddresses    = Change{Text: "now names the preview's namespace"}
	CutAddress        = Change{Text: "has an address that is cut"}
	BlockedAddress    = Change{Text: "has an address that the fence blocks"}
	LostEgress        = Change{Text: "loses the egress rules that go beyond the fence"}
	LostExport        = Change{Text: "applies only in the preview's namespace"}
	LeftCatalog       = Change{Text: "is not registered in Consul"}
	LostBackups       = Change{Text: "loses its backups and its replication with the outside"}
	LostHostPort      = Change{Text: "loses its port on the node"}
	LostHostAliases   = Change{Text: "loses its hostAliases"}
	LostPriority      = Change{Text: "loses its priority class"}
	LostNetworkVolume = Change{Text: "gets an emptyDir for a network volume"}
	LostWave          = Change{Text: "is applied with everything else"}
	LostIdentity      = Change{Text: "loses its cloud or Vault identity"}
	LostReplication   = Change{Text: "is no longer copied to other namespaces"}
	Suspended         = Change{Text: "is suspended"}
	NoLongerHook      = Change{Text: "is no longer a hook"}
	NamedBySpec       = Change{Text: "retries until it succeeds, and runs again only when it changes"}
	LostFixedAddress  = Change{Text: "loses its fixed address"}
	LostVolume        = Change{Text: "gets a volume of its own"}
	LostDNSNames      = Change{Text: "loses production's DNS names"}
	StartsWithOne     = Change{Text: "runs one replica, since its autoscaler is gone"}
	OneReplica        = Change{Text: "runs one replica"}
	LostSpread        = Change{Text: "may share a node"}
	PromotesAtOnce    = Change{Text: "promotes at once"}
	BecameClusterIP   = Change{Text: "becomes a ClusterIP Service"}
	CappedRequests    = Change{Text: "requests less"}
	SharedCertificate = Change{Text: "uses the shared certificate"}
	PointsAtBaseline  = Change{Text: "leads to the baseline"}
	LostProxy         = Change{Text: "loses the SQL proxy of a database that a service replaces"}
	Generated         = Change{Text: "is made"}
	GotRandomValue    = Change{Text: "gets a random value"}
	HasUnknownKeys    = Change{Text: "may lack keys that only production's store knows"}
	LostStoreVolume   = Change{Text: "mounts a generated Secret in place of a store's"}
	BecameStep        = Change{Text: "is a step of setup"}
	NamesBaselinePods = Change{Text: "now names the baseline's pods"}
)

// rule may change one resource, and says what it did.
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
func (d *draft) applyTo(object manifest.Object, parameter string, rules ...rule) (isDropped bool) {
	for next := range until(d, rules) {
		change := next(object)
		if change != unchanged {
			d.cuts = append(d.cuts, Cut{Parameter: parameter, Object: object, Change: change})
		}
		if change.Drops {
			return true
		}
	}
	return false
}

// lastingCuts leaves out the changes to a resource that a later step dropped.
func (d *draft) lastingCuts() []Cut {
	gone := map[manifest.ID]bool{}
	for _, cut := range d.cuts {
		if cut.Change.Drops {
			gone[manifest.Identify(cut.Object)] = true
		}
	}
	return slices.DeleteFunc(d.cuts, func(cut Cut) bool { return !cut.Change.Drops && gone[manifest.Identify(cut.Object)] })
}

// when returns the change if it happened.
func when(happened bool, change Change) Change {
	if happened {
		return change
	}
	return unchanged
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
