package check_test

import "testing"

const (
	publicIssuer = "{kind: ClusterIssuer, name: acme}"
	dnsName      = "external-dns.alpha.kubernetes.io/hostname: "
	nodePort     = "type: NodePort, ports: [{port: 80, nodePort: 30080}]"
)

func clusterRole(name string) string {
	return resource("rbac.authorization.k8s.io/v1 ClusterRole", name, "rules: []")
}

func TestResourcesTakenFromProduction(t *testing.T) {
	web := list{deployment("", ""), service("web", "selector: {app: web}")}
	const label = `, {name: commonLabels, map: {app: "web-{{number}}"}}`
	tell(t, "takes-from-production", []story{
		{name: "a namespace of its own", production: web},
		{name: "all that a namespace has", production: web, in: "shop", want: list{"Namespace/shop | would overwrite"}, never: list{"shared-resource", "selector-overlap"}},
		{name: "the Namespace", production: web, previews: list{configMap("")}, in: "shop", parameters: own + ", " + suffix, want: list{"Namespace/shop | delete it on closing"}},
		{name: "a ClusterRole", production: list{clusterRole("reader")}, want: list{"ClusterRole/reader"}, never: list{"shared-resource"}},
		{name: "a ClusterRole that is dropped", production: append(list{clusterRole("reader")}, web...), parameters: detach},
		{name: "pods that production selects", production: web, in: "shop", parameters: suffix, want: list{"Service/web | of production also reaches", "Deployment/web"}},
		{name: "pods with another label", production: web, in: "shop", parameters: suffix + label},
	})
}

func TestClaimsTakenFromProduction(t *testing.T) {
	const (
		mounted = "volumeMounts: [{name: data, mountPath: /data}]"
		nfs     = "volumes: [{name: data, nfs: {server: 192.0.2.9, path: /uploads}}]"
	)
	balancer := list{service(annotated("mqtt", dnsName+"mqtt.example.test"), "type: LoadBalancer, loadBalancerIP: 192.0.2.7")}
	bound := list{resource("v1 PersistentVolumeClaim", "uploads", "spec: {volumeName: live}")}
	instance := list{resource("sql.cnrm.cloud.google.com/v1beta1 SQLInstance", "orders", "spec: {}")}
	pinned := list{resource("sql.cnrm.cloud.google.com/v1beta1 SQLInstance", "orders", "spec: {resourceID: live}")}
	backedUp := list{resource("postgresql.cnpg.io/v1 Cluster", "db", "spec: {backup: {barmanObjectStore: {destinationPath: 's3://app:"+password+"@backups/shop'}}}")}
	tell(t, "takes-from-production", []story{
		{name: "a DNS name and an address", production: balancer, want: list{"mqtt.example.test", "192.0.2.7"}, never: list{"shared-host"}},
		{
			name: "an Ingress's alias", want: list{"www.example.test | production's host"},
			production: list{resource("networking.k8s.io/v1 Ingress", annotated("web", "nginx.ingress.kubernetes.io/server-alias: www.example.test"), "spec: {rules: [{host: shop.example.test}]}")},
			parameters: own + ", {name: hosts, map: {shop.example.test: '${ARGOCD_APP_NAME}.example.test'}}",
		},
		{name: "both removed", production: balancer, parameters: detach},
		{name: "a headless Service", production: list{service("db", "clusterIP: None")}},
		{name: "a node port", production: list{service("web", nodePort)}, want: list{"Service/web | 30080"}, never: list{"shared-resource"}},
		{name: "a certificate", production: list{certificate("shop.example.test", publicIssuer)}, want: list{"shop.example.test | a certificate for"}},
		{name: "a certificate for a Service", production: list{certificate("db", publicIssuer)}},
		{
			name: "a host with its certificate and DNS name", want: list{"shop.example.test"},
			production: list{securedSite("web", "shop.example.test"), certificate("shop.example.test", publicIssuer), service(annotated("web", dnsName+"shop.example.test."), "")},
		},
		{name: "a volume", production: bound, want: list{"PersistentVolumeClaim/uploads | the volume live"}},
		{name: "a volume of its own", production: bound, parameters: detach},
		{name: "a share that it writes", production: list{deployment(mounted, nfs)}, want: list{"Deployment/web | 192.0.2.9:/uploads"}},
		{name: "a share that it reads", production: list{deployment("volumeMounts: [{name: data, mountPath: /data, readOnly: true}]", nfs)}},
		{name: "a node's socket", production: list{deployment(mounted, "volumes: [{name: data, hostPath: {path: /var/run/agent}}]")}, want: list{"Deployment/web | mounts /var/run/agent"}},
		{name: "a node's time zone", production: list{deployment(mounted, "volumes: [{name: data, hostPath: {path: /etc/localtime}}]")}},
		{name: "a node's network", production: list{deployment(mounted, "hostNetwork: true")}, parameters: detach, alone: true, want: list{"Deployment/web | hostNetwork"}},
		{name: "a node's port", production: list{deployment("ports: [{hostPort: 80}]", "")}, want: list{"Deployment/web | the host port 80"}},
		{name: "a share of a suspended CronJob", production: list{cronJob(pod(mounted, nfs))}, parameters: detach, never: list{"shared-host"}},
		{name: "a cloud resource", production: instance, want: list{"SQLInstance/orders"}},
		{name: "a cloud resource with a new name", production: instance, parameters: own + ", " + suffix},
		{name: "a new name for the same cloud resource", production: pinned, parameters: own + ", " + suffix, want: list{"SQLInstance/orders-*"}},
		{name: "backups", production: backedUp, want: list{"Cluster/db | backups/shop"}},
		{name: "backups in a folder of their own", production: backedUp, parameters: own + ", " + suffix, never: list{"shared-host"}},
	})
}

