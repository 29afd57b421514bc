// Package plugin holds plugin.yaml, and reads the parts of one that the server acts on.
package plugin

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

//go:embed plugin.yaml
var embedded string

// FileName is the name that Argo CD gives the file.
const FileName = "plugin.yaml"

// Config is a ConfigManagementPlugin.
type Config struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		Version         string
		ProvideGitCreds bool
		Discover        Discover
	}
}

// Discover says which applications the plugin claims. The first form that is set counts.
type Discover struct {
	FileName string
	Find     struct {
		Glob          string
		Command, Args []string
	}
}

// Command returns the discovery command with its arguments.
func (d Discover) Command() []string { return slices.Concat(d.Find.Command, d.Find.Args) }

// Enabled reports whether any form is set.
func (d Discover) Enabled() bool {
	return d.FileName != "" || d.Find.Glob != "" || len(d.Find.Command) > 0
}

// Load reads the plugin.yaml in dir, or the embedded one if dir is "".
func Load(dir string) (Config, error) {
	name := filepath.Join(dir, FileName)
	data := []byte(embedded)
	var config Config
	var err error
	if dir != "" {
		data, err = textfile.Read(name)
	}
	if err != nil {
		return config, fmt.Errorf("%w; --config-dir-path is the directory that holds %s", err, FileName)
	}
	if err := yaml.Unmarshal(data, &config); err != nil {
		return config, fmt.Errorf("%s: %w", name, err)
	}
	if config.Kind != "ConfigManagementPlugin" || config.Metadata.Name == "" || strings.Contains(config.SocketName(), "/") {
		return config, fmt.Errorf("%s needs kind: ConfigManagementPlugin, and a metadata.name and spec.version with no / in them", name)
	}
	return config, nil
}

// SocketName returns the file name by which Argo CD knows the plugin.
func (c Config) SocketName() string {
	if c.Spec.Version != "" {
		return c.Metadata.Name + "-" + c.Spec.Version + ".sock"
	}
	return c.Metadata.Name + ".sock"
}
