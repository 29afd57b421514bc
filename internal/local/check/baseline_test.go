package check_test

import (
	"slices"
	"strings"
	"testing"
)

const (
	onStaging  = `, {name: baseline, string: staging}`
	onShop     = `, {name: baseline, string: shop}`
	onlyWeb    = `, {name: only, string: web}`
	denyEgress = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, policyTypes: [Egress]}}`
)

// webCallsCart has web, with that container, and cart behind a Service.
func webCallsCart(container string, more ...string) list {
	workload := func(name, container string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ` + name + `}, spec: {template: {metadata: {labels: {app: ` + name + `}}, spec: {containers: [` + container + `]}}}}`
	}
	service := `{apiVersion: v1, kind: Service, metadata: {name: cart}, spec: {selector: {app: cart}, ports: [{port: 80}]}}`
	return slices.Concat(list{workload("web", container), workload("cart", "{name: c}"), service}, more)
}

const callsCart = `{name: c, args: ["http://cart", "cart-0.cart"]}`

func TestABaselineMustNotBeProduction(t *testing.T) {
	shop := webCallsCart(callsCart)
	tell(t, "reaches-production", []story{
		{name: "with no workload listed", production: shop, parameters: detach + onShop, want: list{"Namespace/shop | the baseline is production's"}},
		{name: "once, not for each address", production: shop, parameters: detach + onShop + onlyWeb, want: list{"Namespace/shop"}},
		{name: "by detachFrom alone", production: shop, parameters: detach + onShop, alone: true, want: list{"Namespace/shop | If shop is not production"}},
		{name: "by --against alone", production: shop, parameters: own + onShop, want: list{"Namespace/shop"}},
		{name: "staging", production: shop, parameters: detach + onStaging + onlyWeb},
		{name: "previews of staging's overlay", production: shop, parameters: own + `, {name: detachFrom, array: [shop, staging]}` + onStaging + onlyWeb},
		{
			name: "an address that only did not write", parameters: detach + onStaging + onlyWeb + ", {name: allow, array: [namespace/shop]}",
			production: webCallsCart(`{name: c, args: ["cart-0.cart", "http://ledger.shop.svc"]}`), want: list{"ledger.shop.svc"},
		},
	})
}

func TestAWorkloadWaitsForAJobThatIsLeftToTheBaseline(t *testing.T) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {template: {spec: {containers: [{name: c}]}}}}`
	waits := webCallsCart(`{name: c, args: [wait, job/migrate]}`, job)
	tell(t, "missing-reference", []story{
		{name: "dropped", production: waits, parameters: detach + onStaging + onlyWeb, want: list{"Job/migrate | awaited by Deployment/web"}},
		{name: "kept", production: waits, parameters: detach + onStaging + onlyWeb + `, {name: keep, array: [Job/migrate]}`},
		{name: "another Job", production: webCallsCart(`{name: c, args: [wait, job/migrate-more]}`, job), parameters: detach + onStaging + onlyWeb},
	})
}

func TestTheBaselineCannotHaveAPreviewsOwnName(t *testing.T) {
	shop := webCallsCart(callsCart)
	named := slices.Clone(shop)
	named[2] = strings.Replace(named[2], "{name: cart}", `{name: "${ARGOCD_APP_NAME}-cart"}`, 1)
	tell(t, "missing-reference", []story{
		{name: "a name of its own", production: shop, previews: named, parameters: detach + onStaging + onlyWeb, want: list{"Service/shop-*-cart | -cart.staging.svc"}},
		{name: "the parameter's suffix", production: shop, parameters: detach + onStaging + onlyWeb + ", " + suffix},
		{name: "everything runs", production: shop, previews: named, parameters: detach + onStaging},
	})
}

func TestAListedWorkloadThatNoRequestReachesIsNotChecked(t *testing.T) {
	const (
		entry = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}}`
		job   = `{apiVersion: batch/v1, kind: Job, metadata: {name: seed}, spec: {template: {spec: {containers: [{name: c}]}}}}`
	)
	for name, c := range map[string]struct {
		resources list
		isGap     bool
	}{
		"no call":  {webCallsCart("{name: c}", job, entry), true},
		"a call":   {webCallsCart(callsCart, job, entry), false},
		"no entry": {webCallsCart("{name: c}", job), false},
	} {
		report := story{production: c.resources, parameters: detach + onStaging + `, {name: only, string: "cart, seed"}`}.check(t)
		if gaps := strings.Join(report.NotChecked, "; "); strings.Contains(gaps, "that requests reach Deployment/cart, ") != c.isGap || strings.Contains(gaps, "seed") {
			t.Errorf("%s: got %s", name, gaps)
		}
	}
}

func TestPoliciesThatKeepAPreviewFromTheBaseline(t *testing.T) {
	allowing := func(rule string) list {
		return webCallsCart(callsCart, denyEgress,
			`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}, spec: {podSelector: {matchLabels: {app: web}}, egress: [`+rule+`]}}`)
	}
	const sparse = own + onStaging + onlyWeb
	blocked := list{"Deployment/web | call Deployment/cart in the baseline staging"}
	tell(t, "baseline-blocked", []story{
		{name: "no policy", production: webCallsCart(callsCart), parameters: sparse},
		{name: "no egress", production: webCallsCart(callsCart, denyEgress), parameters: sparse, want: blocked},
		{name: "the fence admits it", production: webCallsCart(callsCart, denyEgress), parameters: detach + onStaging + onlyWeb},
		{name: "no call", production: webCallsCart("{name: c}", denyEgress), parameters: sparse},
		{name: "everything runs", production: webCallsCart(callsCart, denyEgress), parameters: detach + onStaging},
		{name: "its own namespace", production: allowing(`{to: [{podSelector: {matchLabels: {app: cart}}}]}`), parameters: sparse, want: blocked},
		{name: "DNS", production: allowing(`{ports: [{port: 53, protocol: UDP}]}`), parameters: sparse, want: blocked},
		{name: "other pods", production: allowing(`{to: [{namespaceSelector: {}, podSelector: {matchLabels: {app: dns}}}]}`), parameters: sparse, want: blocked},
		{name: "another namespace", production: allowing(`{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: logs}}}]}`), parameters: sparse, want: blocked},
		{name: "the baseline", production: allowing(`{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: staging}}}]}`), parameters: sparse},
		{name: "a range of addresses", production: allowing(`{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}`), parameters: sparse},
		{name: "the internet", production: allowing(`{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 100.64.0.0/10, 172.0.0.0/8, 192.168.0.0/16]}}]}`), parameters: sparse, want: blocked},
		{name: "all but one range", production: allowing(`{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}`), parameters: sparse},
		{name: "anywhere", production: allowing(`{}`), parameters: sparse},
	})
}
