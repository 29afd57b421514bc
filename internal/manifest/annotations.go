package manifest

import (
	"slices"
	"strings"
)

// Mark is a sort of annotation or label that ties a resource to something outside it.
type Mark int

// The marks.
const (
	NoMark Mark = iota
	// Identity names the cloud or Vault role that a pod may act as, or the item that it gets from 1Password. IdentityDetail only configures such a login.
	Identity
	IdentityDetail
	// Push has a replicator copy the resource to other namespaces, and Pull has it copy another one here.
	Push
	Pull
	// FixedAddress names an IP address, a load balancer or a shared directory that exists once.
	FixedAddress
	// DNSName has external-dns make records. Its value is a list with commas.
	DNSName
	// HostAlias has an Ingress controller answer for more hosts. Its value is a list with commas or spaces.
	HostAlias
	// HostConditions does the same for AWS's load balancer, among other conditions in JSON.
	HostConditions
	// OrderCertificate has a controller get a certificate for a route. CertificateDetail only configures that.
	OrderCertificate
	CertificateDetail
	// NamespaceMode decides how a namespace's pods run: mesh injection and Pod Security.
	NamespaceMode
	// Gate has a controller ask visitors for a login. GateDetail only configures that.
	Gate
	GateDetail
	// Catalog registers a Service or a pod under a name that all namespaces share, as Consul does.
	Catalog
)

// MarkOf is the table of annotations and labels.
func MarkOf(key string) Mark {
	switch key {
	case "eks.amazonaws.com/role-arn", "iam.amazonaws.com/role", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id", "aadpodidbinding",
		"pod-identity.alibabacloud.com/role-name", "vault.hashicorp.com/role", "vault.security.banzaicloud.io/vault-role",
		"operator.1password.io/item-path":
		return Identity
	case "replicator.v1.mittwald.de/replicate-to", "replicator.v1.mittwald.de/replicate-to-matching", "kubed.appscode.com/sync":
		return Push
	case "replicator.v1.mittwald.de/replicate-from", "reflector.v1.k8s.emberstack.com/reflects":
		return Pull
	case "service.beta.kubernetes.io/aws-load-balancer-eip-allocations", "service.beta.kubernetes.io/aws-load-balancer-private-ipv4-addresses",
		"service.beta.kubernetes.io/aws-load-balancer-ipv6-addresses", "service.beta.kubernetes.io/aws-load-balancer-name", "alb.ingress.kubernetes.io/load-balancer-name",
		"service.beta.kubernetes.io/azure-load-balancer-ipv4", "service.beta.kubernetes.io/azure-load-balancer-ipv6",
		"service.beta.kubernetes.io/azure-pip-name", "service.beta.kubernetes.io/azure-pip-name-ipv6", "service.beta.kubernetes.io/azure-dns-label-name",
		"kubernetes.io/ingress.global-static-ip-name", "kubernetes.io/ingress.regional-static-ip-name", "networking.gke.io/load-balancer-ip-addresses",
		"kubernetes.digitalocean.com/load-balancer-id", "service.beta.kubernetes.io/do-loadbalancer-name", "load-balancer.hetzner.cloud/name",
		"kubernetes.io/elb.id", "kubernetes.io/elb.ip", "service.beta.kubernetes.io/alibaba-cloud-loadbalancer-id", "loadbalancer.openstack.org/load-balancer-id",
		"metallb.universe.tf/loadBalancerIPs", "metallb.io/loadBalancerIPs", "lbipam.cilium.io/ips", "io.cilium/lb-ipam-ips", "kube-vip.io/loadbalancerIPs",
		"alb.ingress.kubernetes.io/frontend-nlb-eip-allocations", "kubernetes.io/elb.eip-id", "tailscale.com/hostname",
		"alb.ingress.kubernetes.io/group.name", "nfs.io/storage-path":
		return FixedAddress
	case "nginx.ingress.kubernetes.io/auth-url", "nginx.ingress.kubernetes.io/auth-type", "nginx.ingress.kubernetes.io/auth-tls-secret",
		"ingress.kubernetes.io/auth-url", "ingress.kubernetes.io/auth-type", "nginx.org/basic-auth-secret", "nginx.com/jwt-key", "haproxy.org/auth-type",
		"haproxy-ingress.github.io/auth-url", "haproxy-ingress.github.io/auth-secret", "haproxy-ingress.github.io/oauth", "alb.ingress.kubernetes.io/auth-type":
		return Gate
	case "nginx.ingress.kubernetes.io/auth-signin", "ingress.kubernetes.io/auth-signin", "haproxy-ingress.github.io/auth-signin":
		return GateDetail
	case "external-dns.alpha.kubernetes.io/hostname", "external-dns.alpha.kubernetes.io/internal-hostname",
		"external-dns.kubernetes.io/hostname", "external-dns.kubernetes.io/internal-hostname":
		return DNSName
	case "nginx.ingress.kubernetes.io/server-alias", "ingress.kubernetes.io/server-alias", "haproxy-ingress.github.io/server-alias", "konghq.com/host-aliases":
		return HostAlias
	case "cert-manager.io/cluster-issuer", "cert-manager.io/issuer", "kubernetes.io/tls-acme",
		"traefik.ingress.kubernetes.io/router.tls.certresolver":
		return OrderCertificate
	// These belong to cert-manager's CA injector, and have nothing to do with a route's certificate.
	case "cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca", "cert-manager.io/allow-direct-injection":
		return NoMark
	case "networking.gke.io/managed-certificates":
		return CertificateDetail
	case "istio-injection", "istio.io/rev", "istio.io/dataplane-mode", "linkerd.io/inject", "kuma.io/sidecar-injection", "appmesh.k8s.aws/sidecarInjectorWebhook":
		return NamespaceMode
	}
	switch domain, name, _ := strings.Cut(key, "/"); domain {
	case "azure.workload.identity", "vault.hashicorp.com", "vault.security.banzaicloud.io", "operator.1password.io":
		return IdentityDetail
	case "consul.hashicorp.com":
		return Catalog
	case "alb.ingress.kubernetes.io":
		if strings.HasPrefix(name, "conditions.") {
			return HostConditions
		}
	case "reflector.v1.k8s.emberstack.com", "replicator.v1.mittwald.de":
		if strings.HasPrefix(name, "reflection-") || strings.HasPrefix(name, "replication-") {
			return Push
		}
	case "cert-manager.io", "acme.cert-manager.io":
		return CertificateDetail
	case "pod-security.kubernetes.io":
		return NamespaceMode
	}
	return NoMark
}

