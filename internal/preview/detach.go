package preview

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const detachFrom = "detachFrom"

// detach drops what ties a preview to production's namespaces. closeIn does the rest, once the preview has its supplies.
func (d *draft) detach() error {
	if len(d.DetachFrom) == 0 {
		return nil
	}
	// This comes first, so that a reference to something that is then dropped no longer leads to production's.
	d.moveAddresses()
	namespace, err := d.takeNamespaces()
	if err != nil {
		return err
	}
	d.backupNames = map[string]bool{}
	filled := d.filledValues()
	d.apply(detachFrom, d.dropByKind, d.cutHook(), suspend, stripIdentity, stripReplication, leaveCatalog, stripFixedAddresses(filled), unbindVolumes,
		d.cutDNSNames(), d.stripOutside)
	d.apply(detachFrom, d.dropNamesake())
	if err := d.finishMove(); err != nil {
		return err
	}
	d.apply(detachFrom, d.dropForeignParts())
	d.dropBackupSecrets()
	d.dropUnusedClaims()
	stripWaves(namespace)
	d.objects = append([]manifest.Object{namespace}, d.objects...)
	return nil
}

func (d *draft) closeIn() error {
	if len(d.DetachFrom) == 0 {
		return nil
	}
	// The Namespace has only what takeNamespaces chose.
	namespace := d.objects[0]
	d.objects = d.objects[1:]
	defer func() { d.objects = slices.Insert(d.objects, 0, namespace) }()
	cutter := d.newCutter()
	d.apply(detachFrom, cutter.limitExports)
	// The rules below apply to kept resources too: a kept migration must not reach production, or hold up a sync.
	for object := range d.each() {
		d.applyTo(object, detachFrom, unhookKept, stripWaves, d.moveTrafficRouting)
		d.closePods(object)
	}
	return cutter.cutAddresses()
}

// dropByKind leaves only the kinds that are known to act inside their own namespace.
func (d *draft) dropByKind(object manifest.Object) Change {
	id := manifest.Identify(object)
	switch kind := manifest.KindOf(id); {
	case kind.Role == manifest.Cloud:
		return DroppedCloud
	case manifest.IsClusterScoped(id, d.schemas):
		return DroppedClusterScoped
	case kind.Unknown:
		return DroppedUnknown
	case kind.Role == manifest.SecretSource:
		return DroppedSecretSource
	case kind.Role == manifest.Trigger:
		return DroppedTrigger
	case kind.Role == manifest.Endpoints, len(manifest.Texts(object, kind.Endpoints)) > 0:
		return DroppedEndpoints
	case kind.Role == manifest.Deployer:
		return DroppedDeployer
	case kind.Role == manifest.Backup:
		return DroppedBackup
	case kind.Role == manifest.Shared, kind.SharedIfNamed != "" && id.Name == kind.SharedIfNamed, len(manifest.Texts(object, kind.SharedIf)) > 0:
		return DroppedShared
	}
	return unchanged
}

func suspend(object manifest.Object) Change {
	field := manifest.KindFor(object).Suspend
	if field == "" || manifest.IsSuspended(object) {
		return unchanged
	}
	keys := strings.Split(string(field), ".")
	manifest.Ensure(object, keys[:len(keys)-1]...)[keys[len(keys)-1]] = true
	return Suspended
}

func stripIdentity(object manifest.Object) Change {
	keys := manifest.RemoveMarkedAnywhere(object, manifest.Identity, manifest.IdentityDetail)
	if len(keys) == 0 {
		return unchanged
	}
	// A selector must go on matching the pods.
	selected := manifest.Map(manifest.Selector(object), "matchLabels")
	for _, key := range keys {
		delete(selected, key)
	}
	return LostIdentity
}

// stripReplication also reaches the Secret that a Certificate makes.
func stripReplication(object manifest.Object) Change {
	stripped := stripMarks(object, manifest.Push)
	made := manifest.Object{"metadata": manifest.Map(object, "spec", "secretTemplate")}
	return when(stripMarks(made, manifest.Push) || stripped, LostReplication)
}
