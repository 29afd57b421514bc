package manifest_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func TestAYAMLParserReadsEncodedTextBack(t *testing.T) {
	const text = "é<&>\x7f\u0085\u00a0\u2028\ufeff\ufffe\uffff🚀\n\x00"
	encoded, err := manifest.Encode(text)
	var got string
	if err != nil || yaml.Unmarshal([]byte(encoded), &got) != nil || got != text {
		t.Errorf("%s gave %q, %v", encoded, got, err)
	}
}

func TestNumbersKeepTheirSpelling(t *testing.T) {
	const text = `{"a":[1.0,1e3,12345678901234567890]}`
	object, err := manifest.Decode(text)
	if got, _ := manifest.Encode(object); err != nil || got != text {
		t.Errorf("got %s, %v", got, err)
	}
}
