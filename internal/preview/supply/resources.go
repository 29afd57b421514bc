package supply

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

// The labels of what a preview is given.
const (
	// ResetLabel is on all that has to go for a preview to start with no data.
	ResetLabel = "kustomize-preview/data"
	// ServerLabel has a service's name, on its pod.
	ServerLabel = "kustomize-preview/service"
	// StepLabel is on the pods of setup.
	StepLabel = "kustomize-preview/step"
	// volumeLabel keeps a Service from leading to the pod with the old data, while that is being replaced.
	volumeLabel = "kustomize-preview/volume"
)

type (
	fields = map[string]any
	list   = []any
)

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

// Maker makes one preview's resources.
type Maker struct {
	// Into is the preview's namespace.
	Into     string
	Random   random.Source
	Services []Service
	// ImageMirror and HelperImage are the parameters.
	ImageMirror, HelperImage string
	// AssignsUsers is true where the cluster refuses a pod that names its uid.
	AssignsUsers bool
}

// Kinds lists, as API group and kind, all that the parameters services, set, generateMissing and setup can make.
func Kinds() (kinds []manifest.ID) {
	for _, kind := range [][2]string{
		{"v1", "ConfigMap"}, {"v1", "PersistentVolumeClaim"}, {"v1", "Secret"}, {"v1", "Service"}, {"v1", "ServiceAccount"},
		{"apps/v1", "Deployment"}, {"apps/v1", "StatefulSet"}, {"batch/v1", "Job"}, {"networking.k8s.io/v1", "NetworkPolicy"},
	} {
		kinds = append(kinds, manifest.ID{APIVersion: kind[0], Kind: kind[1]})
	}
	return kinds
}

// Resource returns one with only a name, and what more has.
func (m Maker) Resource(apiVersion, kind, name string, more fields) manifest.Object {
	object := manifest.Object{"apiVersion": apiVersion, "kind": kind, "metadata": fields{"name": name, "namespace": m.Into}}
	maps.Copy(object, more)
	return object
}

func (m Maker) registry() string { return cmp.Or(strings.TrimSuffix(m.ImageMirror, "/"), "docker.io") }

// LoginSecret is the name of the Secret with a service's password and url.
func (s Service) LoginSecret() string { return s.Name + "-login" }

// SecretKey returns the source of a variable that reads a Secret.
func SecretKey(secret, key string) map[string]any {
	return fields{"secretKeyRef": fields{"name": secret, "key": key}}
}

// server is a pod with a volume and a Service.
type server struct {
	name, dataID, storage, runAsUser string
	container                        fields
	// pod has more fields for its spec.
	pod   fields
	ports []int
	// hostname, if set, makes HOSTNAME.NAME an address of it too.
	hostname string
}

// Server returns the resources of a service.
func (m Maker) Server(s Service) []manifest.Object {
	kind := s.Kind()
	login := m.Resource("v1", "Secret", s.LoginSecret(), nil)
	for _, key := range []string{"password", "url"} {
		text, _ := s.field(key, m.Random)
		manifest.SetKey(login, key, text)
	}
	made := server{name: s.Name, dataID: s.dataID(m.Random), storage: s.Storage, runAsUser: s.RunAsUser, pod: fields{}, ports: []int{s.Port}}
	made.container = container(s.Type, s.image(m.registry()), kind.Script, kind.Memory, "1Gi")
	made.container["env"] = s.variables()
	if kind.ReadyFile != "" {
		made.container["startupProbe"] = fields{"exec": fields{"command": list{"test", "-e", kind.ReadyFile}}}
	}
	if kind.PagePort != 0 {
		made.ports = append(made.ports, kind.PagePort)
	}
	if kind.CallsItself {
		made.pod["hostAliases"] = list{fields{"ip": "127.0.0.1", "hostnames": list{s.Name}}}
	}
	// AWS's libraries call BUCKET.HOST unless their code says otherwise.
	if kind.HasBuckets {
		made.hostname = strings.ReplaceAll(s.Buckets[0], ".", "-")
	}
	return append([]manifest.Object{login}, m.resourcesOf(made)...)
}

func (s Service) variables() list {
	variables := list{fields{"name": "PASSWORD", "valueFrom": SecretKey(s.LoginSecret(), "password")}}
	if s.IsOpen {
		// With no reference, the pod restarts when it comes to need a password.
		variables = nil
	}
	own := map[string]string{"NAME": s.Name, "PORT": strconv.Itoa(s.Port), "LOGIN": s.User, "DATABASE": s.Database, "BUCKETS": strings.Join(s.Buckets, " "), "HOME": "/tmp"}
	for _, values := range []map[string]string{own, s.Kind().Env} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if values[name] != "" {
				variables = append(variables, fields{"name": name, "value": values[name]})
			}
		}
	}
	return variables
}

// container meets restricted Pod Security, whatever its pod says.
func container(name, image, script, memory, mostMemory string) fields {
	return fields{
		"name": name, "image": image, "command": list{"sh", "-ec", script},
		"resources": fields{"requests": fields{"cpu": "10m", "memory": memory}, "limits": fields{"memory": mostMemory}},
		"securityContext": fields{
			"runAsNonRoot": true, "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true,
			"capabilities": fields{"drop": list{"ALL"}}, "seccompProfile": fields{"type": "RuntimeDefault"},
		},
	}
}

