package preview_test

import "testing"

func TestEveryRouteThatEndsTLSSharesOneCertificate(t *testing.T) {
	const (
		secured     = webIngress + "spec: {rules: [{host: a.test}], tls: [{secretName: wildcard}]}}"
		certificate = and + "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: own, dnsNames: ['*.test']}}"
		gateway     = "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: g}, spec: {listeners: [{tls: "
		issuer      = "cert-manager.io/cluster-issuer: acme, "
	)
	wantRows(t, map[string]row{
		"an Ingress": changes(webIngress+"spec: {tls: [{secretName: own}]}}", "own", "wildcard"),
		"plain HTTP": stays(webIngress + "spec: {rules: [{host: a.test}]}}"),
		"by annotation": changes("{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i, annotations: {"+issuer+"note: a}}, spec: {rules: [{host: a.test}]}}",
			issuer, "", "spec: {", "spec: {tls: [{hosts: [a.test], secretName: wildcard}], "),
		"a Gateway":             changes(gateway+"{certificateRefs: [{name: own, namespace: certs}]}}]}}", "name: own, namespace: certs", "kind: Secret, name: wildcard"),
		"passed through":        stays(gateway + "{mode: Passthrough}}]}}"),
		"a route's Certificate": {secured + certificate, secured},
		"another Certificate":   stays(configMap + "data: {}}" + certificate),
		"one that a pod reads": changes(webIngress+"spec: {rules: [{host: a.test}], tls: [{secretName: old}]}}"+certificate+and+
			"{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{secret: {secretName: own}}]}}", "old", "wildcard"),
	}, "tlsSecret=wildcard")
}
