package check_test

import (
	"strings"
	"testing"
)

const generated = own + `, {name: generateMissing, string: "true"}`

func reading(fields string) string { return deployment(fields, "") }

func fromSecret(variable, key string) string {
	return reading("env: [{name: " + variable + ", valueFrom: {secretKeyRef: {name: app, key: " + key + "}}}]")
}

func TestSharedData(t *testing.T) {
	at := func(settings string) list { return list{configMap(settings)} }
	none := list{service("web", "")}
	tell(t, "shared-data", []story{
		{name: "a queue", production: none, previews: at("A: 'redis://uat.example.test/0'"), want: list{"uat.example.test | type: redis"}},
		{name: "a host and a name", production: none, previews: at("DB_HOST: uat.example.test, DB_NAME: shop"), want: list{"uat.example.test"}},
		{name: "a bucket", production: none, previews: at("S3_BUCKET: uat-uploads"), want: list{"uat-uploads"}},
		{name: "a database each", production: none, previews: at("A: 'postgres://uat.example.test/${ARGOCD_APP_NAME}'")},
		{name: "a name each", production: none, previews: at("DB_HOST: uat.example.test, DB_NAME: '${ARGOCD_APP_NAME}'")},
		{name: "mail", production: none, previews: at("SMTP_HOST: relay.example.test")},
		{name: "cut", production: at("A: 'redis://uat.example.test/0'"), parameters: detach, alone: true},
		{name: "production's is another finding", production: at("A: 'redis://uat.example.test/0'")},
		{name: "the bucket of a service", production: at("S3_BUCKET: uploads"), never: list{"production-address"},
			parameters: own + `, {name: services, string: "{files: {type: s3, buckets: [uploads]}}"}`},
	})
}

func TestAnAddressThatSetGaveIsProductionsOnlyIfItIsTheSame(t *testing.T) {
	production := list{configMap("URL: 'postgres://app@orders.example.test/x'")}
	set := func(user string) string {
		return own + `, {name: set, map: {URL: "postgres://` + user + `@orders.example.test/x"}}`
	}
	tell(t, "production-address", []story{
		{name: "the same", production: production, parameters: set("app"), want: list{"orders.example.test"}},
		{name: "another user", production: production, parameters: set("preview")},
	})
}

func TestMadeUpCredential(t *testing.T) {
	tell(t, "made-up-credential", []story{
		{name: "another party's", production: list{fromSecret("STRIPE_API_KEY", "k")}, parameters: generated, want: list{"Secret/app | STRIPE_API_KEY"}},
		{name: "its own", production: list{fromSecret("SESSION_SECRET", "k")}, parameters: generated},
		{name: "a server", production: list{fromSecret("REDIS_URL", "k")}, parameters: generated, want: list{"REDIS_URL | Secret/app/k: \"${services.redis.url}\""}},
		{name: "a URL with a random part", production: list{fromSecret("REDIS_URL", "k"), service("cache", "")},
			parameters: own + `, {name: set, map: {Secret/app/k: "redis://:${random.a}@cache"}}`},
		{name: "a key pair", production: list{fromSecret("JWT_PRIVATE_KEY", "k")}, parameters: generated, want: list{"JWT_PRIVATE_KEY"}},
		{name: "unknown keys", production: list{reading("envFrom: [{secretRef: {name: app}}]")}, parameters: generated, want: list{"Secret/app | may lack some"}},
	})
}

func TestWhatElseIsMissing(t *testing.T) {
	app := resource("v1 Secret", "app", "stringData: {mode: plain}")
	gateway := resource("gateway.networking.k8s.io/v1 HTTPRoute", "web", "spec: {parentRefs: [{name: edge, namespace: infra}]}")
	labelled := "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {edge: 'true', app.kubernetes.io/name: shop}}}"
	tell(t, "missing-reference", []story{
		{name: "a key", production: list{app, fromSecret("A", "token")}, want: list{"Secret/app/token"}},
		{name: "a key that is there", production: list{app, fromSecret("A", "mode")}},
		{name: "a host", production: list{configMap("DB_HOST: postgres")}, want: list{"Service/postgres"}},
		{name: "a host with a Service", production: list{configMap("DB_HOST: postgres, CACHE_HOST: localhost"), service("postgres", "")}},
		{name: "a Gateway's label", production: list{labelled, gateway}, parameters: detach, want: list{"Namespace/shop | lacks edge of"}},
		{name: "kept", production: list{labelled, gateway}, parameters: keep("Namespace/shop")},
		{name: "no Gateway", production: list{labelled, app}, parameters: detach},
	})
}

func TestNamesThatFailLater(t *testing.T) {
	long := strings.Repeat("a", 52)
	tell(t, "invalid-name", []story{
		{name: "a StatefulSet", production: list{resource("apps/v1 StatefulSet", long+"a", "")}, want: list{"StatefulSet/" + long + "a"}},
		{name: "one that fits", production: list{resource("apps/v1 StatefulSet", long, "")}},
		{name: "a commonName", production: list{resource("cert-manager.io/v1 Certificate", "web", "spec: {commonName: "+long+".example.test}")}, want: list{"Certificate/web"}},
		{name: "an image", production: list{"{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c, image: $REGISTRY/web}]}}"}, want: list{"Pod/web"}},
	})
}

func TestTheVerdict(t *testing.T) {
	for want, s := range map[string]story{
		"nothing in the manifests stops a preview from starting.":  {},
		"does not start, because of missing-reference Secret/app.": {production: list{fromSecret("A", "k")}},
		"because of cut-address orders.example.test.":              {production: list{configMap("A: 'postgres://orders.example.test'")}, parameters: detach},
		"look first at cut-address relay.example.test.":            {production: list{configMap("SMTP_HOST: relay.example.test")}, parameters: detach},
		"starting. Mend the errors before you apply it.":           {production: list{dbSecret("PASSWORD: " + password)}},
	} {
		report := s.check(t)
		if starts := !strings.Contains(want, "because"); !strings.HasSuffix(report.Verdict(), want) || report.Starts() != starts || strings.Contains(report.JSON(), `"blocks": true`) == starts {
			t.Errorf("want %q, got %s", want, report.JSON())
		}
	}
}
