package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// claim is something outside any namespace that only one holder can have.
type claim struct {
	// key is equal for two claims on the same thing, and what describes that thing.
	key, what string
	subject   string
	owner     manifest.Object
	remedy    string
	// isCertificate is true for a name that a certificate is ordered for.
	isCertificate bool
}

const (
	nodePortKey  = "node port "
	detachRemedy = "Set the parameter detachFrom, which removes it, or change it with the parameter patches."
)

func claimsOf(s *side) []claim {
	var claims []claim
	for _, object := range s.Objects {
		for _, list := range [][]claim{nameClaims(object), addressClaims(object), volumeClaims(s, object), outsideClaims(object)} {
			for _, next := range list {
				next.owner = object
				claims = append(claims, next)
			}
		}
	}
	return claims
}

func nameClaims(object manifest.Object) []claim {
	var claims []claim
	add := func(what, remedy string, isCertificate bool, names []string) {
		for _, name := range names {
			name = strings.ToLower(strings.TrimSuffix(name, "."))
			claims = append(claims, claim{key: "name " + name, what: what + name, subject: name, remedy: remedy, isCertificate: isCertificate})
		}
	}
	records := manifest.Texts(object, manifest.KindFor(object).DNSNames)
	for _, field := range manifest.MarkedOnAll(object, manifest.DNSName) {
		records = append(records, manifest.Items(manifest.Text(field.Value))...)
	}
	add("the DNS name ", "Map the name with the hosts parameter, or set detachFrom, which removes it.", false, records)
	add("a certificate for ", "Set the parameter tlsSecret to share one wildcard certificate, or map the name with the hosts parameter.", true, certificateDomains(object))
	return claims
}

func addressClaims(object manifest.Object) []claim {
	var claims []claim
	for _, field := range manifest.FixedAddresses(object) {
		for _, value := range manifest.Items(fmt.Sprint(field.Value)) {
			next := claim{key: "address " + value, what: "the fixed address " + value, subject: value, remedy: detachRemedy}
			if strings.HasSuffix(strings.ToLower(field.Path.Last()), "nodeport") {
				next = claim{
					key: nodePortKey + value, what: "the node port " + value, subject: subjectOf(object),
					remedy: "Remove nodePort, so that Kubernetes picks one. The parameters detachFrom and shrink do that.",
				}
			}
			claims = append(claims, next)
		}
	}
	for _, container := range manifest.Containers(object) {
		for _, field := range manifest.Find(container, "ports.*.hostPort") {
			if what := fmt.Sprint("the host port ", field.Value); manifest.Runs(object) && fmt.Sprint(field.Value) != "0" {
				claims = append(claims, claim{key: nodePortKey + what, what: what, subject: subjectOf(object), remedy: detachRemedy})
			}
		}
	}
	return claims
}

func volumeClaims(s *side, object manifest.Object) []claim {
	// Each of these names storage that exists outside the namespace.
	const storage = `nfs.server nfs.path hostPath.path awsElasticBlockStore.volumeID gcePersistentDisk.pdName azureDisk.diskURI azureFile.shareName
		cephfs.path rbd.image iscsi.iqn csi.volumeAttributes.bucketName csi.volumeAttributes.shareName csi.volumeHandle`
	var claims []claim
	add := func(what, remedy string) {
		claims = append(claims, claim{key: what, what: what, subject: subjectOf(object), remedy: remedy})
	}
	for _, spec := range manifest.Claims(object) {
		if name := manifest.Text(spec, "volumeName"); name != "" {
			add("the volume "+name, detachRemedy)
		} else if selector, _ := manifest.Encode(spec["selector"]); spec["selector"] != nil {
			add("the volumes that match "+selector, detachRemedy)
		}
	}
	for _, pod := range manifest.Pods(object) {
		if !manifest.Runs(object) {
			break
		}
		for _, volume := range manifest.Maps(pod.Value, "spec.volumes.*") {
			if parts := manifest.Texts(volume, storage); len(parts) > 0 && isWritten(volume, object) {
				add("the storage at "+strings.Join(parts, ":"), "Give the preview a volume of its own, such as an emptyDir, with the parameter patches.")
			}
			name, namespace := manifest.Text(volume, "persistentVolumeClaim", "claimName"), s.live(object).Namespace
			if name != "" && namespace != "" {
				add("the claim "+namespace+"/"+name, ownNamespaceRemedy+".")
			}
		}
	}
	if spec := manifest.Map(object, "spec"); manifest.Is(object, "", "PersistentVolume") && len(manifest.Texts(spec, storage)) > 0 {
		add("the storage at "+strings.Join(manifest.Texts(spec, storage), ":"), detachRemedy)
	}
	return claims
}

