package preview

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

// accountsGroup, with a namespace after it, is the group of all its ServiceAccounts.
const accountsGroup = "system:serviceaccounts:"

// mover points what names production's copy of a resource at the preview's.
type mover struct {
	*draft
	provided map[product]bool
	// namespaces and endings find the texts that are worth a look.
	namespaces, endings *search.Words
}

// product is something that the render has, and production's namespace for it.
// Kind is "" for a reference that does not tell its kind, and namespace is "" where it is not known.
type product struct{ kind, name, namespace string }

// addressEndings returns what each address of a Service of production's has in it.
func (d *draft) addressEndings() []string {
	endings := make([]string, len(d.DetachFrom))
	for i, namespace := range d.DetachFrom {
		endings[i] = "." + namespace
	}
	return endings
}

func (d *draft) moveAddresses() {
	m := mover{draft: d, provided: make(map[product]bool, 2*len(d.objects)), namespaces: search.NewAnyCase(d.DetachFrom)}
	m.endings = search.NewAnyCase(d.addressEndings())
	for object := range d.each() {
		old := d.oldNamespace(object)
		if old != "" && !d.isProduction(old) {
			continue
		}
		m.provided[product{"", manifest.Identify(object).Name, old}] = true
		for _, made := range manifest.Products(object) {
			if made.Kind != "" {
				m.provided[product{made.Kind, made.Name, old}] = true
			}
		}
	}
	for object := range d.each() {
		d.applyTo(object, detachFrom, func(object manifest.Object) Change {
			moved := m.moveValues(object)
			for key, value := range object {
				if key != "metadata" && key != "data" && key != "stringData" {
					moved = m.moveReferences(&referenceKey{text: key}, value) || moved
				}
			}
			return when(moved, MovedAddresses)
		})
	}
}

// has reports whether the render has what production has under that name in that namespace. Kind may be "" for any.
func (m mover) has(kind, name, namespace string) bool {
	if !m.isProduction(namespace) {
		return false
	}
	provides := func(name string) bool {
		return m.provided[product{kind, name, namespace}] || m.provided[product{kind, name, ""}]
	}
	if kind == "" {
		return provides(name)
	}
	for listed := range manifest.ProductNames(name) {
		if provides(listed) {
			return true
		}
	}
	// Every namespace has this ServiceAccount.
	return kind == "ServiceAccount" && name == "default"
}

func (m mover) moveValues(object manifest.Object) (moved bool) {
	targets := manifest.KindFor(object).Targets
	manifest.RewriteContentAt(object, func(spot *manifest.Spot, text string) string {
		if !m.namespaces.AnyIn(text) || m.ended() || spot.Path.Is("metadata.name metadata.namespace") || !manifest.MayHoldAddress(spot.Path) {
			return text
		}
		changed := m.moveServices(spot, spot.Path.Is(targets), m.moveNamespaceName(spot, text))
		moved = moved || changed != text
		return changed
	})
	return moved
}

func (m mover) moveServices(spot *manifest.Spot, isTarget bool, text string) string {
	if !m.endings.AnyIn(text) {
		return text
	}
	name, known := "", false
	field := func() string {
		if !known {
			name, known = address.FieldName(spot.Above(2)), true
		}
		return name
	}
	return hostname.ReplaceEach(m.ctx, text, func(found hostname.Match) string {
		service := address.SplitService(found.Name)
		isOurs := service.Name == "*" && m.isProduction(service.Namespace) || m.has("Service", service.Name, service.Namespace)
		if !isOurs || !service.HasUsualDomain() || !isTarget && !service.IsAddress(found, field) {
			return found.Name
		}
		service.Namespace = m.Namespace
		return service.String()
	})
}

// moveNamespaceName is for the fields that select production's namespace, or name something in it as NAMESPACE/NAME.
func (m mover) moveNamespaceName(spot *manifest.Spot, text string) string {
	path := spot.Path
	expression, _ := spot.Above(2)
	switch {
	case path.Is("**.namespaceSelector.matchNames.* **.source.namespaces.* spec.exportTo.*"),
		path.Is("**.namespaceSelector.matchLabels.*") && path.Last() == namespaceNameLabel,
		path.Is("**.namespaceSelector.matchExpressions.*.values.*") && manifest.Text(expression, "key") == namespaceNameLabel,
		path.Is("**.matchLabels.*") && strings.HasSuffix(path.Last(), "io.kubernetes.pod.namespace"):
		if m.isProduction(text) {
			return m.Namespace
		}
	case path.Is("metadata.annotations.*") && path.Last() == "networking.istio.io/exportTo":
		namespaces := manifest.Items(text)
		for i, namespace := range namespaces {
			if m.isProduction(namespace) {
				namespaces[i] = m.Namespace
			}
		}
		return strings.Join(namespaces, ",")
	case path.Is("subjects.*.name") && strings.HasPrefix(text, accountsGroup) && m.isProduction(text[len(accountsGroup):]):
		return accountsGroup + m.Namespace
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
		item = strings.TrimSpace(item)
		// A namespace may have a - too. Where two fit, the one that is listed later wins.
		best := 0
		for at := range min(len(item), longestLabel+1) {
			namespace, name := item[:at], item[at+1:]
			if item[at] == '-' && m.production[namespace] > best && m.has("Middleware", strings.TrimSuffix(name, provider), namespace) {
				best = m.production[namespace]
				items[i] = m.Namespace + "-" + name
			}
		}
	}
	return strings.Join(items, ",")
}

// referenceKey is the key that references stand under. All the items of a list share it.
type referenceKey struct {
	text, kind string
	guessed    bool
}

func (k *referenceKey) guessKind() string {
	if !k.guessed {
		k.kind, k.guessed = kindByKey(k.text), true
	}
	return k.kind
}

// moveReferences moves each mapping with a name and a namespace that means something in the render. Key is value's.
func (m mover) moveReferences(key *referenceKey, value any) (moved bool) {
	for _, item := range manifest.List(value) {
		moved = m.moveReferences(key, item) || moved
	}
	mapping := manifest.Map(value)
	for childKey, child := range mapping {
		moved = m.moveReferences(&referenceKey{text: childKey}, child) || moved
	}
	namespace := manifest.Text(mapping, "namespace")
	if !m.isProduction(namespace) || m.ended() {
		return moved
	}
	kind := manifest.Text(mapping, "kind")
	if kind == "" {
		kind = key.guessKind()
	}
	// A template's metadata says where something is to be made.
	if key.text == "metadata" || m.has(kind, manifest.Text(mapping, "name"), namespace) {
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
