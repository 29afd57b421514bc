package stack

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/argoproj/gitops-engine/pkg/utils/kube"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://%s:6443", certificate-authority: %s/tls.crt}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: argocd}}]
`

// Admission policies know Argo CD by the name of its service account.
const tokens = `dummy,admin,admin,system:masters
dummy-argocd,system:serviceaccount:argocd:argocd-application-controller,argocd,system:masters
`

// Cluster is a control plane.
type Cluster struct {
	Kubeconfig string
	// ArgoCDKubeconfig is the one that Argo CD's controllers use.
	ArgoCDKubeconfig string
	// Warnings are those that the API server has sent.
	Warnings []string
	// controllerFlags choose Kubernetes' own controllers.
	controllerFlags []string
	client          *dynamic.DynamicClient
	lookup          *discovery.DiscoveryClient
	mapper          *restmapper.DeferredDiscoveryRESTMapper
}

// HandleWarningHeader collects a warning.
func (c *Cluster) HandleWarningHeader(_ int, _, text string) { c.Warnings = append(c.Warnings, text) }

// StartCluster starts etcd and the API server, for a cluster with no node.
func StartCluster(t T) *Cluster {
	// The API server refuses loopback as the address of the Service kubernetes.
	c := startAPIServer(t, "127.0.0.1", "--endpoint-reconciler-type", "none")
	c.controllerFlags = []string{"--controllers", "namespace,garbagecollector,deployment,ttl-after-finished"}
	return c
}

func startAPIServer(t T, address string, flags ...string) *Cluster {
	dir := TempDir(t)
	certificate, key, err := cert.GenerateSelfSignedCertKey(address, []net.IP{net.ParseIP(apiServiceAddress)}, nil)
	Must(t, err)
	accountKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	Must(t, err)
	WriteFiles(t, dir, map[string]string{
		"tls.crt": string(certificate), "tls.key": string(key), "account.key": string(accountKey),
		"tokens.csv": tokens, "kubeconfig": fmt.Sprintf(kubeconfig, address, dir, "dummy"), "argocd.kubeconfig": fmt.Sprintf(kubeconfig, address, dir, "dummy-argocd"),
	})
	Start(t, "etcd", nil, "etcd", "--data-dir", dir+"/etcd", "--unsafe-no-fsync", "--listen-client-urls", "http://127.0.0.1:2379",
		"--advertise-client-urls", "http://127.0.0.1:2379", "--listen-peer-urls", "http://127.0.0.1:2380",
		"--initial-advertise-peer-urls", "http://127.0.0.1:2380", "--initial-cluster", "default=http://127.0.0.1:2380")
	AwaitListener(t, "tcp", "127.0.0.1:2379")
	Start(t, "kube-apiserver", nil, append([]string{
		"kube-apiserver", "--etcd-servers", "http://127.0.0.1:2379", "--bind-address", address, "--advertise-address", address, "--service-cluster-ip-range", serviceRange,
		"--tls-cert-file", dir + "/tls.crt", "--tls-private-key-file", dir + "/tls.key", "--token-auth-file", dir + "/tokens.csv", "--authorization-mode", "RBAC",
		"--service-account-key-file", dir + "/account.key", "--service-account-signing-key-file", dir + "/account.key", "--service-account-issuer", "https://127.0.0.1:6443",
	}, flags...)...)

	c := &Cluster{Kubeconfig: filepath.Join(dir, "kubeconfig"), ArgoCDKubeconfig: filepath.Join(dir, "argocd.kubeconfig")}
	c.controllerFlags = []string{"--root-ca-file", dir + "/tls.crt", "--service-account-private-key-file", dir + "/account.key", "--flex-volume-plugin-dir", dir}
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	Must(t, err)
	config.QPS, config.Burst, config.WarningHandler = 200, 400, c
	c.client = dynamic.NewForConfigOrDie(config)
	c.lookup = discovery.NewDiscoveryClientForConfigOrDie(config)
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.lookup))
	Eventually(t, "the API server", func() error { return c.lookup.RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error() })
	return c
}

// Resource returns a client for a kind, such as "Deployment.apps".
func (c *Cluster) Resource(kind, namespace string) (dynamic.ResourceInterface, error) {
	return c.resourceIn(schema.ParseGroupKind(kind), namespace)
}

// resourceIn takes the preferred version unless one is given. Just after a CRD is made, that may be any of its versions.
func (c *Cluster) resourceIn(kind schema.GroupKind, namespace string, version ...string) (dynamic.ResourceInterface, error) {
	mapping, err := c.mapper.RESTMapping(kind, version...)
	if err != nil {
		c.mapper.Reset()
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.client.Resource(mapping.Resource), nil
	}
	return c.client.Resource(mapping.Resource).Namespace(namespace), nil
}

// Get returns one resource.
func (c *Cluster) Get(kind, namespace, name string) (*unstructured.Unstructured, error) {
	resource, err := c.Resource(kind, namespace)
	if err != nil {
		return nil, err
	}
	return resource.Get(context.Background(), name, metav1.GetOptions{})
}

// List returns the resources of a kind.
func (c *Cluster) List(t T, kind, namespace string) []unstructured.Unstructured {
	t.Helper()
	resource, err := c.Resource(kind, namespace)
	Must(t, err)
	list, err := resource.List(context.Background(), metav1.ListOptions{})
	Must(t, err)
	return list.Items
}

// ListAll returns a namespace's resources of every kind.
func (c *Cluster) ListAll(t T, namespace string) (objects []unstructured.Unstructured) {
	t.Helper()
	groups, err := c.lookup.ServerPreferredNamespacedResources()
	Must(t, err)
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list"}}, groups))
	Must(t, err)
	for resource := range resources {
		list, err := c.client.Resource(resource).Namespace(namespace).List(context.Background(), metav1.ListOptions{})
		Must(t, err)
		objects = append(objects, list.Items...)
	}
	return objects
}

// Split decodes YAML or JSON documents.
func Split(t T, text string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := kube.SplitYAML([]byte(text))
	Must(t, err)
	return objects
}

// Apply applies documents on the server's side, strictly.
func (c *Cluster) Apply(t T, text string) {
	t.Helper()
	for _, object := range Split(t, text) {
		var resource dynamic.ResourceInterface
		Eventually(t, "the kind "+object.GetKind(), func() (err error) {
			kind := object.GroupVersionKind()
			resource, err = c.resourceIn(kind.GroupKind(), object.GetNamespace(), kind.Version)
			return err
		})
		_, err := resource.Apply(context.Background(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "test", Force: true})
		Must(t, err)
	}
}

const argoCDSettings = `
{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}, stringData: {server.secretkey: dummy}}
---
{apiVersion: v1, kind: Secret, metadata: {name: github-token, namespace: argocd}, stringData: {token: dummy}}
`

// StartKubernetesControllers is enough for a cluster with no Argo CD.
func (c *Cluster) StartKubernetesControllers(t T) {
	Start(t, "kube-controller-manager", nil,
		append([]string{"kube-controller-manager", "--kubeconfig", c.Kubeconfig, "--secure-port", "0", "--leader-elect=false"}, c.controllerFlags...)...)
}

// StartControllers starts Kubernetes' and Argo CD's controllers. A repo-server has to be running.
func (c *Cluster) StartControllers(t T, version Version) {
	definitions, err := filepath.Glob(filepath.Join(version.Manifests(t), "crds", "*-crd.yaml"))
	Must(t, err)
	for _, file := range definitions {
		data, err := os.ReadFile(file)
		Must(t, err)
		c.Apply(t, string(data))
	}
	c.Apply(t, "# Settings"+argoCDSettings)
	for _, kind := range []string{"Application", "ApplicationSet", "AppProject"} {
		Eventually(t, kind, func() error { _, err := c.Resource(kind+".argoproj.io", "argocd"); return err })
	}
	c.StartKubernetesControllers(t)
	env := c.argoCDEnv()
	Start(t, "argocd-application-controller", env, version.Binary(), "-n", "argocd", "--redis", RedisAddress, "--repo-server", RepoServerAddress,
		"--commit-server", "127.0.0.1:8086", "--app-resync", "5", "--app-resync-jitter", "0", "--repo-error-grace-period-seconds", "0")
	Start(t, "argocd-applicationset-controller", env, version.Binary(), "-n", "argocd", "--argocd-repo-server", RepoServerAddress,
		"--metrics-addr", "127.0.0.1:8085", "--probe-addr", "127.0.0.1:8087", "--webhook-addr", "127.0.0.1:7000", "--allowed-scm-providers", GitHubAPI)
}

// StartNotifications starts Argo CD's notifications controller, after StartControllers.
func (c *Cluster) StartNotifications(t T, version Version) *Process {
	return Start(t, "argocd-notifications", c.argoCDEnv(), version.Binary(), "--namespace", "argocd", "--argocd-repo-server", RepoServerAddress)
}

func (c *Cluster) argoCDEnv() []string {
	return []string{"KUBECONFIG=" + c.ArgoCDKubeconfig, "ARGOCD_FAKE_IN_CLUSTER=true"}
}
