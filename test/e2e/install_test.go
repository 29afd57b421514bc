package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const installNamespace = "restricted"

// install returns Argo CD's stock install with deploy/ and those optional components.
func install(t *testing.T, version stack.Version, components ...string) string {
	return installWith(t, version, "", "namespace: "+installNamespace, components)
}

// installWith adds a line to the base that holds Argo CD, and one to the overlay that adds the components.
func installWith(t *testing.T, version stack.Version, inBase, inOverlay string, components []string) string {
	dir := stack.TempDir(t)
	stack.Must(t, os.CopyFS(dir+"/deploy", os.DirFS(filepath.Join(stack.Root(), "deploy"))))
	stock, err := os.ReadFile(filepath.Join(version.Manifests(t), "install.yaml"))
	stack.Must(t, err)
	overlay := inOverlay + "\nresources: [base]\ncomponents:\n- deploy\n"
	for _, component := range components {
		overlay += "- deploy/components/" + component + "\n"
	}
	stack.WriteFiles(t, dir, map[string]string{
		"base/install.yaml":       string(stock),
		"base/kustomization.yaml": inBase + "\nresources: [install.yaml]",
		"kustomization.yaml":      overlay,
	})
	return stack.Run(t, dir, "kustomize", "build")
}

func allComponents(t *testing.T) (names []string) {
	entries, err := os.ReadDir(filepath.Join(stack.Root(), "deploy/components"))
	stack.Must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func decode[T any](t *testing.T, object map[string]any) (typed T) {
	t.Helper()
	stack.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object, &typed))
	return typed
}

func sidecarOf(t *testing.T, spec core.PodSpec) core.Container {
	t.Helper()
	at := slices.IndexFunc(spec.Containers, func(c core.Container) bool { return c.Name == stack.PluginName })
	if at < 0 {
		t.Fatal("the pod has no sidecar")
	}
	return spec.Containers[at]
}

func variable(c core.Container, name string) string {
	for _, entry := range c.Env {
		if entry.Name == name {
			return entry.Value
		}
	}
	return ""
}

// volumeAt returns the volume that a container has at a path, or an empty one.
func volumeAt(spec core.PodSpec, c core.Container, path string) core.Volume {
	for _, mount := range c.VolumeMounts {
		at := slices.IndexFunc(spec.Volumes, func(volume core.Volume) bool { return volume.Name == mount.Name })
		if mount.MountPath == path && at >= 0 {
			return spec.Volumes[at]
		}
	}
	return core.Volume{}
}

func find(t *testing.T, text, kind, name string) map[string]any {
	t.Helper()
	for _, object := range stack.Split(t, text) {
		if object.GetKind() == kind && object.GetName() == name {
			return object.Object
		}
	}
	t.Fatalf("there is no %s %s", kind, name)
	return nil
}

func podSpec(t *testing.T, install string) map[string]any {
	spec, _, err := unstructured.NestedMap(find(t, install, "Deployment", "argocd-repo-server"), "spec", "template", "spec")
	stack.Must(t, err)
	return spec
}

func toJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	stack.Must(t, err)
	return string(text)
}

