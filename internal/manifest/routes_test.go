package manifest_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func TestHostsOfEachRouteKind(t *testing.T) {
	const (
		hostnames = "{hostnames: [a.test]}"
		listeners = "{listeners: [{hostname: a.test}, {name: any}]}"
		traefik   = "{routes: [{match: 'Host(`a.test`) && Path(`/b.test`)'}]}"
		sni       = "{routes: [{match: 'HostSNI(`a.test`)'}, {match: 'HostSNI(`*`)'}]}"
	)
	for _, c := range []struct{ apiVersion, kind, spec, want string }{
		{"networking.k8s.io/v1", "Ingress", "{rules: [{host: a.test}, {}], tls: [{hosts: [b.test, '*.test']}]}", "a.test b.test certificate:*.test"},
		{"extensions/v1beta1", "Ingress", "{rules: [{host: '*.a.test'}]}", "*.a.test"},
		{"gateway.networking.k8s.io/v1", "HTTPRoute", hostnames, "a.test"},
		{"gateway.networking.k8s.io/v1", "GRPCRoute", hostnames, "a.test"},
		{"gateway.networking.k8s.io/v1alpha2", "TLSRoute", hostnames, "a.test"},
		{"gateway.networking.k8s.io/v1", "Gateway", listeners, "a.test"},
		{"gateway.networking.k8s.io/v1", "ListenerSet", listeners, "a.test"},
		{"gateway.networking.x-k8s.io/v1alpha1", "XListenerSet", listeners, "a.test"},
		{"route.openshift.io/v1", "Route", "{host: a.test}", "a.test"},
		{"projectcontour.io/v1", "HTTPProxy", "{virtualhost: {fqdn: a.test}}", "a.test"},
		{"traefik.io/v1alpha1", "IngressRoute", traefik, "a.test"},
		{"traefik.containo.us/v1alpha1", "IngressRoute", traefik, "a.test"},
		{"traefik.io/v1alpha1", "IngressRouteTCP", sni, "a.test"},
		{"traefik.containo.us/v1alpha1", "IngressRouteTCP", sni, "a.test"},
		{"networking.istio.io/v1", "VirtualService", "{gateways: [mesh, edge], hosts: [a.test, web, web.shop.svc.cluster.local, '*']}", "a.test"},
		{"networking.istio.io/v1", "VirtualService", "{gateways: [mesh], hosts: [a.test]}", ""},
		{"example.test/v1", "Ingress", "{rules: [{host: a.test}]}", ""},
	} {
		var got []string
		for _, host := range manifest.Hosts(object(t, "{apiVersion: "+c.apiVersion+", kind: "+c.kind+", spec: "+c.spec+"}")) {
			if host.Wildcard {
				host.Name = "certificate:" + host.Name
			}
			got = append(got, host.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s %s: got %v, want %s", c.apiVersion, c.kind, got, c.want)
		}
	}
}
