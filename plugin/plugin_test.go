package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/plugin"
)

func load(t *testing.T, text string) (plugin.Config, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "plugin.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return plugin.Load(dir)
}

func TestTheEmbeddedConfigClaimsNoApplication(t *testing.T) {
	config, err := plugin.Load("")
	if err != nil || config.SocketName() != "kustomize-preview.sock" || config.Spec.Discover.Enabled() {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestLoad(t *testing.T) {
	for _, c := range []struct {
		spec, socket, command string
		discovers             bool
	}{
		{"version: v2", "p-v2.sock", "", false},
		{"discover: {fileName: a}", "p.sock", "", true},
		{"discover: {find: {glob: a}}", "p.sock", "", true},
		{"discover: {find: {command: [sh, -c], args: [ls]}}", "p.sock", "sh -c ls", true},
	} {
		config, err := load(t, "{kind: ConfigManagementPlugin, metadata: {name: p}, spec: {"+c.spec+"}}")
		discover := config.Spec.Discover
		if err != nil || config.SocketName() != c.socket || discover.Enabled() != c.discovers || strings.Join(discover.Command(), " ") != c.command {
			t.Errorf("%s gave %+v, %v", c.spec, config, err)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"{":                                      "plugin.yaml: error converting YAML",
		"{kind: ConfigMap, metadata: {name: p}}": "needs kind: ConfigManagementPlugin",
		"{kind: ConfigManagementPlugin}":         "metadata.name",
		"{kind: ConfigManagementPlugin, metadata: {name: p}, spec: {version: ../v}}": "no / in them",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
	if _, err := plugin.Load(t.TempDir()); err == nil || !strings.Contains(err.Error(), "--config-dir-path") {
		t.Errorf("an empty directory gave %v", err)
	}
}
