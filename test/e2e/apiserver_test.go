package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

// apiCases are texts to put in the place of SLOT in each of some resources.
type apiCases[Case any] struct {
	Resources      []string
	Takes, Refuses []Case
}

type apiRow[Case any] struct {
	resource string
	filling  Case
	refused  bool
}

func readAPIRows[Case any](t *testing.T, name string) []apiRow[Case] {
	var groups []apiCases[Case]
	stack.Must(t, yaml.UnmarshalStrict([]byte(stack.ReadFile(t, "test/e2e/testdata/apiserver/"+name)), &groups))
	var rows []apiRow[Case]
	for _, group := range groups {
		for _, resource := range group.Resources {
			for _, filling := range group.Takes {
				rows = append(rows, apiRow[Case]{resource, filling, false})
			}
			for _, filling := range group.Refuses {
				rows = append(rows, apiRow[Case]{resource, filling, true})
			}
		}
	}
	if len(rows) == 0 {
		t.Fatalf("%s has no cases", name)
	}
	return rows
}

// fillSlot also writes out abbreviations. <63> is that many letters, and NAME is a name of the row's own.
func fillSlot(resource, text string, row int) string {
	text = strings.ReplaceAll(resource, "SLOT", text)
	text = regexp.MustCompile(`<\d+>`).ReplaceAllStringFunc(text, func(mark string) string {
		length, _ := strconv.Atoi(strings.Trim(mark, "<>"))
		return strings.Repeat("a", length)
	})
	return strings.NewReplacer(
		"NAME", fmt.Sprintf("row-%d", row),
		"PODS", "selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}",
		"RUN", "restartPolicy: Never, containers: [{name: a, image: a}]",
		"CLAIM", "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}",
	).Replace(text)
}

// startCurrentCluster starts an API server that takes Services' names as 1.36 does by default.
func startCurrentCluster(t *testing.T) *stack.Cluster {
	server, err := exec.LookPath("kube-apiserver")
	stack.Must(t, err)
	dir := stack.TempDir(t)
	stack.WriteFiles(t, dir, map[string]string{"kube-apiserver": "#!/bin/sh\nexec '" + server + "' --feature-gates=RelaxedServiceNameValidation=true \"$@\"\n"})
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	cluster := stack.StartCluster(t)
	stack.Eventually(t, "the default namespace", func() error { _, err := cluster.Get("Namespace", "", "default"); return err })
	cluster.Apply(t, `# No controller makes the account that pods need.
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: grows}, provisioner: example.test/a, allowVolumeExpansion: true}`)
	return cluster
}

func clientForText(t *testing.T, cluster *stack.Cluster, text string) (dynamic.ResourceInterface, *unstructured.Unstructured) {
	object := stack.Split(t, "# One resource\n"+text)[0]
	client, err := cluster.Resource(object.GroupVersionKind().GroupKind().String(), "default")
	stack.Must(t, err)
	return client, object
}

