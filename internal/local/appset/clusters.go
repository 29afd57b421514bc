package appset

import (
	"fmt"
	"maps"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
)

const (
	localName   = "in-cluster"
	localServer = "https://kubernetes.default.svc"
)

// cluster is what Argo CD keeps in a cluster's Secret.
type cluster struct {
	name, server, project string
	labels, annotations   map[string]string
}

func newCluster(name string) cluster {
	server := "https://" + settemplate.Normalize(name) + ".invalid"
	if name == localName {
		server = localServer
	}
	// Argo CD finds a cluster's Secret by this label, so each has it.
	labels := map[string]string{"argocd.argoproj.io/secret-type": "cluster"}
	return cluster{name: name, server: server, labels: labels, annotations: map[string]string{}}
}

func (run generation) clusterRows(g generator) ([]row, error) {
	wanted, err := readSelector(manifest.Map(g.spec, "selector"), g.path("selector"))
	if err != nil {
		return nil, err
	}
	if err := validateLabelValues(wanted); err != nil {
		return nil, fmt.Errorf("%s: %w", g.path("selector"), err)
	}
	candidates := run.clusters
	if len(candidates) == 0 {
		candidates = []cluster{run.inventor.invent(wanted)}
	}
	var rows []row
	var all []map[string]any
	for _, c := range candidates {
		if !manifest.Selects(wanted, c.labels) {
			continue
		}
		parameters := run.clusterParameters(c)
		if err := run.addValues(g, parameters); err != nil {
			return nil, err
		}
		all = append(all, parameters)
		rows = append(rows, row{parameters: parameters, key: []string{c.name}})
	}
	if g.spec["flatList"] == true {
		return []row{{parameters: map[string]any{"clusters": all}}}, nil
	}
	return rows, nil
}

func (run generation) clusterParameters(c cluster) map[string]any {
	parameters := map[string]any{"name": c.name, "nameNormalized": settemplate.Normalize(c.name), "server": c.server, "project": c.project}
	metadata := map[string]any{}
	run.put(metadata, "labels", maps.Clone(c.labels))
	if len(c.annotations) > 0 {
		run.put(metadata, "annotations", maps.Clone(c.annotations))
	}
	if run.style.goTemplate {
		parameters["metadata"] = metadata
		return parameters
	}
	for key, value := range metadata {
		parameters["metadata."+key] = value
	}
	return parameters
}
