package fill

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// lowered matches as kustomize does, which takes a field's name in any letter case.
func lowered(path manifest.Path) manifest.Path {
	lower := make(manifest.Path, len(path))
	for i, key := range path {
		lower[i] = strings.ToLower(key)
	}
	return lower
}

// kustomization fills a kustomization file. Root is true for the application's own.
func (w *walker) kustomization(root bool) error {
	w.keysSteer = true
	if field(w.doc.root, "replacements") != nil || field(w.doc.root, "vars") != nil {
		w.StopTokens()
	}
	return w.walk(w.doc.root, nil, nil, func(exact manifest.Path, parents []*yaml.Node) site {
		at := site{typ: w.schemas.Kustomization.At(exact)}
		switch path := lowered(exact); {
		case path.Is("patches.*.patch patchesjson6902.*.patch"):
			at.Steers, at.nested, at.trimmed = true, w.patchFor(parents[2]), path[0] == "patches"
		case path.Is("patchesstrategicmerge.*"):
			at.Steers, at.nested = true, w.patchFor(nil)
		case path.Is("generators.* transformers.* validators.*"):
			at.Steers, at.nested = true, func(inner *walker) error { return inner.resource(inner.doc.root, true) }
		case path.Is("configmapgenerator.*.literals.* secretgenerator.*.literals.*"):
			at.literal, at.Class, at.Secret = true, cache.Text, path[0] == "secretgenerator"
			at.spare = sparesOutput(field(parents[2], "options")) || sparesOutput(field(parents[0], "generatorOptions"))
		case path.Is("commonlabels.* labels.*.pairs.*"):
			at.Class = cache.Text
		case path.Is("commonannotations.*"):
			at.Class = ClassOfAnnotation(exact[1])
		case path.Is("images.*.newtag"):
			at.Class = cache.Tag
		case path.Is("namespace") && root:
			at.Class = cache.Namespace
		case path.Is("namespace nameprefix namesuffix images.*.newname images.*.digest **.options.*.* generatoroptions.*.*"):
		default:
			at.Steers = true
		}
		return at
	})
}

func sparesOutput(options *yaml.Node) bool {
	return fieldText(options, "annotations", SpareAnnotation) == spareValue
}

// patchFor returns the filler for the patch of an entry, which may have a target.
func (w *walker) patchFor(entry *yaml.Node) filler {
	part := func(name string) string {
		// A fault here is reported when the walk reaches the target itself.
		value, _ := w.scope.Expand(fieldText(entry, "target", name))
		return value.Text
	}
	target := NewTarget(part("group"), part("version"), part("kind"))
	return func(inner *walker) error { return inner.patch(target) }
}

// builtinRules are for the configuration of one of kustomize's own generators and transformers.
func (w *walker) builtinRules(kind string) rules {
	return func(exact manifest.Path, parents []*yaml.Node) site {
		at := site{Role: Role{Steers: true}, typ: schema.String}
		switch path := lowered(exact); {
		case path.Is("patch jsonop patches paths.*"):
			at.nested, at.trimmed = w.patchFor(parents[0]), kind == "PatchTransformer"
		case path.Is("literals.*"):
			at = site{Role: Role{Secret: kind == "SecretGenerator"}, literal: true, spare: sparesOutput(field(parents[0], "options"))}
		case len(path) > 0 && path[0] == "valuesinline":
			at.typ = schema.Unknown
		case path.Is("replica.count **.options.index"):
			at.typ = schema.Integer
		case path.Is("**.create options.* unsetonly includecrds skiphooks skiptests debug devel"):
			at.typ = schema.Boolean
		}
		return at
	}
}