func TestWhatPreviewsShare(t *testing.T) {
	web := list{deployment("", ""), service("web", "selector: {app: web}")}
	tell(t, "shared-resource", []story{
		{name: "a namespace each", previews: web},
		{name: "one namespace", previews: web, in: "previews", want: list{"Namespace/previews | Deployment/web"}, never: list{"selector-overlap", "same-branch"}},
		{name: "one namespace and a suffix", previews: web, in: "previews", parameters: suffix},
		{name: "one Application", set: edits{`"shop-{{number}}"`: "shop"}, want: list{"Application/shop"}},
		{name: "a ClusterRole", previews: list{clusterRole("reader")}, want: list{"ClusterRole/reader | cluster-scoped"}},
		{name: "a ClusterRole each", previews: list{clusterRole("'${ARGOCD_APP_NAME}'")}},
		{name: "a node port", previews: list{service("web", nodePort)}, want: list{"Service/web | 30080"}},
		{name: "any node port", previews: list{service("web", "type: NodePort, ports: [{port: 80}]")}},
	})
	tell(t, "shared-host", []story{
		{name: "a DNS name", previews: list{service(annotated("mqtt", dnsName+"mqtt.example.test"), "")}, want: list{"mqtt.example.test"}},
		{name: "a DNS name each", previews: list{service(annotated("mqtt", dnsName+"'${ARGOCD_APP_NAME}.example.test'"), "")}},
	})
	budget := func(expression string) list {
		return list{deployment("", ""), resource("policy/v1 PodDisruptionBudget", "web", "spec: {selector: {matchExpressions: ["+expression+"]}}")}
	}
	tell(t, "selector-overlap", []story{
		{name: "In", previews: budget("{key: app, operator: In, values: [web]}"), in: "previews", parameters: suffix, want: list{"Deployment/web-*", "PodDisruptionBudget/web-*"}},
		{name: "NotIn", previews: budget("{key: app, operator: NotIn, values: [web]}"), in: "previews", parameters: suffix, want: list{"Deployment/web-*"}},
		{name: "Exists", previews: budget("{key: tier, operator: Exists}"), in: "previews", parameters: suffix, want: list{"Deployment/web-*"}},
		{name: "a suffix alone", previews: web, in: "previews", parameters: suffix, want: list{"Service/web-* | commonLabels", "Deployment/web-*"}},
		{name: "a suffix and a label", previews: web, in: "previews", parameters: suffix + `, {name: commonLabels, map: {pr: "{{number}}"}}`},
		{name: "the same labels in other namespaces", previews: web, parameters: own + ", " + suffix},
	})
	tell(t, "same-branch", []story{
		{name: "the branch alone", set: edits{"pr-{{number}}": "pr-{{branch_slug}}"}, want: list{"ApplicationSet/shop | Namespace/pr-fix-cart"}, never: list{"shared-resource"}},
		{name: "the branch and the number", set: edits{"pr-{{number}}": "pr-{{number}}-{{branch_slug}}"}},
	})
}

func TestCertificatePerPreview(t *testing.T) {
	const (
		host     = "${ARGOCD_APP_NAME}.example.test"
		wildcard = own + ", {name: tlsSecret, string: wildcard}"
	)
	both := list{securedSite("web", host), certificate(host, publicIssuer)}
	many := list{securedSite("web", host), securedSite("api", "api-"+host), securedSite("admin", "admin-"+host)}
	inPod := list{site(host), certificate(host, publicIssuer), deployment("", "volumes: [{name: tls, secret: {secretName: site-tls}}]")}
	local := resource("cert-manager.io/v1 Issuer", "local", "spec: {selfSigned: {}}")
	tell(t, "certificate-per-preview", []story{
		{name: "an annotation", previews: many[:1], want: list{"Ingress/web | tlsSecret"}},
		{name: "an annotation and a suffix", previews: many[:1], parameters: own + ", " + suffix, want: list{"Ingress/web-*"}},
		{name: "a Certificate", previews: list{site(host), certificate(host, publicIssuer)}, want: list{"Certificate/site | tlsSecret"}},
		{name: "both", previews: both, want: list{"ApplicationSet/shop | Certificate/site, Ingress/web"}},
		{name: "many Ingresses", previews: many, parameters: own + ", " + suffix, want: list{"ApplicationSet/shop | tlsSecret"}},
		{name: "the remedy for both", previews: both, parameters: wildcard},
		{name: "the remedy for many", previews: many, parameters: wildcard},
		{name: "for no route", previews: list{certificate(host, publicIssuer)}, want: list{"Certificate/site | Drop it"}},
		{name: "read by a pod", previews: inPod, want: list{"Certificate/site | Drop it"}},
		{name: "signed locally", previews: list{certificate(host, "{name: local}"), local}},
		{name: "for a Service", previews: list{certificate("db", publicIssuer)}},
	})
}
