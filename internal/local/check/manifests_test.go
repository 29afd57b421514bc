package check_test

import (
	"fmt"
	"strings"
)

// resource writes one as a line of YAML. Kind has its apiVersion in front, and name may go on with other metadata.
func resource(kind, name, fields string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, fields)
}

func annotated(name, annotations string) string { return name + ", annotations: {" + annotations + "}" }

func configMap(data string) string { return resource("v1 ConfigMap", "settings", "data: {"+data+"}") }

func dbSecret(data string) string { return resource("v1 Secret", "db", "stringData: {"+data+"}") }

func service(name, spec string) string { return resource("v1 Service", name, "spec: {"+spec+"}") }

// pod writes a pod template. Container and spec have more fields for those two.
func pod(container, spec string) string {
	return "{metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: example.test/web:1, " + container + "}], " + spec + "}}"
}

func deployment(container, spec string) string {
	return resource("apps/v1 Deployment", "web", "spec: {selector: {matchLabels: {app: web}}, template: "+pod(container, spec)+"}")
}

func job(name string) string {
	return resource("batch/v1 Job", name, "spec: {template: "+pod("", "")+"}")
}

func cronJob(template string) string {
	return resource("batch/v1 CronJob", "invoices", "spec: {schedule: '0 * * * *', jobTemplate: {spec: {template: "+template+"}}}")
}

func ingress(name, spec string) string {
	return resource("networking.k8s.io/v1 Ingress", name, "spec: {"+spec+"}")
}

// rule writes an Ingress's rule. It has no host for "".
func rule(host, backend string) string {
	paths := "http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: " + backend + ", port: {number: 80}}}}]}"
	if host == "" {
		return "{" + paths + "}"
	}
	return "{host: '" + host + "', " + paths + "}"
}

func site(host string) string { return ingress("web", "rules: ["+rule(host, "web")+"]") }

// securedSite has cert-manager order its certificate.
func securedSite(name, host string) string {
	tls := "tls: [{hosts: ['" + host + "'], secretName: " + name + "-tls}]"
	return ingress(annotated(name, "cert-manager.io/cluster-issuer: acme"), tls+", rules: ["+rule(host, "web")+"]")
}

func certificate(domain, issuer string) string {
	return resource("cert-manager.io/v1 Certificate", "site", "spec: {secretName: site-tls, dnsNames: ['"+domain+"'], issuerRef: "+issuer+"}")
}

func httpRoute(spec string) string {
	return resource("gateway.networking.k8s.io/v1 HTTPRoute", "web", "spec: {parentRefs: [{name: public, namespace: edge}], "+spec+"}")
}

func externalSecret(store, key string) string {
	return resource("external-secrets.io/v1 ExternalSecret", "db", "spec: {secretStoreRef: {kind: ClusterSecretStore, name: "+store+"}, dataFrom: [{extract: {key: "+key+"}}]}")
}

func sealedSecret(name, data string) string {
	return resource("bitnami.com/v1alpha1 SealedSecret", name, "spec: {encryptedData: {token: "+data+"}}")
}