// Marked returns the labels and annotations of a resource, or a pod template, that have that mark.
func Marked(value any, mark Mark) []Field {
	var fields []Field
	for _, part := range []string{"labels", "annotations"} {
		start := len(fields)
		for key, marked := range Map(value, "metadata", part) {
			if MarkOf(key) == mark {
				fields = append(fields, Field{Path{"metadata", part, key}, marked})
			}
		}
		slices.SortFunc(fields[start:], byPath)
	}
	return fields
}

func byPath(a, b Field) int { return slices.Compare(a.Path, b.Path) }

// MarkedAnywhere is like Marked, and also finds what a resource passes on to those that are made from it, as in
// template.metadata.labels, serviceAccountTemplate.metadata.annotations or podAnnotations.
func MarkedAnywhere(object Object, marks ...Mark) []Field {
	var fields []Field
	EachText(object, func(path Path, text string) {
		if isMarked(path, marks) {
			fields = append(fields, Field{slices.Clone(path), text})
		}
	})
	slices.SortFunc(fields, byPath)
	return fields
}

// MarkedOnAll is Marked for a resource, and for the Services and claims that are made from it.
func MarkedOnAll(object Object, mark Mark) []Field {
	if hasTemplates(object) {
		return MarkedAnywhere(object, mark)
	}
	return Marked(object, mark)
}

// hasTemplates is false for Kubernetes' own kinds that make no Service and no claim, which spares most resources a walk.
func hasTemplates(object Object) bool {
	kind := KindFor(object)
	return kind.Unknown || kind.Claims != "" || kind.Role != SecretSource && len(kind.Makes) > 0
}

func isMarked(path Path, marks []Mark) bool {
	const longestEnding = 2 * len("annotations")
	if len(path) < 2 || !slices.Contains(marks, MarkOf(path.Last())) {
		return false
	}
	above := path[len(path)-2]
	above = strings.ToLower(above[max(0, len(above)-longestEnding):])
	return strings.HasSuffix(above, "annotations") || strings.HasSuffix(above, "labels") && above != "matchlabels"
}

// RemoveMarkedAnywhere removes what MarkedAnywhere finds, as Remove would, and returns the keys.
func RemoveMarkedAnywhere(object Object, marks ...Mark) (keys []string) {
	spot := newSpot()
	var prune func(value any) (goes bool)
	prune = func(value any) bool {
		if _, isText := value.(string); isText && isMarked(spot.Path, marks) {
			keys = append(keys, spot.Path.Last())
			return true
		}
		level := spot.enter(value)
		for i, item := range List(value) {
			spot.Path[level] = Index(i)
			prune(item)
		}
		mapping, lost := Map(value), false
		for key, item := range mapping {
			spot.Path[level] = key
			if prune(item) {
				delete(mapping, key)
				lost = true
			}
		}
		spot.leave(level)
		return lost && len(mapping) == 0 && goesWhenEmpty(spot.Path)
	}
	prune(object)
	return keys
}

// OrdersCertificate reports whether a route has a controller get its certificate.
func OrdersCertificate(object Object) bool {
	ordersBy := func(field Field) bool { return field.Value != "false" }
	return slices.ContainsFunc(Marked(object, OrderCertificate), ordersBy) || Get(object, "spec", "tls", "certResolver") != nil ||
		Get(object, "spec", "tls", "cert-manager") != nil
}

// Items splits a list with commas, as annotations have them.
func Items(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}
