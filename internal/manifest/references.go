package manifest

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Reference is one resource's mention of another.
type Reference struct {
	Kind, Name string
	// Namespace is "" for the referrer's own.
	Namespace         string
	Optional, Backend bool
	// Pull is true for a registry's login.
	Pull bool
}

func (r Reference) String() string { return r.Kind + "/" + r.Name }

func podNeeds() []Need {
	const containers Patterns = "spec.containers.* spec.initContainers.*"
	return []Need{
		{Kind: "Secret", At: containers.Below("envFrom.*.secretRef env.*.valueFrom.secretKeyRef")},
		{Kind: "Secret", At: "spec.imagePullSecrets.*", Pull: true},
		{Kind: "Secret", At: "spec.volumes.*.secret spec.volumes.*.projected.sources.*.secret spec.volumes.*.csi.nodePublishSecretRef"},
		{Kind: "ConfigMap", At: containers.Below("envFrom.*.configMapRef env.*.valueFrom.configMapKeyRef")},
		{Kind: "ConfigMap", At: "spec.volumes.*.configMap spec.volumes.*.projected.sources.*.configMap"},
		{Kind: "PersistentVolumeClaim", At: "spec.volumes.*.persistentVolumeClaim.claimName"},
		{Kind: "SecretProviderClass", At: "spec.volumes.*.csi.volumeAttributes.secretProviderClass"},
		{Kind: "ServiceAccount", At: "spec.serviceAccountName spec.serviceAccount"},
	}
}

// References lists the resources that a resource names.
func References(object Object) []Reference {
	references := appendReferences(nil, object, KindFor(object).Needs)
	for _, pod := range Pods(object) {
		references = appendReferences(references, pod.Value, podNeeds())
	}
	if issuer := Annotation(object, "cert-manager.io/issuer"); issuer != "" {
		references = append(references, Reference{Kind: cmp.Or(Annotation(object, "cert-manager.io/issuer-kind"), "Issuer"), Name: issuer})
	}
	return references
}

// ReadByPods returns the Kind/name of each resource that a workload among the objects names.
func ReadByPods(objects []Object) map[string]bool {
	read := map[string]bool{}
	for _, object := range objects {
		if !RunsPods(object) {
			continue
		}
		for _, reference := range References(object) {
			read[reference.String()] = true
		}
	}
	return read
}

func appendReferences(references []Reference, value any, needs []Need) []Reference {
	for _, need := range needs {
		for _, field := range Find(value, need.At) {
			found := Reference{
				Kind:      cmp.Or(Text(field.Value, "kind"), need.Kind),
				Name:      cmp.Or(Text(field.Value), Text(field.Value, "name"), Text(field.Value, "secretName")),
				Namespace: Text(field.Value, "namespace"),
				Optional:  Get(field.Value, "optional") == true,
				Backend:   need.Backend,
				Pull:      need.Pull,
			}
			// Istio and Contour write NAMESPACE/NAME.
			if namespace, name, qualified := strings.Cut(found.Name, "/"); qualified {
				found.Namespace, found.Name = strings.TrimPrefix(namespace, "."), name
			}
			if found.Name != "" {
				references = append(references, found)
			}
		}
	}
	return references
}

// Annotation returns one of a resource's, or a pod template's, annotations.
func Annotation(value any, key string) string { return Text(value, "metadata", "annotations", key) }

// Products lists what comes to exist because of a resource, the resource itself first. A name that ends in -* stands
// for all that start so.
func Products(object Object) []Reference {
	id := Identify(object)
	kind := KindOf(id)
	products := []Reference{{Kind: id.Kind, Name: id.Name}}
	for _, made := range kind.Makes {
		names := Texts(object, made.At)
		for suffix := range strings.FieldsSeq(made.Suffixes) {
			names = append(names, id.Name+suffix)
		}
		if len(names) == 0 && (made.At == "" || made.OrOwnName) {
			names = []string{id.Name}
		}
		for _, name := range names {
			products = append(products, Reference{Kind: made.Kind, Name: name})
		}
	}
	if OrdersCertificate(object) {
		products = appendReferences(products, object, slices.DeleteFunc(slices.Clone(kind.Needs), func(need Need) bool { return need.Kind != "Secret" }))
	}
	for _, key := range []string{"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name"} {
		if name := Annotation(object, key); name != "" {
			products = append(products, Reference{Kind: "Secret", Name: name})
		}
	}
	return products
}

// ProductNames yields the names under which Products may list something that has this name.
func ProductNames(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(name) || len(name) > LongestName || strings.Contains(name, "/") {
			return
		}
		for at := range len(name) {
			if name[at] == '-' && name[at+1:] != "*" && !yield(name[:at+1]+"*") {
				return
			}
		}
	}
}

// Providers finds the resources that provide a name.
type Providers struct{ byName map[[2]string][]Object }

// NewProviders indexes the products of resources.
func NewProviders(objects []Object) Providers {
	p := Providers{byName: map[[2]string][]Object{}}
	for _, object := range objects {
		for _, product := range Products(object) {
			key := [2]string{product.Kind, product.Name}
			p.byName[key] = append(p.byName[key], object)
		}
	}
	return p
}

// Of returns the resources that are, or make, something of that kind and name.
func (p Providers) Of(kind, name string) []Object {
	var found []Object
	for listed := range ProductNames(name) {
		found = append(found, p.byName[[2]string{kind, listed}]...)
	}
	return found
}

// IsAlwaysThere is true for what Kubernetes, OpenShift or Istio puts into every namespace, and for Istio's word mesh.
func IsAlwaysThere(kind, name string) bool {
	return slices.Contains([]string{
		"ServiceAccount/default", "ServiceAccount/builder", "ServiceAccount/deployer", "Gateway/mesh",
		"ConfigMap/kube-root-ca.crt", "ConfigMap/openshift-service-ca.crt", "ConfigMap/istio-ca-root-cert",
	}, kind+"/"+name)
}