func (m Maker) resourcesOf(s server) []manifest.Object {
	const firstFreePort, longestStart = 1024, 900
	claimName := s.name + "-" + s.dataID
	var ports, containerPorts, policyPorts list
	for i, port := range s.ports {
		ports = append(ports, fields{"name": [...]string{"tcp", "http"}[i], "port": number(port)})
		containerPorts = append(containerPorts, fields{"containerPort": number(port)})
		policyPorts = append(policyPorts, fields{"protocol": "TCP", "port": number(port)})
	}
	// There is no liveness probe: one that ended a first start would leave data that never starts.
	isOpen := func() fields { return fields{"tcpSocket": fields{"port": number(s.ports[0])}} }
	if s.container["startupProbe"] == nil {
		s.container["startupProbe"] = isOpen()
	}
	maps.Copy(manifest.Map(s.container, "startupProbe"), fields{"periodSeconds": number(1), "failureThreshold": number(longestStart)})
	maps.Copy(s.container, fields{
		"ports": containerPorts, "readinessProbe": isOpen(),
		"volumeMounts": list{fields{"name": "data", "mountPath": "/data"}, fields{"name": "tmp", "mountPath": "/tmp"}},
	})
	security := fields{"runAsNonRoot": true, "fsGroupChangePolicy": "OnRootMismatch"}
	if s.runAsUser != AnyUser {
		security["runAsUser"], security["runAsGroup"], security["fsGroup"] = json.Number(s.runAsUser), json.Number(s.runAsUser), json.Number(s.runAsUser)
	}
	if s.ports[0] < firstFreePort {
		security["sysctls"] = list{fields{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}}
	}
	pod := fields{
		"containers": list{s.container}, "securityContext": security, "automountServiceAccountToken": false, "enableServiceLinks": false,
		"terminationGracePeriodSeconds": number(10),
		"volumes":                       list{fields{"name": "data", "persistentVolumeClaim": fields{"claimName": claimName}}, fields{"name": "tmp", "emptyDir": fields{}}},
	}
	maps.Copy(pod, s.pod)
	template := fields{"metadata": fields{"labels": fields{ServerLabel: s.name, volumeLabel: s.dataID}}, "spec": pod}
	LeaveMesh(template)
	service := fields{"selector": fields{ServerLabel: s.name, volumeLabel: s.dataID}, "ports": ports}
	selector := func() fields { return fields{"matchLabels": fields{ServerLabel: s.name}} }
	// Under the default policy, a pod that is not ready would hold up the push that mends it.
	kind, spec := "StatefulSet", fields{"serviceName": s.name, "podManagementPolicy": "Parallel"}
	if s.hostname != "" || s.name == MarksName {
		kind, spec = "Deployment", fields{"strategy": fields{"type": "Recreate"}}
	}
	if s.hostname != "" {
		pod["hostname"], pod["subdomain"], service["clusterIP"] = s.hostname, s.name, "None"
	}
	maps.Copy(spec, fields{"replicas": number(1), "selector": selector(), "template": template})
	// The claim is a resource of its own, since Argo CD would not prune one that a StatefulSet has made.
	claim := fields{"accessModes": list{"ReadWriteOnce"}, "resources": fields{"requests": fields{"storage": s.storage}}}
	policy := fields{"podSelector": selector(), "policyTypes": list{"Ingress"}, "ingress": list{fields{"from": list{fields{"podSelector": fields{}}}, "ports": policyPorts}}}
	return []manifest.Object{
		m.Resource("networking.k8s.io/v1", "NetworkPolicy", "kustomize-preview-admit-"+s.name, fields{"spec": policy}),
		m.Resource("v1", "Service", s.name, fields{"spec": service}),
		Resettable(m.Resource("v1", "PersistentVolumeClaim", claimName, fields{"spec": claim})),
		Resettable(m.Resource("apps/v1", kind, s.name, fields{"spec": spec})),
	}
}

// Resettable gives a resource the ResetLabel.
func Resettable(object manifest.Object) manifest.Object {
	manifest.Ensure(object, "metadata", "labels")[ResetLabel] = "true"
	return object
}

// IsResettable is true for a service's workload and claim, and for a step's Job.
func IsResettable(object manifest.Object) bool {
	return manifest.Text(object, "metadata", "labels", ResetLabel) != ""
}

// LeaveMesh keeps a mesh's proxy out of a pod. With one, a Job never ends, and an init container has no network.
func LeaveMesh(template map[string]any) {
	maps.Copy(manifest.Ensure(template, "metadata", "labels"), fields{"sidecar.istio.io/inject": "false", "istio.io/dataplane-mode": "none", "kuma.io/sidecar-injection": "disabled"})
	annotations := manifest.Ensure(template, "metadata", "annotations")
	annotations["linkerd.io/inject"] = "disabled"
	delete(annotations, "sidecar.istio.io/inject")
}
