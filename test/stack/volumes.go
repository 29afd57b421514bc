package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const storageClass = `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
`

const localVolume = `apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-%d}
spec:
  storageClassName: local
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  local: {path: %s}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}
`

// AddVolumes makes some that are like new disks: root's, and with lost+found. Each serves one claim.
func (n *Node) AddVolumes(t T, count int) {
	n.Apply(t, storageClass)
	for i := range count {
		dir := fmt.Sprint("/var/lib/disks/", i)
		Must(t, os.MkdirAll(dir, 0o755))
		Must(t, os.Mkdir(dir+"/lost+found", 0o700))
		n.Apply(t, fmt.Sprintf(localVolume, i, dir))
	}
}

// DeleteAll deletes the resources of a kind that have a label.
func (c *Cluster) DeleteAll(t T, kind, namespace, selector string) {
	resource, err := c.Resource(kind, namespace)
	Must(t, err)
	Must(t, resource.DeleteCollection(context.Background(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}, metav1.ListOptions{LabelSelector: selector}))
}

// Logs returns the end of what each container has printed, for the pods whose NAMESPACE_NAME matches a glob.
func (*Node) Logs(t T, pods string) string {
	const most = 2500
	files, err := filepath.Glob("/var/log/pods/" + pods + "_*/*/*.log")
	Must(t, err)
	var logs strings.Builder
	for _, file := range files {
		// The kubelet may have removed it since.
		text, _ := os.ReadFile(file)
		fmt.Fprintf(&logs, "--- %s\n%s", file, text[max(0, len(text)-most):])
	}
	return logs.String()
}
