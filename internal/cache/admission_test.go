package cache

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

func TestEveryMergeKeyOfKustomizeIsKnown(t *testing.T) {
	checked := 0
	for name, definition := range openapi.Schema().Definitions {
		for field, property := range definition.Properties {
			strategy, keys := (&openapi.ResourceSchema{Schema: &property}).PatchStrategyAndKeyList()
			if !strings.Contains(strategy, "merge") {
				continue
			}
			if len(keys) == 0 {
				keys = []string{field}
			}
			for _, key := range keys {
				checked++
				if !isAlwaysRead(key) {
					t.Errorf("%s.%s is merged by %s", name, field, key)
				}
			}
		}
	}
	if checked < 40 {
		t.Errorf("only %d keys were checked", checked)
	}
}

// Kustomize keeps its field specs in an internal package, so this reads their source.
func TestEveryReferenceOfKustomizeIsKnown(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kustomize/api").Output()
	if err != nil {
		t.Fatal(err)
	}
	for file, isKnown := range map[string]func(string) bool{
		"namereference.go": isAlwaysRead,
		"namespace.go":     func(key string) bool { return key == "name" || key == "namespace" },
		"images.go":        (&trail{flow: newFlow()}).isImage,
	} {
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "internal/konfig/builtinpluginconsts", file))
		paths := regexp.MustCompile(`path: (\S+)`).FindAllSubmatch(text, -1)
		if len(paths) == 0 {
			t.Fatalf("%s has no paths: %v", file, err)
		}
		for _, path := range paths {
			if !isKnown(fieldSpecSpot(string(path[1])).key) {
				t.Errorf("%s has %s", file, path[1])
			}
		}
	}
}

func TestTheHostsOfEveryRouteMayHaveTokens(t *testing.T) {
	text, err := os.ReadFile("../manifest/kinds.yaml")
	var table map[string]map[string]manifest.Kind
	if err := errors.Join(err, yaml.Unmarshal(text, &table)); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, entries := range table {
		for names, kind := range entries {
			for pattern := range strings.FieldsSeq(fmt.Sprintln(kind.Hosts, kind.TLSHosts, kind.HostRules, kind.OtherHosts, kind.Domains, kind.DNSNames)) {
				for name := range strings.FieldsSeq(names) {
					checked++
					class := classInResource(fill.Field{Kind: name, Path: strings.Split(pattern, "."), Type: schema.Unknown})
					// A DomainMapping's host is its name, by which kustomize knows it.
					if (class == BuiltIn) != (pattern == "metadata.name") {
						t.Errorf("%s has the class %d at %s", name, class, pattern)
					}
				}
			}
		}
	}
	if checked < 20 {
		t.Errorf("only %d fields were checked", checked)
	}
}

func TestOverlaps(t *testing.T) {
	for _, c := range []struct {
		text, delimiter string
		want            bool
	}{
		{"a.b", ".", true}, {"a-", "--", true}, {"/a", "//", true}, {"AM", "NAME", true}, {"a-b", "--", false}, {"pr-1", "NAMESPACE", false},
	} {
		if got := overlaps(c.text, c.delimiter); got != c.want {
			t.Errorf("%q with %q gave %v", c.text, c.delimiter, got)
		}
	}
}

func TestMayBePartOfNumber(t *testing.T) {
	for text, want := range map[string]bool{
		"42": true, "e3": true, "x1f": true, "rue": true, "NULL": true, "01T10:00:00Z": true, "abcdef0": true,
		"1234567890e1234567890": true, "0000000000000000000000000000abc": true,
		"pr-1": false, "main": false, "1234567890abcdef1234567890abcdef12345678": false,
	} {
		if got := mayBePartOfNumber(text); got != want {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
