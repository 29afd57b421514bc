package preview_test

import (
	"fmt"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
)

func TestDetachDropsWhatIsNotThePreviewsToOwn(t *testing.T) {
	rows := map[string]row{
		"a kept one":          stays("{apiVersion: example.test/v1, kind: Kept, metadata: {name: x}}"),
		"a harmless kind":     stays("{apiVersion: traefik.io/v1alpha1, kind: TLSOption, metadata: {name: x}}"),
		"the proxy's default": dropped("{apiVersion: traefik.io/v1alpha1, kind: TLSOption, metadata: {name: default}}"),
	}
	for kind, apiVersion := range map[string]string{
		"ClusterRole": "rbac.authorization.k8s.io/v1", "SQLInstance": "sql.cnrm.cloud.google.com/v1beta1", "Bucket": "s3.services.k8s.aws/v1alpha1",
		"TargetGroupBinding": "elbv2.k8s.aws/v1beta1", "ExternalSecret": "external-secrets.io/v1", "SealedSecret": "bitnami.com/v1alpha1", "ScaledJob": "keda.sh/v1alpha1",
		"Database": "example.test/v1", "Endpoints": "v1", "EndpointSlice": "discovery.k8s.io/v1", "HelmRelease": "helm.toolkit.fluxcd.io/v2",
		"GrafanaDashboard": "grafana.integreatly.org/v1beta1", "ObjectStore": "barmancloud.cnpg.io/v1",
	} {
		rows[kind] = dropped(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}}", apiVersion, kind))
	}
	wantRows(t, rows, detaching("keep=Kept/*")...)
}

func TestDetachStripsCredentialsAndClaims(t *testing.T) {
	const (
		identity = "aadpodidbinding: live, "
		account  = "serviceAccountTemplate: {metadata: {annotations: {iam.gke.io/gcp-service-account: live}}}, "
	)
	wantRows(t, map[string]row{
		"an account's role": changes("{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, annotations: {eks.amazonaws.com/role-arn: r, note: a}}}", "eks.amazonaws.com/role-arn: r, ", ""),
		"a selected identity": changes(deployment+"spec: {selector: {matchLabels: {"+identity+"app: a}}, template: {metadata: {labels: {"+identity+"app: a}}, spec: {containers: []}}}}",
			identity, ""),
		"an operator's account":     changes("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {"+account+"instances: 1}}", account, ""),
		"a Service that selects it": changes("{apiVersion: v1, kind: Service, metadata: {name: s, labels: {"+identity+"app: a}}, spec: {selector: {"+identity+"app: a}}}", identity, ""),
		"a key in data":             stays(configMap + "data: {aadpodidbinding: live}}"),
		"an order to copy":          changes("{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {kubed.appscode.com/sync: x, note: a}}}", "kubed.appscode.com/sync: x, ", ""),
		"fixed addresses": changes(service+"spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.1, externalIPs: [192.0.2.2], ports: [{nodePort: 30080, port: 80}]}}",
			"loadBalancerIP: 192.0.2.1, externalIPs: [192.0.2.2], ", "", "nodePort: 30080, ", ""),
		"a bound claim": changes(claim+"spec: {volumeName: v, selector: {matchLabels: {a: b}}, storageClassName: '', volumeMode: Block}}",
			"volumeName: v, selector: {matchLabels: {a: b}}, storageClassName: '', ", ""),
		"a claim's class": stays(claim + "spec: {storageClassName: fast}}"),
		"DNS records":     dropped("{apiVersion: externaldns.k8s.io/v1alpha1, kind: DNSEndpoint, metadata: {name: d}, spec: {endpoints: [{dnsName: shop.test}]}}"),
	}, detaching()...)
}

func TestADNSNameStaysOnlyIfItIsThePreviews(t *testing.T) {
	const named = "{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {external-dns.alpha.kubernetes.io/hostname: '%s'}}}"
	built := movedFromShop()
	built.Filled = []fill.Text{{Source: "pr-${PR}.test", Text: "pr-7.test"}}
	result, err := run(t, built, fmt.Sprintf(named, "a.test,mail.test,pr-7.test,same.test"), detaching("hosts=a.test=a-7.test", "hosts=same.test=same.test")...)
	wantManifests(t, withoutNamespace(t, result), err, fmt.Sprintf(named, "a-7.test,pr-7.test"))
}

func TestSeveralNamespacesBecomeOne(t *testing.T) {
	const own = "{apiVersion: v1, kind: Namespace, metadata: {name: pr-7, labels: {%skustomize-preview/preview: 'true'}}}" + and
	in := func(namespace, value string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: %s}, data: {a: %s}}", namespace, value) + and
	}
	built := movedFromShop()
	built.Move.From, built.Move.Pending = "", true
	parameters := detaching("detachFrom=jobs")
	for name, r := range map[string]row{
		"equal ones merge":     {in("shop", "a") + in("jobs", "a"), fmt.Sprintf(own, "") + in("pr-7", "a")},
		"a namesake elsewhere": {in("watched", "b") + in("shop", "a") + in("other", "c"), fmt.Sprintf(own, "") + in("pr-7", "a")},
		"only the mode is inherited": {
			"{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {istio-injection: enabled, tier: live}, annotations: {argocd.argoproj.io/sync-options: Delete=false}}}",
			fmt.Sprintf(own, "istio-injection: enabled, "),
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := run(t, built, r.before, parameters...)
			wantManifests(t, withoutFence(result), err, r.after)
		})
	}
	_, err := run(t, built, in("shop", "a")+in("jobs", "b"), parameters...)
	wantError(t, err, "ConfigMap/c is in both shop and jobs, and differs")
}