func TestRestrictedNamespaceAcceptsTheInstall(t *testing.T) {
	cluster := stack.StartCluster(t)
	cluster.Apply(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "restricted",
		"labels": {"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}}}`)
	// Only a Pod is refused outright; its Deployment gets a warning.
	applyPod := func(t *testing.T, name string, spec map[string]any) {
		cluster.Apply(t, toJSON(t, map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": name, "namespace": "restricted"}, "spec": spec}))
	}
	onEachRepoServer(t, func(t *testing.T, version stack.Version) {
		for name, components := range map[string][]string{"plain": nil, "all": allComponents(t)} {
			text := install(t, version, components...)
			cluster.Apply(t, text)
			applyPod(t, name+"-"+string(version), podSpec(t, text))
			wantAll(t, toJSON(t, podSpec(t, text)), `"name":"kustomize-preview"`, "ARGOCD_REPO_SERVER_PLUGIN_TAR_EXCLUSIONS", `"key":"reposerver.plugin.tar.exclusions"`)
			if version != stack.Oldest {
				wantAll(t, toJSON(t, podSpec(t, text)), `"key":"reposerver.plugin.use.manifest.generate.paths"`)
			}
			wantAll(t, toJSON(t, find(t, text, "ConfigMap", "argocd-cmd-params-cm")), `"reposerver.plugin.tar.exclusions":".git/*"`)
		}
	})
	if warnings := strings.Join(cluster.Warnings, "\n"); strings.Contains(warnings, "PodSecurity") {
		t.Errorf("the API server warns: %s", warnings)
	}
	cluster.Apply(t, strings.ReplaceAll(install(t, "v2"), "runAsNonRoot: true", "runAsNonRoot: false"))
	wantAll(t, strings.Join(cluster.Warnings, "\n"), "PodSecurity")
}

// The chart copies extraContainers and volumes into the repo-server's pod, and configs.params into argocd-cmd-params-cm.
func TestHelmValuesAddWhatTheComponentAdds(t *testing.T) {
	chart := stack.TempDir(t)
	stack.WriteFiles(t, chart, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: stand-in, version: 1.0.0}",
		"templates/added.yaml": `containers: {{ tpl (toYaml .Values.repoServer.extraContainers) . | nindent 2 }}
volumes: {{ toYaml .Values.repoServer.volumes | nindent 2 }}
data: {{ toYaml .Values.configs.params | nindent 2 }}
token: {{ toJson .Values.repoServer.automountServiceAccountToken }}`,
	})
	var added struct {
		Containers, Volumes []any
		Data                map[string]any
		Token               any
	}
	stack.Must(t, yaml.Unmarshal([]byte(stack.Run(t, chart, "helm", "template", ".", "-f", filepath.Join(stack.Root(), "deploy/helm-values.yaml"))), &added))
	text := install(t, "v3")
	if len(added.Containers) != 1 || len(added.Volumes) != 2 || added.Token != false || !reflect.DeepEqual(added.Data, find(t, text, "ConfigMap", "argocd-cmd-params-cm")["data"]) {
		t.Fatalf("the values add %v", added)
	}
	wantAll(t, toJSON(t, podSpec(t, text)), toJSON(t, added.Containers[0]), toJSON(t, added.Volumes[0]), toJSON(t, added.Volumes[1]))
}

// applyCRD applies a CRD from a module that hack/tools.sh has fetched.
func applyCRD(t *testing.T, cluster *stack.Cluster, tool, file string) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("TOOLS"), tool, "config/crd/bases", file))
	stack.Must(t, err)
	cluster.Apply(t, string(text))
}

// The operator copies sidecarContainers, volumes and env into the repo-server's pod, whose volumes have the stock names.
func TestOperatorsResourceAddsWhatTheComponentAdds(t *testing.T) {
	cluster := stack.StartCluster(t)
	applyCRD(t, cluster, "argocd-operator", "argoproj.io_argocds.yaml")
	resource := "apiVersion: argoproj.io/v1beta1\nkind: ArgoCD\nmetadata: {name: argocd, namespace: default}\n"
	cluster.Apply(t, resource+stack.ReadFile(t, "deploy/operator-patch.yaml"))
	stored, err := cluster.Get("ArgoCD.argoproj.io", "default", "argocd")
	stack.Must(t, err)
	repo, _, err := unstructured.NestedMap(stored.Object, "spec", "repo")
	stack.Must(t, err)
	var added struct{ SidecarContainers, Volumes, Env []any }
	stack.Must(t, json.Unmarshal([]byte(toJSON(t, repo)), &added))
	if len(added.SidecarContainers) != 1 || len(added.Volumes) != 2 {
		t.Fatalf("the patch adds %v", added)
	}
	wantAll(t, toJSON(t, podSpec(t, install(t, "v3"))), toJSON(t, added.SidecarContainers[0]), toJSON(t, added.Volumes[0]), toJSON(t, added.Volumes[1]))
	wantAll(t, toJSON(t, added.Env), `{"name":"ARGOCD_REPO_SERVER_PLUGIN_TAR_EXCLUSIONS","value":".git/*"}`)
}

func TestTiltEvaluatesTheTiltfile(t *testing.T) {
	home := stack.TempDir(t)
	result := stack.Run(t, stack.Root(), "env", "HOME="+home, "GOMODCACHE="+stack.Run(t, "", "go", "env", "GOMODCACHE"), "GOFLAGS=-modcacherw", "KUBECONFIG="+home+"/none",
		"DOCKER_HOST=unix://"+home+"/none", "TILT_DISABLE_ANALYTICS=1", "DO_NOT_TRACK=1", "tilt", "alpha", "tiltfile-result")
	var parsed struct{ Manifests []map[string]any }
	stack.Must(t, json.Unmarshal([]byte(result), &parsed))
	for _, manifest := range parsed.Manifests {
		if manifest["Name"] == "argocd-repo-server" {
			wantAll(t, toJSON(t, manifest), `"containerPath":"/home/argocd/bin"`, "kustomize-preview serve", `"ResourceDependencies":["binary"]`)
			return
		}
	}
	t.Error("Tilt has no resource argocd-repo-server")
}
