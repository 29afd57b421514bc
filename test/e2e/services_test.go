package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const (
	helperImage = "docker.io/library/busybox:1.37.0-musl"
	dummyKey    = "a-dummy-key-of-more-than-32-bytes-for-tests\n"
)

// standIns has, for each type, the real server under its image's name. None has that image's entrypoint, which our pods do not use.
func standIns(t *testing.T) map[string]stack.Image {
	wrappers, err := filepath.Glob("/usr/lib/*/libnss_wrapper.so")
	if err != nil || len(wrappers) == 0 {
		t.Fatal("libnss_wrapper.so is missing; run make pods-test")
	}
	return map[string]stack.Image{
		"postgres": {
			Name: "docker.io/library/postgres:18.6", Installations: []string{"postgres-server"},
			// Debian's image has a shell and a whoami that look users up through libc, unlike a static BusyBox.
			Programs: []string{"whoami"}, Files: map[string]string{wrappers[0]: wrappers[0]},
		},
		"mysql":    {Name: "docker.io/library/mysql:8.4.11", Installations: []string{"mysql-server"}},
		"mongodb":  {Name: "docker.io/library/mongo:8.0.29", Installations: []string{"mongodb-server", "mongodb-shell"}},
		"redis":    {Name: "docker.io/library/redis:7.4.11", Installations: []string{"redis-server"}},
		"rabbitmq": {Name: "docker.io/library/rabbitmq:4.2.9", Installations: []string{"rabbitmq-erlang"}, Programs: []string{"bash"}},
		"s3":       {Name: "docker.io/chrislusf/seaweedfs:4.18", Programs: []string{"weed"}},
		"smtp":     {Name: "docker.io/axllent/mailpit:v1.30.5", Files: map[string]string{"/mailpit": stack.RealProgram(t, "mailpit")}},
	}
}

// build compiles a Go program, and returns its path.
func build(t *testing.T, dir string) string {
	program := filepath.Join(stack.TempDir(t), "program")
	stack.Run(t, dir, "go", "build", "-buildvcs=false", "-o", program, ".")
	return program
}

func keyFile(t *testing.T) string {
	dir := stack.TempDir(t)
	stack.WriteFiles(t, dir, map[string]string{"key": dummyKey})
	return filepath.Join(dir, "key")
}

// showPodsOnFailure logs what a namespace's pods have said.
func showPodsOnFailure(t *testing.T, node *stack.Node, namespace string) {
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		t.Log(node.Logs(t, namespace+"_*"))
		for _, event := range node.List(t, "Event", namespace) {
			if event.Object["type"] == "Warning" {
				t.Log(event.GetName(), event.Object["message"])
			}
		}
	})
}

func TestPodsOfEveryTypeOfServiceServeARealClient(t *testing.T) {
	stack.OnNode(t, func(node *stack.Node) {
		const namespace, host = "every-type", "client.example.test"
		w := &realWorld{world: &world{Cluster: node.Cluster}, node: node}
		node.StartKubernetesControllers(t)
		node.AddVolumes(t, 14)
		node.EnforcePolicies(t)
		images := standIns(t)
		for _, image := range images {
			node.ImportImage(t, image)
		}
		node.ImportImage(t, stack.Image{Name: helperImage})
		node.ImportImage(t, stack.Image{Name: "images.example.test/client:1", IsBare: true, Files: map[string]string{"/client": build(t, "../client")}})
		showPodsOnFailure(t, node, namespace)
		dir, key := stack.TempDir(t), keyFile(t)
		stack.Must(t, os.CopyFS(dir, os.DirFS("testdata/everytype")))
		apply := func(uid string) {
			w.Apply(t, stack.Run(t, dir, stack.Binary(), "render", "--secret-key-file", key, "--param", "parametersFile=preview.yaml",
				"--env", "ARGOCD_APP_NAMESPACE="+namespace, "--env", "UID="+uid))
		}
		each := func(query, want string) {
			for name := range images {
				w.awaitPage(t, host, "/"+name+query, want)
			}
		}

		timed(t, "under restricted Pod Security and policies that deny all, seven servers have stored a text in", func() {
			apply("999")
			each("", "[]")
			each("?text=first", "[first]")
		})
		w.awaitPage(t, host, "/env?name=REDIS_PORT", "[6379]")
		for name := range images {
			if page, err := node.Visit(host, "/"+name+"?password=wrong"); err == nil && name != "smtp" {
				t.Errorf("%s takes a wrong password: %s", name, page)
			}
		}

		t.Log("each keeps its data when its pod is replaced")
		old := uidsOf(w.List(t, "Pod", namespace))
		node.DeleteAll(t, "Pod", namespace, "kustomize-preview/service")
		w.awaitNewServers(t, namespace, old)
		each("", "[first]")

		t.Log("another uid, which no image knows, starts them empty")
		old = uidsOf(w.List(t, "Pod", namespace))
		apply("1000650000")
		w.awaitNewServers(t, namespace, old)
		each("", "[]")
		each("?text=second", "[second]")
	})
}

func uidsOf(objects []unstructured.Unstructured) (uids string) {
	for _, object := range objects {
		uids += string(object.GetUID()) + " "
	}
	return uids
}

func (w *realWorld) awaitNewServers(t *testing.T, namespace, oldUIDs string) {
	t.Helper()
	stack.Eventually(t, "the servers' pods to go", func() error {
		for _, pod := range w.List(t, "Pod", namespace) {
			if pod.GetLabels()["kustomize-preview/service"] != "" && strings.Contains(oldUIDs, string(pod.GetUID())) {
				return fmt.Errorf("%s is still there", pod.GetName())
			}
		}
		return nil
	})
}
