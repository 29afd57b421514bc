package cache

// The files named admission decide what may be cached. Each rule has a test with a
// value that collides. A token may stand for a value only if kustomize treats the two alike:
//
//   - admission_fields.go lists the fields that may have a token, and admission_values.go the values that fit it;
//   - admission_features.go and admission_schemas.go learn what a build compares, splits and copies;
//   - admission_flow.go follows each token through those copies, by the keys that admission_paths.go reads from their paths;
//   - admission_output.go checks where the tokens came out.

import "github.com/kustomize-preview/kustomize-preview/internal/external/reading"

// Reason says why the cache did not serve a render. It is a metric's label, so it never holds a value.
type Reason string

// Reasons why there was no build to use.
const (
	Off          Reason = "cache-off"
	FirstBuild   Reason = "first-build"
	FilesChanged Reason = "files-changed"
	OtherProject Reason = "other-project"
	TooLarge     Reason = "too-large"
	Failed       Reason = "failed"
)

// Reasons why a build depends on more than its files and values, and that may have changed.
const (
	Function      Reason = "function"
	Chart         Reason = "chart"
	RemoteContent Reason = "remote-content"
	Credentials   Reason = "credentials"
)

// Reasons why a value is built in, so that the build serves only requests with the same value.
const (
	// A placeholder stands in a field that admission_fields.go lacks, such as a name, or has a cast or a YAML tag.
	FieldNotCopied Reason = "field"
	// A value does not qualify for its field, or a variable is not set.
	ValueForm Reason = "value"
	// A replacement or a var copies the value to where it is compared, or the value fails a condition of that copy.
	Replacements Reason = "replacements"
	Vars         Reason = "vars"
	// The schema makes the token's field a merge key.
	OpenAPI Reason = "openapi"
	// A field spec makes the token's field a reference or an image, or gives it a prefix. The same for LabelFields.
	Configurations Reason = "configurations"
	// A file under crds has one of kustomize's own extensions, such as x-kubernetes-object-ref-kind.
	CRDs        Reason = "crds"
	LabelFields Reason = "label-fields"
	// An image's name is a pattern that could match into the tag.
	ImagePattern Reason = "image-pattern"
	// One of kustomize's own plugins has such a field spec. ValueAddTransformer, HashTransformer and IAMPolicyGenerator allow no token.
	BuiltinPlugin Reason = "builtin-plugin"
	// A patch selects by a label or annotation that has a token, or by a pattern that could match the new namespace.
	PatchSelector Reason = "patch-selector"
	// A patch copies or moves a token to where it is compared, or changes a resource's kind or apiVersion.
	PatchOperation Reason = "patch-operation"
	// A merge patch puts a number where a token may be. It would inherit the quotes that the value needs.
	PatchQuotes Reason = "patch-quotes"
	// Only kustomize can parse a file, so we cannot see what it does.
	UnparsedFile Reason = "unparsed-file"
	// A Template reads a variable that differs, or gets a resource that has a token.
	Template Reason = "template"
	// A CRD in the build makes a token's field something other than a string.
	FieldType Reason = "field-type"
	// A token came out where it cannot be swapped: in a name, in base64 outside a Secret's data, in the hash of a resource
	// that is not in the output, or in a plugin's configuration. With hosts, also in a copied host or a Traefik rule.
	HiddenToken Reason = "hidden-token"
	// The build failed with tokens and worked with real values, as under a JSON patch's test of a token.
	FailsWithTokens Reason = "fails-with-tokens"
)

// The server holds the list of what each running build has read. This is enough for about 30,000 files.
const mostInputBytes = 8 << 20

// Origin decides what a render may fetch. A build with remote content serves only the same one, so that no lookup sends
// a request that another project's build has recorded.
type Origin struct {
	// Project is "" before Argo CD 3.0.
	Repository, Project string
	HasCredentials      bool
}

// changeOf returns the reason for a miss when something outside the repository differs, or cannot be asked about.
func changeOf(kind reading.Kind) Reason {
	switch {
	case kind == reading.Commit:
		return Credentials
	case kind.IsRemote():
		return RemoteContent
	}
	return Chart
}

// RanProgram is told of each function and plugin.
func (f *InFlightBuild) RanProgram() { f.Abandon(Function) }