// runForStatus runs the binary, and returns all that it printed and its exit status.
func runForStatus(t *testing.T, dir string, args ...string) (string, int) {
	cmd := exec.CommandContext(t.Context(), stack.Binary(), args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		stack.Must(t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func wantServersVerdict(t *testing.T, err error, refused bool, subject string) {
	t.Helper()
	if refused && !apierrors.IsInvalid(err) || !refused && err != nil {
		t.Errorf("want refused=%t for %s\nthe API server says: %v", refused, subject, err)
	}
}

func TestRenderRefusesTheNamesThatTheAPIServerRefuses(t *testing.T) {
	cluster := startCurrentCluster(t)
	dir := stack.TempDir(t)
	for i, row := range readAPIRows[string](t, "names.yaml") {
		text := fillSlot(row.resource, row.filling, i)
		client, object := clientForText(t, cluster, text)
		_, err := client.Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
		wantServersVerdict(t, err, row.refused, text)

		stack.WriteFiles(t, dir, map[string]string{"kustomization.yaml": "resources: [resource.yaml]", "resource.yaml": text})
		out, status := runForStatus(t, dir, "render", ".", "--env", "PR=42")
		if (status != 0) != row.refused || strings.Contains(out, " is not valid: ") != row.refused {
			t.Errorf("want refused=%t for %s\nrender says: %s", row.refused, text, out)
		}
	}
}

func TestDiffReplacesWhatTheAPIServerWillNotUpdate(t *testing.T) {
	cluster := startCurrentCluster(t)
	rows := readAPIRows[[2]string](t, "updates.yaml")
	repository := stack.NewRepository(t)
	for i, row := range rows {
		before, after := fillSlot(row.resource, row.filling[0], i), fillSlot(row.resource, row.filling[1], i)
		subject := fmt.Sprintf("%s, from %q to %q", row.resource, row.filling[0], row.filling[1])
		wantServersVerdict(t, syncTwice(t, cluster, before, after), row.refused, subject)

		repository.Commit(map[string]string{"kustomization.yaml": "resources: [resource.yaml]", "resource.yaml": before})
		stack.WriteFiles(t, repository.Dir, map[string]string{"resource.yaml": after})
		want := "1 to change, 0 to replace"
		if row.refused {
			want = "0 to change, 1 to replace"
		}
		if out, _ := runForStatus(t, repository.Dir, "diff", "--base", "HEAD", "."); !strings.Contains(out, want) {
			t.Errorf("want %s for %s\ndiff says: %s", want, subject, out)
		}
	}
}

// syncTwice creates a resource, and returns the answer to the patch that Argo CD's apply would send next.
func syncTwice(t *testing.T, cluster *stack.Cluster, before, after string) error {
	client, first := clientForText(t, cluster, before)
	_, second := clientForText(t, cluster, after)
	live, err := client.Create(t.Context(), first, metav1.CreateOptions{FieldValidation: "Strict"})
	if err != nil {
		t.Fatalf("%s: %v", before, err)
	}
	settleStatus(t, client, live)
	patchType, patch := threeWayPatch(t, first, second, live)
	_, refusal := client.Patch(t.Context(), live.GetName(), patchType, patch, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
	// A Service gives back its addresses and ports for the next row.
	if live.GetKind() == "Service" {
		stack.Must(t, client.Delete(t.Context(), live.GetName(), metav1.DeleteOptions{}))
	}
	return refusal
}

// settleStatus brings about the status that the rules for an update depend on.
func settleStatus(t *testing.T, client dynamic.ResourceInterface, live *unstructured.Unstructured) {
	switch live.GetKind() {
	case "PersistentVolumeClaim":
		size, _, err := unstructured.NestedString(live.Object, "spec", "resources", "requests", "storage")
		stack.Must(t, err)
		bound := fmt.Appendf(nil, `{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, size)
		_, err = client.Patch(t.Context(), live.GetName(), types.MergePatchType, bound, metav1.PatchOptions{}, "status")
		stack.Must(t, err)
	case "CustomResourceDefinition":
		stack.Eventually(t, "an established definition", func() error {
			now, err := client.Get(t.Context(), live.GetName(), metav1.GetOptions{})
			if err == nil && !strings.Contains(toJSON(t, now), `"status":"True","type":"Established"`) {
				return errors.New("not yet")
			}
			return err
		})
	}
}

func threeWayPatch(t *testing.T, first, second, live *unstructured.Unstructured) (types.PatchType, []byte) {
	original, modified, current := []byte(toJSON(t, first)), []byte(toJSON(t, second)), []byte(toJSON(t, live))
	if !scheme.Scheme.Recognizes(live.GroupVersionKind()) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		stack.Must(t, err)
		return types.MergePatchType, patch
	}
	typed, err := scheme.Scheme.New(live.GroupVersionKind())
	stack.Must(t, err)
	strategies, err := strategicpatch.NewPatchMetaFromStruct(typed)
	stack.Must(t, err)
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, strategies, true)
	stack.Must(t, err)
	return types.StrategicMergePatchType, patch
}
