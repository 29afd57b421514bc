package fill

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// The names that users write.
const (
	SpareAnnotation    = "kustomize-preview/substitute"
	FunctionAnnotation = "config.kubernetes.io/function"
	APIVersion         = "kustomize-preview/v1"
	TemplateKind       = "Template"
)

const spareValue = "disabled"

// resource fills a resource, a list of them, or the configuration of a generator or transformer.
func (w *walker) resource(root *yaml.Node, steers bool) error {
	apiVersion, kind := fieldText(root, "apiVersion"), fieldText(root, "kind")
	if items := field(root, "items"); strings.HasSuffix(kind, "List") && items != nil && items.Kind == yaml.SequenceNode {
		for _, item := range items.Content {
			if err := w.resource(item, steers); err != nil {
				return err
			}
		}
		return nil
	}
	spare, err := w.isSpared(root)
	if err != nil {
		return err
	}
	if apiVersion == "builtin" && !spare {
		return w.walk(root, nil, nil, w.builtinRules(kind))
	}
	fields := w.schemas.Kind(cmp.Or(apiVersion, "v1"), kind)
	isTemplate := apiVersion == APIVersion && kind == TemplateKind
	return w.walk(root, nil, nil, func(path manifest.Path, _ []*yaml.Node) site {
		at := leaf(fields, kind, path)
		at.Steers = steers
		at.spare = spare || isTemplate && path.Is("template")
		if path.Is("metadata.annotations.*") && (path[2] == FunctionAnnotation || path[2] == "config.k8s.io/function") {
			at.nested = func(inner *walker) error { return inner.settings(schema.String) }
		}
		return at
	})
}

func (w *walker) isSpared(root *yaml.Node) (bool, error) {
	switch value := field(root, "metadata", "annotations", SpareAnnotation); {
	case value == nil || value.Value == "enabled":
		return false, nil
	case value.Value == spareValue:
		return true, nil
	default:
		return false, &placeError{w.doc.place(value.Line), "the annotation " + SpareAnnotation + " takes disabled or enabled"}
	}
}

// leaf returns the site of a resource's field.
func leaf(fields *schema.Node, kind string, path manifest.Path) site {
	at := site{typ: fields.At(path), target: path}
	holdsData := len(path) > 0 && (path[0] == "data" || path[0] == "stringData" || path[0] == "binaryData")
	at.Secret = holdsData && (kind == "Secret" || kind == "")
	if kind == "" && holdsData && len(path) == 2 {
		// A generated name is a hash of these, so their type cannot wait until the kind is known.
		at.typ = schema.String
	}
	at.Class = classOf(kind, path, at.typ)
	return at
}

// classOf lists the fields that kustomize carries without looking into them.
func classOf(kind string, path manifest.Path, typ schema.Type) cache.Class {
	switch {
	case path.Is("**.metadata.annotations.*"):
		return ClassOfAnnotation(path[len(path)-1])
	case path.Is("**.metadata.labels.* **.matchLabels.* **.env.*.value"),
		kind == "Service" && typ == schema.String && path.Is("spec.selector.*"),
		kind == "ConfigMap" && typ == schema.String && path.Is("data.*"),
		kind == "Secret" && typ == schema.String && path.Is("stringData.*"):
		return cache.Text
	case !path.Is("**.args.* **.command.* spec.rules.*.host spec.tls.*.hosts.* spec.hostnames.* spec.dnsNames.*"):
		return cache.Pinned
	case typ == schema.String:
		return cache.Text
	default:
		return cache.Word
	}
}

// ClassOfAnnotation pins those that direct kustomize or us, and those that kustomize treats as references.
func ClassOfAnnotation(key string) cache.Class {
	domain, name, _ := strings.Cut(key, "/")
	if strings.HasSuffix(domain, "config.kubernetes.io") || strings.HasSuffix(domain, "config.k8s.io") ||
		domain == "kustomize-preview" || strings.HasSuffix(name, "-secret") || strings.HasSuffix(name, "-configmap") {
		return cache.Pinned
	}
	return cache.Text
}

// settings fills YAML that directs the build and is no resource.
func (w *walker) settings(typ schema.Type) error {
	w.keysSteer = true
	return w.walk(w.doc.root, nil, nil, func(manifest.Path, []*yaml.Node) site { return site{Role: Role{Steers: true}, typ: typ} })
}

// Target is what a patch is aimed at, as far as its kustomization says.
type Target struct{ APIVersion, Kind string }

// NewTarget reads a patch's target. Its kind may be a pattern, which tells nothing.
func NewTarget(group, version, kind string) Target {
	if !cache.IsWord(kind) || strings.ContainsAny(kind, ".*") {
		return Target{}
	}
	if group == "" {
		return Target{Kind: kind}
	}
	return Target{group + "/" + version, kind}
}

// patch fills a strategic merge patch or a JSON patch.
func (w *walker) patch(target Target) error {
	w.keysSteer = true
	root := w.doc.root
	if root.Kind == yaml.SequenceNode {
		for _, operation := range root.Content {
			if err := w.operation(operation, target); err != nil {
				return err
			}
		}
		return nil
	}
	spare, err := w.isSpared(root)
	if err != nil {
		return err
	}
	if target.Kind == "" || target.Kind == fieldText(root, "kind") {
		target = Target{fieldText(root, "apiVersion"), fieldText(root, "kind")}
	}
	fields := w.schemas.Kind(target.APIVersion, target.Kind)
	return w.walk(root, nil, nil, func(path manifest.Path, parents []*yaml.Node) site {
		at := leaf(fields, target.Kind, path)
		at.spare = spare
		at.Steers = path.Is("apiVersion kind metadata.name metadata.namespace") || len(parents) > 0 && fieldText(parents[len(parents)-1], "$patch") == "delete"
		return at
	})
}

func (w *walker) operation(operation *yaml.Node, target Target) error {
	// The value's type depends on the path, which may have placeholders itself and may come after it.
	err := w.walk(operation, nil, nil, func(path manifest.Path, _ []*yaml.Node) site {
		return site{Role: Role{Steers: true}, typ: schema.String, spare: len(path) > 0 && path[0] == "value"}
	})
	verb, value := fieldText(operation, "op"), field(operation, "value")
	pointer := fieldText(operation, "path")
	if verb != "add" && verb != "replace" && verb != "remove" || pointer == "/kind" || pointer == "" {
		w.StopTokens()
	}
	if err != nil || value == nil {
		return err
	}
	var base manifest.Path
	for _, key := range strings.Split(pointer, "/")[1:] {
		base = append(base, strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
	}
	fields := w.schemas.Kind(target.APIVersion, target.Kind)
	return w.walk(value, base, nil, func(path manifest.Path, _ []*yaml.Node) site {
		at := leaf(fields, target.Kind, path)
		at.Steers = verb == "test"
		return at
	})
}

type placeError struct {
	place   Place
	problem string
}

func (e *placeError) Error() string { return e.place.String() + ": " + e.problem }
