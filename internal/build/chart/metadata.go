package chart

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	helm "helm.sh/helm/v4/pkg/chart/v2"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

const metadataFile = "Chart.yaml"

// metadata is what we need of Chart.yaml, requirements.yaml or a lock file.
type metadata struct {
	APIVersion   string            `json:"apiVersion"`
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	Dependencies []helm.Dependency `json:"dependencies"`
	Digest       string            `json:"digest"`
}

// loaded is a chart's files, and its directory for messages.
type loaded struct {
	dir   string
	files []file
}

// read parses one of the chart's files on top of what into holds.
func (c loaded) read(name string, into *metadata) (found bool, err error) {
	at := slices.IndexFunc(c.files, func(f file) bool { return f.name == name })
	if at < 0 {
		return false, nil
	}
	if err := yaml.Unmarshal(textfile.Clean(c.files[at].data), into); err != nil {
		return true, fmt.Errorf("%s: %w; correct it", path.Join(c.dir, name), orOddSpace(err, map[string]string{"it": string(c.files[at].data)}))
	}
	return true, nil
}

func (c loaded) metadata() (metadata, error) {
	var own metadata
	found, err := c.read(metadataFile, &own)
	if err != nil {
		return own, err
	}
	if !found {
		return own, fmt.Errorf("there is no %s in %q; give the chart's directory", metadataFile, c.dir)
	}
	_, err = c.read("requirements.yaml", &own)
	return own, err
}

// locked returns the dependencies as the lock file has them, or as they are listed if there is none.
func (c loaded) locked(own metadata) ([]helm.Dependency, error) {
	for _, name := range []string{"requirements.lock", "Chart.lock"} {
		var lock metadata
		found, err := c.read(name, &lock)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		// Helm 2 wrote another digest, which later versions accept for a chart of that age.
		if own.APIVersion == "v2" && lock.Digest != digest(own.Dependencies, lock.Dependencies) {
			return nil, fmt.Errorf("%s is out of step with the dependencies in %s; run helm dependency update, and commit it", path.Join(c.dir, name), metadataFile)
		}
		return lock.Dependencies, nil
	}
	return own.Dependencies, nil
}

func digest(listed, locked []helm.Dependency) string {
	text, _ := json.Marshal([][]helm.Dependency{listed, locked}) // What came from JSON always encodes.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