// isWritten is false for a volume that is only read, and for a node's socket or device.
func isWritten(volume map[string]any, workload manifest.Object) bool {
	hostPath := manifest.Text(volume, "hostPath", "path")
	isNodes := slices.ContainsFunc([]string{"/dev", "/sys", "/proc", "/run", "/var/run", "/etc", "/usr"}, func(dir string) bool { return strings.HasPrefix(hostPath+"/", dir+"/") })
	if isNodes || slices.ContainsFunc(manifest.Find(volume, "*.readOnly"), func(field manifest.Field) bool { return field.Value == true }) {
		return false
	}
	for _, container := range manifest.Containers(workload) {
		for _, mount := range manifest.Maps(container, "volumeMounts.*") {
			if manifest.Text(mount, "name") == manifest.Text(volume, "name") && mount["readOnly"] != true {
				return true
			}
		}
	}
	return false
}

// outsideClaims are on cloud resources, and on the places where backups go.
func outsideClaims(object manifest.Object) []claim {
	id := manifest.Identify(object)
	kind := manifest.KindOf(id)
	var claims []claim
	if kind.Role == manifest.Cloud {
		// A cloud resource is named after its manifest, unless one of these says otherwise.
		outside := append(manifest.Texts(object, "spec.resourceID spec.azureName spec.name spec.dbInstanceIdentifier spec.dbClusterIdentifier spec.queueName spec.targetGroupARN"),
			manifest.Annotation(object, "crossplane.io/external-name"), id.Name)
		project := manifest.Annotation(object, "cnrm.cloud.google.com/project-id")
		claims = append(claims, claim{
			key: fmt.Sprint("cloud ", id.Group(), id.Kind, project, cmp.Or(outside...)), what: "the same cloud resource", subject: subjectOf(object),
			remedy: "Set the parameter detachFrom, which drops it. Otherwise closing a pull request deletes the real one.",
		})
	}
	for _, destination := range manifest.Texts(object, kind.Backups) {
		if !manifest.IsSuspended(object) {
			claims = append(claims, claim{
				key: "backups " + destination + " " + backupFolder(object), what: "the backups at " + remote.Redact(destination), subject: subjectOf(object),
				remedy: "Remove the backups, or send them elsewhere, with the parameter patches.",
			})
		}
	}
	return claims
}

// backupFolder returns the folder that CloudNativePG writes to below the destination. It is "" for other kinds.
func backupFolder(object manifest.Object) string {
	store := manifest.Map(object, "spec", "backup", "barmanObjectStore")
	if store == nil {
		return ""
	}
	return cmp.Or(manifest.Text(store, "serverName"), manifest.Identify(object).Name)
}

// contested returns the claims of a that b has too. A resource that both have is reported as that.
func contested(a, b *side, theirs []claim) []claim {
	keys := map[string]bool{}
	for _, other := range theirs {
		keys[other.key] = true
	}
	return slices.DeleteFunc(slices.Clone(a.claims()), func(mine claim) bool { return !keys[mine.key] || b.byID[a.live(mine.owner)] != nil })
}

func takenClaims(c *checker, s *side) []problem {
	theirs := slices.Clone(c.production.claims())
	for _, r := range c.production.routes {
		theirs = append(theirs, claim{key: "name " + strings.ToLower(r.host)})
	}
	var problems []problem
	for _, mine := range contested(s, c.production, theirs) {
		problems = append(problems, problem{subject: mine.subject, near: "plugin", message: subjectOf(mine.owner) + " claims " + mine.what + ", as production does", remedy: mine.remedy})
	}
	return problems
}

func sharedClaims(_ *checker, a, b *side) []problem { return claimsBetween(a, b, false) }

func sharedNodePorts(_ *checker, a, b *side) []problem { return claimsBetween(a, b, true) }

func claimsBetween(a, b *side, nodePorts bool) []problem {
	var problems []problem
	for _, mine := range contested(a, b, b.claims()) {
		isOneOrder := mine.isCertificate && sharesCertificate(a, mine.owner, b)
		if strings.HasPrefix(mine.key, nodePortKey) == nodePorts && !isOneOrder {
			problems = append(problems, problem{
				subject: mine.subject, near: "plugin", remedy: mine.remedy,
				message: fmt.Sprintf("%s and %s both ask for %s (%s)", a.Label, b.Label, mine.what, subjectOf(mine.owner)),
			})
		}
	}
	return problems
}
