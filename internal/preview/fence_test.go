package preview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// wantFence takes targets such as 10.0.0.1:80 or namespace/shop:80, with spaces between them, for the pods of web.
func wantFence(t *testing.T, resources string, parameters []string, open, closed string) {
	t.Helper()
	result, err := run(t, movedFromShop(), resources, detaching(parameters...)...)
	if err != nil {
		t.Fatal(err)
	}
	objects := manifesttest.Parse(t, strings.Join(result.Manifests, and))
	if id := manifest.Identify(objects[1]); id.Name != preview.FenceName {
		t.Errorf("%s comes after the Namespace", id)
	}
	for want, targets := range map[bool]string{true: open, false: closed} {
		for target := range strings.FieldsSeq(targets) {
			at := strings.LastIndexByte(target, ':')
			if manifesttest.MayConnect(objects, "web", target[:at], target[at+1:]) != want {
				t.Errorf("whether %s is open should be %v", target, want)
			}
		}
	}
}

func TestTheFenceAdmitsOnlyItsOwnDNSAndThePublicWeb(t *testing.T) {
	wantFence(t, variables(), nil,
		"namespace/pr-7:5432 169.254.20.10:53 namespace/openshift-dns:5353 203.0.113.9:443 203.0.113.9:80",
		`namespace/shop:80 namespace/shop:443 203.0.113.9:5432 10.1.2.3:443 172.20.0.1:80 192.168.1.1:443 100.64.0.1:443 240.0.0.1:80 2001:db8::1:443
		169.254.169.254:80 168.63.129.16:80 100.100.100.200:80 10.96.0.1:6443 namespace/istio-system:15012`)
}

func TestAllowOpensTheFence(t *testing.T) {
	for name, c := range map[string]struct{ resources, parameters, open, closed string }{
		"a Service":        {variables(), "allow=otel.monitoring.svc:4317", "namespace/monitoring:14317", "namespace/shop:4317"},
		"a namespace":      {variables(), "allow=namespace/shared", "namespace/shared:1", "namespace/shop:1"},
		"a network":        {variables(), "allow=10.9.0.7/16:9092 allow=[fd00::5]:5432", "10.9.1.1:9092 fd00::5:5432", "10.9.1.1:5432 10.8.0.1:9092"},
		"an address":       {variables(), "allow=10.9.0.7", "10.9.0.7:1", "10.9.0.8:1"},
		"a host and port":  {variables(), "allow=one.example.com:80", "10.1.2.3:80", "10.1.2.3:443 169.254.169.254:80 168.63.129.16:80"},
		"a URL's port":     {variables("A=postgres://one.example.com:6543/x"), "allow=one.example.com", "10.1.2.3:6543", "10.1.2.3:5432"},
		"a scheme's port":  {variables("A=redis://one.example.com"), "allow=one.example.com", "10.1.2.3:6379", "10.1.2.3:5432"},
		"a port beside it": {variables("DB_HOST=one.example.com", "DB_PORT=6543"), "allow=one.example.com", "10.1.2.3:6543", "10.1.2.3:5432"},
		"a SQL proxy":      {variables(), "allow=acme-test:europe-west1:orders", "10.1.2.3:3307", "10.1.2.3:5432"},
		"the baseline":     {variables(), "baseline=staging", "namespace/staging:80", "namespace/shop:80"},
		"a new Service":    {variables("A=postgres://db.live.svc"), "hosts=db.live.svc=db.test-data.svc", "namespace/test-data:5432", "namespace/live:5432"},
		"a new host":       {variables("A=mysql://a.example.com"), "hosts=a.example.com=b.example.com", "10.1.2.3:3306", "10.1.2.3:443"},
		"a new IP":         {variables("A=mysql://a.example.com"), "hosts=a.example.com=10.9.0.7", "10.9.0.7:3306", "10.9.0.7:22"},
		"a route's host": {
			webIngress + "spec: {rules: [{host: shop.test}]}}" + and + variables("A=https://shop.test"), "hosts=shop.test=pr.test", "", "10.1.2.3:443 10.1.2.3:80",
		},
	} {
		t.Run(name, func(t *testing.T) { wantFence(t, c.resources, strings.Fields(c.parameters), c.open, c.closed) })
	}
}

