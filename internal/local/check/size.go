package check

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Size is what a render asks of a cluster. A DaemonSet counts as one pod, and a CronJob as none.
type Size struct {
	Resources int64 `json:"resources"`
	Pods      int64 `json:"pods"`
	// MilliCPU, Memory and Storage add up the requests. The last two are in bytes.
	MilliCPU      int64 `json:"milliCPU"`
	Memory        int64 `json:"memoryBytes"`
	Storage       int64 `json:"storageBytes"`
	LoadBalancers int64 `json:"loadBalancers"`
}

// SizeOf adds up resources.
func SizeOf(objects []manifest.Object) Size {
	size := Size{Resources: int64(len(objects))}
	floors := autoscalerFloors(objects)
	for _, object := range objects {
		id := manifest.Identify(object)
		kind := manifest.KindOf(id)
		pods := podCount(object, kind, floors[id.Kind+"/"+id.Name])
		size.Pods += pods
		for _, pod := range manifest.Pods(object) {
			size.MilliCPU += pods * podRequest(pod.Value, "cpu")
			size.Memory += pods * podRequest(pod.Value, "memory")
		}
		for _, resources := range manifest.Maps(object, kind.Resources) {
			size.MilliCPU += pods * request(resources, "cpu")
			size.Memory += pods * request(resources, "memory")
		}
		copies := pods
		if id.Kind == "PersistentVolumeClaim" {
			copies = 1
		}
		for _, claim := range manifest.Claims(object) {
			size.Storage += copies * request(manifest.Map(claim, "resources"), "storage")
		}
		for _, field := range manifest.Find(object, kind.Storage) {
			size.Storage += copies * amount(field.Value, "storage")
		}
		if manifest.IsOpenService(object) && manifest.Text(object, "spec", "type") == "LoadBalancer" || id.Kind == "Ingress" && hasOwnLoadBalancer(object) {
			size.LoadBalancers++
		}
	}
	return size
}

// Plus adds two sizes.
func (s Size) Plus(other Size) Size {
	return Size{
		Resources: s.Resources + other.Resources, Pods: s.Pods + other.Pods, MilliCPU: s.MilliCPU + other.MilliCPU,
		Memory: s.Memory + other.Memory, Storage: s.Storage + other.Storage, LoadBalancers: s.LoadBalancers + other.LoadBalancers,
	}
}

// IsIdle is true for a resource that starts no pod, since it is suspended or never applied.
func IsIdle(object manifest.Object) bool {
	return manifest.IsNeverApplied(object) || manifest.IsSuspended(object)
}

// autoscalerFloors returns the least number of pods that autoscalers allow, by the Kind/name of their targets.
func autoscalerFloors(objects []manifest.Object) map[string]int64 {
	floors := map[string]int64{}
	for _, object := range objects {
		target := manifest.Map(object, "spec", "scaleTargetRef")
		for _, field := range manifest.Find(object, "spec.minReplicas spec.minReplicaCount") {
			floors[cmp.Or(manifest.Text(target, "kind"), "Deployment")+"/"+manifest.Text(target, "name")] = integer(field.Value)
		}
	}
	return floors
}

func integer(value any) int64 {
	number, _ := strconv.ParseInt(fmt.Sprint(value), 10, 32) // What is no number counts as none.
	return number
}

func podCount(object manifest.Object, kind *manifest.Kind, floor int64) int64 {
	runsNow := kind.Role != manifest.Schedule && kind.Role != manifest.Trigger && (manifest.RunsPods(object) || kind.Replicas != "")
	if !runsNow || IsIdle(object) {
		return 0
	}
	counts := manifest.Find(object, kind.Replicas)
	if len(counts) == 0 {
		return max(1, floor)
	}
	var pods int64
	for _, field := range counts {
		pods += integer(field.Value)
	}
	return max(pods, floor)
}

// podRequest follows the scheduler: init containers run one at a time before the others, and sidecars beside them.
func podRequest(pod any, name string) int64 {
	var running, starting int64
	for _, container := range manifest.Maps(pod, "spec.containers.*") {
		running += request(manifest.Map(container, "resources"), name)
	}
	for _, container := range manifest.Maps(pod, "spec.initContainers.*") {
		asked := request(manifest.Map(container, "resources"), name)
		if container["restartPolicy"] == "Always" {
			running += asked
		}
		starting = max(starting, asked)
	}
	return max(running, starting)
}

func request(resources map[string]any, name string) int64 {
	return amount(manifest.Request(resources, name), name)
}

func amount(value any, name string) int64 {
	quantity, _ := manifest.Quantity(value) // What is no quantity counts as none.
	if name == "cpu" {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func (s Size) String() string {
	parts := []string{counted(s.Resources, "resource"), counted(s.Pods, "pod")}
	if s.MilliCPU > 0 {
		parts = append(parts, inCPUs(s.MilliCPU)+" CPU")
	}
	if s.Memory > 0 {
		parts = append(parts, inBytes(s.Memory)+" of memory")
	}
	if s.Storage > 0 {
		parts = append(parts, inBytes(s.Storage)+" of storage")
	}
	if s.LoadBalancers > 0 {
		parts = append(parts, counted(s.LoadBalancers, "load balancer"))
	}
	return strings.Join(parts, ", ")
}

// Amounts writes each field for a table, in their order.
func (s Size) Amounts() []string {
	return []string{fmt.Sprint(s.Resources), fmt.Sprint(s.Pods), inCPUs(s.MilliCPU), inBytes(s.Memory), inBytes(s.Storage), fmt.Sprint(s.LoadBalancers)}
}

func inCPUs(milliCPU int64) string { return rounded(float64(milliCPU)/1000, 3) }

func inBytes(bytes int64) string {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	if bytes == 0 {
		return "0"
	}
	if bytes < gibibyte {
		return rounded(float64(bytes)/mebibyte, 0) + "Mi"
	}
	return rounded(float64(bytes)/gibibyte, 1) + "Gi"
}

func rounded(number float64, places int) string {
	scale := math.Pow10(places)
	return strconv.FormatFloat(math.Round(number*scale)/scale, 'f', -1, 64)
}

func counted[Number int | int64](number Number, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprint(number, " ", noun)
}
