package stack

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	nodeName          = "node"
	nodeAddress       = "10.250.0.1"
	podRange          = "10.244.0.0/24"
	serviceRange      = "10.96.0.0/16"
	apiServiceAddress = "10.96.0.1"
	dnsAddress        = "10.96.0.10"
	ingressAddress    = "127.0.0.1:80"
)

// Node is a cluster of one machine, with DNS and an ingress controller. Its pods start once StartControllers has run.
type Node struct {
	*Cluster
	dir string
}

const containerdConfig = `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "` + pauseImage + `"
disable_apparmor = true
restrict_oom_score_adj = true

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "%s/cni"
`

// With a link of its own for each pod, all traffic between pods passes the node's packet filter.
const networkConfig = `{"cniVersion": "0.4.0", "name": "pods", "plugins": [
	{"type": "ptp", "ipam": {"type": "host-local", "subnet": "` + podRange + `", "routes": [{"dst": "0.0.0.0/0"}]}}]}`

const kubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
enableServer: false
authentication: {webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [` + dnsAddress + `]
clusterDomain: cluster.local
resolvConf: ""
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
protectKernelDefaults: true
volumePluginDir: /var/lib/kubelet/volumeplugins
# No image could be pulled again, and the disk is the host's.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
`

const addons = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dns}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: default, namespace: kube-system}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dns, namespace: kube-system}
data: {Corefile: ". {\n  kubernetes cluster.local\n  ready\n}\n"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: kube-dns}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      volumes: [{name: settings, configMap: {name: dns}}]
      containers:
      - name: dns
        image: ` + dnsImage + `
        command: [coredns, -conf, /settings/Corefile]
        volumeMounts: [{name: settings, mountPath: /settings}]
        readinessProbe: {httpGet: {path: /ready, port: 8181}, periodSeconds: 1}
---
apiVersion: v1
kind: Service
metadata: {name: kube-dns, namespace: kube-system}
spec:
  clusterIP: ` + dnsAddress + `
  selector: {k8s-app: kube-dns}
  ports: [{name: udp, port: 53, protocol: UDP}, {name: tcp, port: 53}]
`

func startNode(t T, dir string) *Node {
	WriteFiles(t, dir, map[string]string{
		"containerd.toml": fmt.Sprintf(containerdConfig, dir), "cni/pods.conflist": networkConfig, "kubelet.yaml": kubeletConfig,
	})
	Start(t, "containerd", nil, "containerd", "--config", dir+"/containerd.toml")
	n := &Node{Cluster: startAPIServer(t, nodeAddress), dir: dir}
	AwaitListener(t, "unix", "/run/containerd/containerd.sock")
	n.ImportImage(t, Image{Name: pauseImage, Command: []string{"sleep", "infinity"}})
	n.ImportImage(t, Image{Name: dnsImage, Programs: []string{"coredns"}})
	Start(t, "kubelet", nil, "kubelet", "--kubeconfig", n.Kubeconfig, "--config", dir+"/kubelet.yaml", "--node-ip", nodeAddress)
	Start(t, "kube-scheduler", nil, "kube-scheduler", "--kubeconfig", n.Kubeconfig, "--secure-port", "0", "--leader-elect=false")
	Eventually(t, "the node", func() error { _, err := n.Get("Node", "", nodeName); return err })
	Start(t, "kube-proxy", nil, "kube-proxy", "--kubeconfig", n.Kubeconfig, "--cluster-cidr", podRange, "--conntrack-max-per-core", "0", "--oom-score-adj", "0")
	// Argo CD calls an Ingress healthy only once it has an address.
	Start(t, "traefik", []string{"KUBECONFIG=" + n.Kubeconfig}, "traefik", "--entrypoints.web.address="+ingressAddress, "--providers.kubernetesingress",
		"--providers.kubernetesingress.ingressendpoint.ip="+nodeAddress, "--global.checknewversion=false", "--global.sendanonymoususage=false")
	n.Apply(t, addons)
	return n
}

// EnforcePolicies starts what makes NetworkPolicies hold. Until then the cluster ignores them, as many do.
func (n *Node) EnforcePolicies(t T) {
	Start(t, "kube-router", nil, "kube-router", "--kubeconfig", n.Kubeconfig, "--run-router=false", "--run-service-proxy=false", "--enable-cni=false",
		"--health-port", "0", "--service-cluster-ip-range", serviceRange)
}

// Visit asks the ingress controller for a page. Any status but 200 is an error.
func (*Node) Visit(host, path string) (string, error) { return call(http.MethodGet, host, path) }

// Post sends a form, and follows its redirect.
func (*Node) Post(host, path string, form url.Values) error {
	_, err := call(http.MethodPost, host, path+"?"+form.Encode())
	return err
}

func call(method, host, path string) (string, error) {
	request, err := http.NewRequest(method, "http://"+ingressAddress+path, nil)
	if err != nil {
		return "", err
	}
	request.Host = host
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, page)
	}
	return string(page), err
}
