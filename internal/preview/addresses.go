package preview

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// mover points what names production's copy of a resource at the preview's.
type mover struct {
	*draft
	providers manifest.Providers
	// byName has every resource, for a reference that does not tell its kind.
	byName map[string][]manifest.Object
}

func (d *draft) moveAddresses() {
	m := mover{draft: d, providers: manifest.NewProviders(d.objects), byName: map[string][]manifest.Object{}}
	for _, object := range d.objects {
		name := manifest.Identify(object).Name
		m.byName[name] = append(m.byName[name], object)
	}
	for _, object := range d.objects {
		d.applyTo(object, detachFrom, func(object manifest.Object) Change {
			moved := m.moveValues(object)
			for key, value := range object {
				if key != "metadata" && key != "data" && key != "stringData" {
					moved = m.moveReferences(key, value) || moved
				}
			}
			return when(moved, MovedAddresses)
		})
	}
}

// has reports whether the render has what production has under that name in that namespace. Kind may be "" for any.
func (m mover) has(kind, name, namespace string) bool {
	if !slices.Contains(m.DetachFrom, namespace) {
		return false
	}
	candidates := m.byName[name]
	if kind != "" {
		candidates = m.providers.Of(kind, name)
	}
	// Every namespace has this ServiceAccount.
	return kind == "ServiceAccount" && name == "default" || slices.ContainsFunc(candidates, func(object manifest.Object) bool {
		old := m.oldNamespace(object)
		return old == "" || old == namespace
	})
}

func (m mover) moveValues(object manifest.Object) (moved bool) {
	manifest.RewriteContent(object, func(path manifest.Path, text string) string {
		mentions := func(namespace string) bool { return containsFolded(text, namespace) }
		if !slices.ContainsFunc(m.DetachFrom, mentions) || !manifest.MayHoldAddress(path) || path.Is("metadata.name metadata.namespace") {
			return text
		}
		changed := m.moveServices(m.moveNamespaceName(object, path, text), func() string { return address.FieldName(object, path) })
		moved = moved || changed != text
		return changed
	})
	return moved
}

func containsFolded(text, lower string) bool {
	return strings.Contains(text, lower) || strings.Contains(strings.ToLower(text), lower)
}

func (m mover) moveServices(text string, field func() string) string {
	return hostname.ReplaceEach(text, func(found hostname.Match) string {
		service, isAddress := address.ParseService(found, m.DetachFrom, field)
		if !isAddress || !service.HasUsualDomain() || service.Name != "*" && !m.has("Service", service.Name, service.Namespace) {
			return found.Name
		}
		service.Namespace = m.Namespace
		return service.String()
	})
}

// moveNamespaceName is for the fields that select production's namespace, or name something in it as NAMESPACE/NAME.
func (m mover) moveNamespaceName(object manifest.Object, path manifest.Path, text string) string {
	const nameLabel = "kubernetes.io/metadata.name"
	switch {
	case path.Is("**.namespaceSelector.matchNames.* **.source.namespaces.*"),
		path.Is("**.namespaceSelector.matchLabels.*") && path.Last() == nameLabel,
		path.Is("**.namespaceSelector.matchExpressions.*.values.*") && manifest.Text(manifest.At(object, path[:len(path)-2]), "key") == nameLabel,
		path.Is("**.matchLabels.*") && strings.HasSuffix(path.Last(), "io.kubernetes.pod.namespace"):
		if slices.Contains(m.DetachFrom, text) {
			return m.Namespace
		}
	case path.Is("**.source.principals.*"):
		// Istio writes cluster.local/ns/NAMESPACE/sa/NAME.
		if parts := strings.Split(text, "/"); len(parts) == 5 && m.has("ServiceAccount", parts[4], parts[2]) {
			parts[2] = m.Namespace
			return strings.Join(parts, "/")
		}
	case path.Is("metadata.annotations.*") && strings.HasSuffix(path.Last(), "router.middlewares"):
		return m.moveMiddlewares(text)
	case path.Is("**.gateways.*"):
		return m.moveQualified("Gateway", text)
	case path.Is("**.tls.secretName"), path.Is("metadata.annotations.*") && strings.HasSuffix(path.Last(), "-secret"):
		return m.moveQualified("Secret", text)
	}
	return text
}

func (m mover) moveQualified(kind, text string) string {
	if namespace, name, _ := strings.Cut(text, "/"); m.has(kind, name, namespace) {
		return m.Namespace + "/" + name
	}
	return text
}

// moveMiddlewares rewrites Traefik's list of NAMESPACE-NAME@kubernetescrd.
func (m mover) moveMiddlewares(text string) string {
	const provider = "@kubernetescrd"
	items := strings.Split(text, ",")
	for i, item := range items {
		for _, namespace := range m.DetachFrom {
			name, inNamespace := strings.CutPrefix(strings.TrimSpace(item), namespace+"-")
			if inNamespace && m.has("Middleware", strings.TrimSuffix(name, provider), namespace) {
				items[i] = m.Namespace + "-" + name
			}
		}
	}
	return strings.Join(items, ",")
}

// moveReferences moves each mapping with a name and a namespace that means something in the render. Key is value's.
func (m mover) moveReferences(key string, value any) (moved bool) {
	for _, item := range manifest.List(value) {
		moved = m.moveReferences(key, item) || moved
	}
	mapping := manifest.Map(value)
	for childKey, child := range mapping {
		moved = m.moveReferences(childKey, child) || moved
	}
	namespace := manifest.Text(mapping, "namespace")
	if namespace == "" {
		return moved
	}
	kind := manifest.Text(mapping, "kind")
	if kind == "" {
		kind = kindByKey(key)
	}
	// A template's metadata says where something is to be made.
	makes := key == "metadata" && slices.Contains(m.DetachFrom, namespace)
	if makes || m.has(kind, manifest.Text(mapping, "name"), namespace) {
		mapping["namespace"] = m.Namespace
		return true
	}
	return moved
}

// kindByKey returns the kind that a reference under such a key means, or "" for any.
func kindByKey(key string) string {
	key = strings.ToLower(key)
	for _, guess := range [][2]string{
		{"parentref", "Gateway"}, {"serviceaccount", "ServiceAccount"}, {"backend", "Service"}, {"service", "Service"},
		{"certificateref", "Secret"}, {"secretstore", "SecretStore"}, {"secret", "Secret"}, {"configmap", "ConfigMap"}, {"middleware", "Middleware"},
	} {
		if strings.Contains(key, guess[0]) {
			return guess[1]
		}
	}
	return ""
}
