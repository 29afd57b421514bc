package manifest_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestEachKeyHasItsMark(t *testing.T) {
	for want, keys := range map[manifest.Mark]string{
		manifest.Identity: `eks.amazonaws.com/role-arn iam.amazonaws.com/role iam.gke.io/gcp-service-account azure.workload.identity/client-id aadpodidbinding
			pod-identity.alibabacloud.com/role-name vault.hashicorp.com/role vault.security.banzaicloud.io/vault-role`,
		manifest.IdentityDetail: "azure.workload.identity/use vault.hashicorp.com/agent-inject vault.security.banzaicloud.io/vault-addr",
		manifest.Push: `replicator.v1.mittwald.de/replicate-to replicator.v1.mittwald.de/replicate-to-matching replicator.v1.mittwald.de/replication-allowed
			kubed.appscode.com/sync reflector.v1.k8s.emberstack.com/reflection-auto-enabled`,
		manifest.Pull: "replicator.v1.mittwald.de/replicate-from reflector.v1.k8s.emberstack.com/reflects",
		manifest.FixedAddress: `service.beta.kubernetes.io/aws-load-balancer-eip-allocations service.beta.kubernetes.io/aws-load-balancer-private-ipv4-addresses
			service.beta.kubernetes.io/aws-load-balancer-ipv6-addresses service.beta.kubernetes.io/aws-load-balancer-name
			alb.ingress.kubernetes.io/load-balancer-name alb.ingress.kubernetes.io/frontend-nlb-eip-allocations
			service.beta.kubernetes.io/azure-load-balancer-ipv4 service.beta.kubernetes.io/azure-load-balancer-ipv6
			service.beta.kubernetes.io/azure-pip-name service.beta.kubernetes.io/azure-pip-name-ipv6 service.beta.kubernetes.io/azure-dns-label-name
			kubernetes.io/ingress.global-static-ip-name kubernetes.io/ingress.regional-static-ip-name networking.gke.io/load-balancer-ip-addresses
			kubernetes.digitalocean.com/load-balancer-id service.beta.kubernetes.io/do-loadbalancer-name load-balancer.hetzner.cloud/name
			kubernetes.io/elb.id kubernetes.io/elb.ip kubernetes.io/elb.eip-id service.beta.kubernetes.io/alibaba-cloud-loadbalancer-id
			loadbalancer.openstack.org/load-balancer-id metallb.universe.tf/loadBalancerIPs metallb.io/loadBalancerIPs
			lbipam.cilium.io/ips io.cilium/lb-ipam-ips kube-vip.io/loadbalancerIPs tailscale.com/hostname alb.ingress.kubernetes.io/group.name`,
		manifest.HostConditions: "alb.ingress.kubernetes.io/conditions.web",
		manifest.Catalog:        "consul.hashicorp.com/connect-inject consul.hashicorp.com/service-name",
		manifest.Gate:           "nginx.ingress.kubernetes.io/auth-url nginx.ingress.kubernetes.io/auth-type alb.ingress.kubernetes.io/auth-type",
		manifest.HostAlias: `nginx.ingress.kubernetes.io/server-alias ingress.kubernetes.io/server-alias haproxy-ingress.github.io/server-alias
			konghq.com/host-aliases`,
		manifest.DNSName: `external-dns.alpha.kubernetes.io/hostname external-dns.alpha.kubernetes.io/internal-hostname
			external-dns.kubernetes.io/hostname external-dns.kubernetes.io/internal-hostname`,
		manifest.OrderCertificate:  "cert-manager.io/cluster-issuer cert-manager.io/issuer kubernetes.io/tls-acme traefik.ingress.kubernetes.io/router.tls.certresolver",
		manifest.CertificateDetail: "networking.gke.io/managed-certificates cert-manager.io/issuer-kind cert-manager.io/issuer-name acme.cert-manager.io/http01-edit-in-place",
		manifest.NamespaceMode: `istio-injection istio.io/rev istio.io/dataplane-mode linkerd.io/inject kuma.io/sidecar-injection
			appmesh.k8s.aws/sidecarInjectorWebhook pod-security.kubernetes.io/enforce`,
		manifest.NoMark: `app replicator.v1.mittwald.de/strip-labels external-dns.alpha.kubernetes.io/ttl
			cert-manager.io/inject-ca-from cert-manager.io/inject-ca-from-secret cert-manager.io/inject-apiserver-ca cert-manager.io/allow-direct-injection`,
	} {
		for key := range strings.FieldsSeq(keys) {
			if got := manifest.MarkOf(key); got != want {
				t.Errorf("%s has mark %d, want %d", key, got, want)
			}
		}
	}
}

func TestMarksAreRemovedAnywhereWithWhatTheyLeaveEmpty(t *testing.T) {
	const role = "iam.amazonaws.com/role"
	const resource = `{metadata: {annotations: {ROLE: a}}, spec: {selector: {matchLabels: {ROLE: a}},
  template: {metadata: {labels: {ROLE: a}}}, pools: [{podAnnotations: {ROLE: a}}, {podLabels: {ROLE: a, app: web}}]}}`
	object := manifesttest.Parse(t, strings.ReplaceAll(resource, "ROLE", role))[0]
	keys := manifest.RemoveMarkedAnywhere(object, manifest.Identity)
	want := `{"metadata":{},"spec":{"pools":[{},{"podLabels":{"app":"web"}}],"selector":{"matchLabels":{"` + role + `":"a"}}}}`
	if got, _ := manifest.Encode(object); got != want || len(keys) != 4 {
		t.Errorf("got %s, and the keys %v", got, keys)
	}
}
