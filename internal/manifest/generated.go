package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// HashLength is the length of the suffix that kustomize gives a generated name.
const HashLength = 10

// HashInput returns the text that kustomize hashes for a ConfigMap or Secret. A test holds it against kustomize's hasher.
func HashInput(object Object) string {
	// Kustomize means to hash the name too, but looks it up by a path that never matches.
	input := map[string]any{"kind": object["kind"], "name": "", "data": ""}
	if data := Map(object, "data"); data != nil {
		input["data"] = data
	} else if _, isNull := object["data"]; isNull {
		input["data"] = "null"
	}
	extra := "binaryData"
	if object["kind"] == "Secret" {
		input["type"], extra = Text(object, "type"), "stringData"
	}
	if data := Map(object, extra); data != nil {
		input[extra] = data
	}
	text, _ := json.Marshal(input) // Decoded JSON always encodes.
	return string(text)
}

// Hash returns the name suffix for what HashInput gave.
func Hash(input string) string {
	digest := sha256.Sum256([]byte(input))
	suffix := []byte(hex.EncodeToString(digest[:HashLength/2]))
	for i, c := range suffix {
		if at := strings.IndexByte("013ae", c); at >= 0 {
			suffix[i] = "ghkmt"[at]
		}
	}
	return string(suffix)
}

// IsGenerated reports whether a resource's name ends in the hash of its content.
func IsGenerated(object Object) bool {
	id := Identify(object)
	return (id.Kind == "ConfigMap" || id.Kind == "Secret") && strings.HasSuffix(id.Name, "-"+Hash(HashInput(object)))
}

// Unhashed returns a generated name without its hash.
func Unhashed(name string) string { return name[:len(name)-HashLength] }

// IsEncoded reports whether the field at path holds base64.
func IsEncoded(kind string, path Path) bool {
	return kind == "Secret" && path.Is("data.*") || kind == "ConfigMap" && path.Is("binaryData.*")
}

// DecodeData returns the content of a base64 field, or "" if it is not base64.
func DecodeData(text string) string {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(data)
}

// EncodeData encodes as kustomize's generators do, in lines of 70.
func EncodeData(content string) string {
	const width = 70
	text := base64.StdEncoding.EncodeToString([]byte(content))
	if len(text) < width {
		return text
	}
	var lines strings.Builder
	for ; text != ""; text = text[min(width, len(text)):] {
		lines.WriteString(text[:min(width, len(text))] + "\n")
	}
	return lines.String()
}

// Reorder restores kustomize's default order after names changed. Kinds keep their places.
func Reorder[T any](items []T, identify func(T) ID) {
	key := func(item T) string {
		id := identify(item)
		return cmp.Or(id.Namespace, "~X") + "|" + cmp.Or(id.Name, "~N")
	}
	for start := 0; start < len(items); {
		first, end := identify(items[start]), start+1
		for ; end < len(items); end++ {
			if next := identify(items[end]); next.Kind != first.Kind || next.APIVersion != first.APIVersion {
				break
			}
		}
		slices.SortStableFunc(items[start:end], func(a, b T) int { return strings.Compare(key(a), key(b)) })
		start = end
	}
}

// Duplicate returns an identity that two of the items share, if there is one.
func Duplicate[T any](items []T, identify func(T) ID) (ID, bool) {
	seen := make(map[ID]bool, len(items))
	for _, item := range items {
		id := identify(item)
		id.Namespace = cmp.Or(id.Namespace, "default")
		if seen[id] {
			return id, true
		}
		seen[id] = true
	}
	return ID{}, false
}

// Live returns the identity that a resource gets in a cluster, where versions do not count and the destination
// stands in for a missing namespace.
func Live(object Object, schemas *schema.Table, destination string) ID {
	id := Identify(object)
	id.Namespace = cmp.Or(id.Namespace, destination)
	if schemas.ClusterScoped(id.APIVersion, id.Kind) {
		id.Namespace = ""
	}
	id.APIVersion = id.Group() + "/"
	return id
}
