package preview

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// podCloser takes from one resource's pods what reaches past the fence, or takes a node's port or room from production.
type podCloser struct {
	open *openings
	// isKept is true when keep lists the resource. It then loses only what has an address, since those are allow's to keep.
	isKept  bool
	changes []Change
}

// closePods goes by the fields' names, so that it also finds the pods in an operator's resource.
func (d *draft) closePods(object manifest.Object) {
	p := podCloser{open: d.open, isKept: d.keeps(object)}
	p.walk(object["spec"])
	slices.SortFunc(p.changes, func(a, b Change) int { return strings.Compare(a.Text, b.Text) })
	for _, change := range slices.Compact(p.changes) {
		d.cuts = append(d.cuts, Cut{Parameter: detachFrom, Object: object, Change: change})
	}
}

func (p *podCloser) walk(value any) {
	for _, item := range manifest.List(value) {
		p.walk(item)
	}
	mapping := manifest.Map(value)
	for key, child := range mapping {
		switch key {
		case "hostPort":
			p.remove(mapping, LostHostPort, key, "hostIP")
		case "priorityClassName", "podPriorityClassName":
			p.remove(mapping, LostPriority, key, "priority")
		case "hostAliases":
			p.removeAliases(mapping)
		case "volumes", "additionalVolumes":
			p.replaceVolumes(manifest.List(child))
		case "labels", "annotations", "matchLabels", "selector", "env":
			// These keys are the user's own.
		default:
			p.walk(child)
		}
	}
}

func (p *podCloser) remove(mapping map[string]any, change Change, keys ...string) {
	if p.isKept {
		return
	}
	for _, key := range keys {
		delete(mapping, key)
	}
	p.changes = append(p.changes, change)
}

func (p *podCloser) removeAliases(spec map[string]any) {
	aliases := manifest.List(spec, "hostAliases")
	left := slices.DeleteFunc(slices.Clone(aliases), func(alias any) bool {
		ip, err := netip.ParseAddr(manifest.Text(alias, "ip"))
		return err != nil || !ip.IsLoopback() && !p.open.admitServer(ip.String())
	})
	if len(left) == len(aliases) {
		return
	}
	p.changes = append(p.changes, LostHostAliases)
	if spec["hostAliases"] = left; len(left) == 0 {
		delete(spec, "hostAliases")
	}
}

// replaceVolumes is for those that the kubelet mounts from the network, where no policy stops it.
func (p *podCloser) replaceVolumes(volumes []any) {
	for _, item := range volumes {
		// Zalando's operator has the source in a field of its own.
		volume := manifest.Map(item, "volumeSource")
		if volume == nil {
			volume = manifest.Map(item)
		}
		if !isNetworkVolume(volume) {
			continue
		}
		stays := p.isKept
		if server := manifest.Text(volume, "nfs", "server"); server != "" {
			stays = p.open.admitServer(server)
		}
		if !stays {
			maps.DeleteFunc(volume, func(key string, _ any) bool { return key != "name" })
			volume["emptyDir"] = map[string]any{}
			p.changes = append(p.changes, LostNetworkVolume)
		}
	}
}

func isNetworkVolume(volume map[string]any) bool {
	const sources = `nfs iscsi fc cephfs rbd glusterfs cinder quobyte scaleIO storageos flexVolume flocker portworxVolume
		awsElasticBlockStore gcePersistentDisk azureDisk azureFile vsphereVolume photonPersistentDisk`
	// These drivers give a pod a certificate, a socket or what a resource of its own namespace names.
	local := []string{"secrets-store.csi.k8s.io", "secrets-store-gke.csi.k8s.io", "csi.cert-manager.io", "spiffe.csi.cert-manager.io", "csi.spiffe.io", "k8s.csi.datadoghq.com"}
	driver := manifest.Text(volume, "csi", "driver")
	return driver != "" && !slices.Contains(local, driver) || len(manifest.Find(volume, sources)) > 0
}
