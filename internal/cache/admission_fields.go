package cache

// Kustomize cannot tell a token from its value in these places:
//
//   - a generator's values and files, and the data of a ConfigMap or Secret. It only hashes and encodes them, which Fill does again;
//   - env values, args, command, and the hosts of routes and certificates, which are no merge key, name or reference;
//   - the values of labels, annotations and selectors, unless a selector names their key;
//   - newTag, which is appended after images are matched by name;
//   - the application's own namespace, which is set last, on everything alike.

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// Class says which values may take a token's place without kustomize having been able to tell the difference.
type Class byte

// The classes.
const (
	// BuiltIn is no token: the value itself went into the build.
	BuiltIn Class = iota
	// Text is a string that kustomize only carries.
	Text
	// Overwrite is Text that takes on the YAML style of the scalar that it replaces.
	Overwrite
	// Untyped is Text in a field where a number or a boolean would be typed as one.
	Untyped
	// Tag is an image tag.
	Tag
	// Namespace is the root kustomization's namespace.
	Namespace
)

// hostFields are those of the kinds in manifest.KindOf. A patch need not name its target's kind, so only the path counts.
const hostFields = `spec.rules.*.host spec.tls.*.hosts.* spec.hostnames.* spec.listeners.*.hostname spec.host spec.hostname spec.hosts.*
	spec.virtualhost.fqdn spec.routes.*.match spec.servers.*.hosts.* spec.http.*.match.hosts.*
	spec.service.hosts.* spec.kafka.listeners.*.configuration.bootstrap.host spec.kafka.listeners.*.configuration.brokers.*.host
	spec.dnsNames.* spec.commonName spec.domains.* spec.endpoints.*.dnsName`

// The keys whose values kustomize reads with no configuration. A test holds the last two against its source.
const (
	identityKeys  = "apiVersion kind name namespace"
	mergeKeys     = "containerPort devicePath finalizers ip key mountPath name podCIDRs port protocol topologyKey type uid whenUnsatisfiable"
	referenceKeys = `adminSecretName apiGroup claimName configMap ingressClassName name policyName priorityClassName resourceNames secretName secretRef
		service serviceAccountName serviceName storageClassName subjects userSecretName volumeName`
)

// classOf lists the fields that kustomize carries without looking into them.
func classOf(filling fill.Filling) Class {
	if filling.Value.Cast != placeholder.CastNone {
		return BuiltIn
	}
	switch field := filling.Field; field.In {
	case fill.InGenerator:
		return Text
	case fill.InKustomization, fill.InRootKustomization:
		return classInKustomization(field)
	case fill.InBuiltinPlugin:
		return classInBuiltinPlugin(field)
	case fill.InResource, fill.InJSONPatch:
		return classInResource(field)
	case fill.InMergePatch:
		if class := classInResource(field); class != Text {
			return class
		}
		return Overwrite
	default:
		return BuiltIn
	}
}

func classInKustomization(field fill.Field) Class {
	switch path := fill.Lowered(field.Path); {
	case path.Is("commonlabels.* labels.*.pairs.*"):
		return Overwrite
	case path.Is("commonannotations.*") && !isReadByKustomize(field.Path.Last()):
		return Overwrite
	case path.Is("images.*.newtag"):
		return Tag
	case path.Is("namespace") && field.In == fill.InRootKustomization:
		return Namespace
	}
	return BuiltIn
}

func classInBuiltinPlugin(field fill.Field) Class {
	switch path := fill.Lowered(field.Path); {
	case field.Kind == "LabelTransformer" && path.Is("labels.*"):
		return Overwrite
	case field.Kind == "AnnotationsTransformer" && path.Is("annotations.*") && !isReadByKustomize(field.Path.Last()):
		return Overwrite
	case field.Kind == "ImageTagTransformer" && path.Is("imagetag.newtag"):
		return Tag
	}
	return BuiltIn
}

func classInResource(field fill.Field) Class {
	path, isString := field.Path, field.Type == schema.String
	switch {
	case !isString && field.Type != schema.Unknown:
		return BuiltIn
	case path.Is("**.metadata.annotations.*") && isReadByKustomize(path.Last()):
		return BuiltIn
	case path.Is("**.metadata.annotations.* **.metadata.labels.* **.matchLabels.* **.env.*.value"),
		isString && field.Kind == "Service" && path.Is("spec.selector.*"),
		isString && field.Kind == "ConfigMap" && path.Is("data.*"),
		isString && field.Kind == "Secret" && path.Is("stringData.*"):
		return Text
	case !path.Is("**.args.* **.command.*") && !path.Is(hostFields):
		return BuiltIn
	case isString:
		return Text
	}
	return Untyped
}

// mayHaveToken is for a field of a patch, whose own kind need not be its target's.
func mayHaveToken(path manifest.Path) bool {
	return slices.ContainsFunc([]string{"Service", "ConfigMap", "Secret"}, func(kind string) bool {
		return classInResource(fill.Field{Kind: kind, Path: path, Type: schema.String}) != BuiltIn
	})
}

// isReadByKustomize is true for the annotations that direct kustomize or us, and those that kustomize treats as references.
func isReadByKustomize(annotation string) bool {
	domain, name, _ := strings.Cut(annotation, "/")
	return strings.HasSuffix(domain, "config.kubernetes.io") || strings.HasSuffix(domain, "config.k8s.io") ||
		domain == "kustomize-preview" || strings.HasSuffix(name, "-secret") || strings.HasSuffix(name, "-configmap")
}

// isAlwaysRead is true for a key whose value kustomize compares in some place, whatever the build is configured to do.
func isAlwaysRead(key string) bool {
	return isAmong(key, identityKeys) || isAmong(key, mergeKeys) || isAmong(key, referenceKeys) || isReadByKustomize(key) || strings.HasPrefix(key, "$")
}

func isAmong(key, keys string) bool { return slices.Contains(strings.Fields(keys), key) }
