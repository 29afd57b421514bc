package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Reference is one resource's mention of another.
type Reference struct {
	Kind, Name string
	// Namespace is "" for the referrer's own.
	Namespace         string
	Optional, Backend bool
}

func (r Reference) String() string { return r.Kind + "/" + r.Name }

func podNeeds() []Need {
	const containers Patterns = "spec.containers.* spec.initContainers.*"
	return []Need{
		needSecret(containers.Below("envFrom.*.secretRef env.*.valueFrom.secretKeyRef")),
		needSecret("spec.imagePullSecrets.* spec.volumes.*.secret spec.volumes.*.projected.sources.*.secret spec.volumes.*.csi.nodePublishSecretRef"),
		{Kind: "ConfigMap", At: containers.Below("envFrom.*.configMapRef env.*.valueFrom.configMapKeyRef")},
		{Kind: "ConfigMap", At: "spec.volumes.*.configMap spec.volumes.*.projected.sources.*.configMap"},
		{Kind: "PersistentVolumeClaim", At: "spec.volumes.*.persistentVolumeClaim.claimName"},
		{Kind: "SecretProviderClass", At: "spec.volumes.*.csi.volumeAttributes.secretProviderClass"},
		{Kind: "ServiceAccount", At: "spec.serviceAccountName spec.serviceAccount"},
	}
}

// References lists the resources that a resource names.
func References(object Object) []Reference {
	references := appendReferences(nil, object, KindOf(Identify(object)).Needs)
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

// Products lists what comes to exist because of a resource, the resource itself first. A name may be a glob.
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
		products = appendReferences(products, object, slices.DeleteFunc(kind.Needs, func(need Need) bool { return need.Kind != "Secret" }))
	}
	for _, key := range []string{"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name"} {
		if name := Annotation(object, key); name != "" {
			products = append(products, Reference{Kind: "Secret", Name: name})
		}
	}
	return products
}

// Providers finds the resources that provide a name.
type Providers struct {
	byName map[[2]string][]Object
	globs  []globProvider
}

type globProvider struct {
	product Reference
	object  Object
}

// NewProviders indexes the products of resources.
func NewProviders(objects []Object) Providers {
	p := Providers{byName: map[[2]string][]Object{}}
	for _, object := range objects {
		for _, product := range Products(object) {
			if key := [2]string{product.Kind, product.Name}; strings.Contains(product.Name, "*") {
				p.globs = append(p.globs, globProvider{product, object})
			} else {
				p.byName[key] = append(p.byName[key], object)
			}
		}
	}
	return p
}

// Of returns the resources that are, or make, something of that kind and name.
func (p Providers) Of(kind, name string) []Object {
	found := slices.Clip(p.byName[[2]string{kind, name}])
	for _, glob := range p.globs {
		if matched, _ := path.Match(glob.product.Name, name); matched && glob.product.Kind == kind {
			found = append(found, glob.object)
		}
	}
	return found
}