func TestAMeshsControlPlaneIsOpenWhereItInjects(t *testing.T) {
	const injected = deployment + "spec: {template: {metadata: {annotations: {%s}}}}}"
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {istio-injection: %s}}}" + and
	wantFence(t, fmt.Sprintf(namespace, "enabled")+variables(), nil, "namespace/istio-system:15012", "namespace/istio-system:8080 namespace/linkerd:8086")
	wantFence(t, fmt.Sprintf(namespace, "disabled")+variables(), nil, "", "namespace/istio-system:15012")
	wantFence(t, fmt.Sprintf(injected, "linkerd.io/inject: enabled"), nil, "namespace/linkerd:8086", "namespace/istio-system:15012")
}

func TestOnlyPodsThatNeedTheAPIServerReachIt(t *testing.T) {
	const (
		binding  = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: bound}]}" + and
		workload = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {selector: {matchLabels: {app: %[1]s}}, template: {spec: {serviceAccountName: %s}}}}"
		api      = "10.96.0.1:443 10.0.0.1:6443"
	)
	wantFence(t, binding+fmt.Sprintf(workload, "web", "bound"), nil, api, "10.0.0.1:5432")
	wantFence(t, binding+fmt.Sprintf(workload, "web", "other")+and+fmt.Sprintf(workload, "leader", "bound"), nil, "", api)

	result, err := run(t, movedFromShop(), binding+"{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {serviceAccountName: bound}}}}"+and+
		"{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}}", detaching()...)
	all := strings.Join(result.Manifests, "\n")
	for _, want := range []string{
		`"podSelector":{"matchLabels":{"cnpg.io/cluster":"db"}}`, `"podSelector":{"matchLabels":{"kustomize-preview/api-server":"true"}}`,
		`"template":{"metadata":{"labels":{"kustomize-preview/api-server":"true"}}`,
	} {
		if !strings.Contains(all, want) {
			t.Errorf("%v: there is no %s in %s", err, want, all)
		}
	}
}

func TestProductionsPoliciesDoNotOpenTheFence(t *testing.T) {
	const (
		policy = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}, spec: {podSelector: {}, policyTypes: [Egress]%s}}"
		cilium = "{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: p}, spec: {%segress: [{toEntities: [world]}]}}"
		named  = "{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}}]}"
	)
	with := func(rule string) string { return fmt.Sprintf(policy, ", egress: ["+rule+"]") }
	goes := func(rule string) row { return row{with(rule), fmt.Sprintf(policy, "")} }
	wantRows(t, map[string]row{
		"everything":            goes("{}"),
		"a port":                goes("{ports: [{port: 5432}]}"),
		"a range from DNS's":    goes("{ports: [{port: 53, endPort: 6000}]}"),
		"every namespace":       goes("{to: [{namespaceSelector: {}, podSelector: {}}]}"),
		"another namespace":     goes(fmt.Sprintf(named, "databases")),
		"the web, private too":  goes("{to: [{ipBlock: {cidr: 0.0.0.0/0}}], ports: [{port: 443}]}"),
		"one peer too many":     goes("{to: [{podSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8}}]}"),
		"its own pods":          stays(with("{to: [{podSelector: {matchLabels: {app: db}}}]}")),
		"DNS":                   stays(with("{to: [{namespaceSelector: {}}], ports: [{port: 53, protocol: UDP}]}")),
		"a public site":         stays(with("{to: [{ipBlock: {cidr: 203.0.113.0/24}}], ports: [{port: 443}]}")),
		"an allowed namespace":  stays(with(fmt.Sprintf(named, "shared"))),
		"Cilium's":              changes(fmt.Sprintf(cilium, "ingress: [{}], "), ", egress: [{toEntities: [world]}]", ""),
		"Cilium's, egress only": dropped(fmt.Sprintf(cilium, "")),
	}, detaching("allow=namespace/shared")...)
	_, err := run(t, movedFromShop(), strings.Replace(with("{}"), "name: p", "name: "+preview.FenceName, 1), detaching()...)
	wantError(t, err, "has a name that the preview's own policies use")
}
