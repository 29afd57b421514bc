package check_test

import "testing"

func allow(entry string) string { return detach + ", {name: allow, array: [" + entry + "]}" }

func keep(entry string) string { return detach + ", {name: keep, array: [" + entry + "]}" }

func TestEachCutAddressComesWithItsEntryForAllow(t *testing.T) {
	orders := list{configMap("A: 'postgres://orders.example.test:6543/x'"), dbSecret("B: 'postgres://orders.example.test:6543/y'")}
	tell(t, "cut-address", []story{
		{name: "one for all holders", production: orders, parameters: detach, never: list{"production-address"}, want: list{"orders.example.test | replaces: [orders.example.test]"}},
		{name: "not production's", production: orders, alone: true, parameters: detach, want: list{"orders.example.test | add orders.example.test:6543 to the parameter allow"}},
		{name: "the remedy", production: orders, parameters: allow("'orders.example.test:6543'")},
		{name: "a Service", production: list{configMap("A: 'otel.monitoring:4317'")}, parameters: detach, want: list{"otel.monitoring | allow: [otel.monitoring.svc]"}},
		{name: "its remedy", production: list{configMap("A: 'otel.monitoring:4317'")}, parameters: allow("otel.monitoring.svc")},
		{name: "production's", production: list{configMap("A: search.shop.svc")}, parameters: detach, never: list{"reaches-production"}, want: list{"search.shop.svc | It is production's"}},
		{name: "a port that is closed", production: list{configMap("A: 'https://a.example.test:8443'")}, parameters: detach, want: list{"a.example.test | is blocked"}},
		{name: "kept endpoints", production: list{resource("v1 Endpoints", "db", "subsets: [{addresses: [{ip: 10.0.0.5}]}]")}, parameters: keep("Endpoints/db"), want: list{"10.0.0.5 | is blocked"}},
		{name: "a public site", production: list{configMap("A: 'https://a.example.test'")}, parameters: detach},
		{name: "in what is suspended", production: list{cronJob(pod("args: ['redis://a.example.test']", ""))}, parameters: detach},
		{name: "not detached", production: orders},
	})
}

func TestEachDroppedKindComesWithItsEntryForKeep(t *testing.T) {
	ledger := list{resource("books.example.test/v1 Ledger", "main", "spec: {}"), configMap("")}
	tell(t, "dropped-kind", []story{
		{name: "unknown", production: ledger, parameters: detach + ", " + suffix, want: list{"Ledger/main-* | keep: [Ledger/main]"}},
		{name: "the remedy", production: ledger, parameters: keep("Ledger/main") + ", " + suffix},
		{name: "endpoints", production: list{resource("v1 Endpoints", "db", "subsets: []")}, parameters: detach, want: list{"Endpoints/db"}},
		{name: "known to be production's", production: list{externalSecret("vault", "live"), configMap("")}, parameters: detach},
	})
}

func TestProductionsNamespaceIsFoundInAnyKind(t *testing.T) {
	release := func(spec string) list {
		return list{resource("charts.example.test/v1 Release", "extra", "spec: {"+spec+"}")}
	}
	tell(t, "reaches-production", []story{
		{name: "a field", production: release("targetNamespace: shop"), want: list{"Release/extra | spec.targetNamespace"}},
		{name: "a list", production: release("watch: {namespaces: [other, shop]}"), parameters: keep("Release/*"), want: list{"Release/extra"}},
		{name: "an annotation", production: list{resource("v1 ConfigMap", annotated("c", "example.test/source-namespace: shop"), "data: {}")}, want: list{"ConfigMap/c"}},
		{name: "another namespace", production: release("targetNamespace: tools, database: shop")},
		{name: "an application's setting", production: list{configMap("METRICS_NAMESPACE: shop")}},
		{name: "Helm's note", production: list{resource("v1 ConfigMap", annotated("c", "meta.helm.sh/release-namespace: shop"), "data: {}")}},
	})
}

func TestProductionsHostIsFoundInAnyKind(t *testing.T) {
	tunnel := func(spec string) list {
		return list{resource("edge.example.test/v1 Tunnel", "edge", "spec: {"+spec+"}")}
	}
	routed := list{site("shop.example.test")}
	noted := func(annotation string) list {
		return list{resource("v1 Service", annotated("web", annotation), "spec: {}")}
	}
	tell(t, "takes-from-production", []story{
		{name: "only that kind has it", production: tunnel("hostname: admin.example.test"), want: list{"Tunnel/edge | admin.example.test"}},
		{name: "a route has it", production: routed, previews: tunnel("rules: [{host: shop.example.test}]"), want: list{"Tunnel/edge"}},
		{name: "an annotation", production: routed, previews: noted("tunnel.example.test/hostname: shop.example.test"), want: list{"Service/web"}},
		{name: "a host that it calls", production: tunnel("host: api.example.test")},
		{name: "a cookie's domain", production: routed, previews: noted("example.test/session-cookie-domain: shop.example.test")},
		{name: "mapped", production: tunnel("hostname: shop.example.test"), parameters: own + ", " + newHost},
	})
}

func TestProductionsCredentialNeedsNoAddress(t *testing.T) {
	const key = "'-----BEGIN PRIVATE KEY----- " + password + "'"
	tell(t, "production-credentials", []story{
		{name: "a key", production: list{dbSecret("PAYMENTS_KEY: " + password + ", SECRET_KEY_BASE: a")}, parameters: detach, want: list{"Secret/db | PAYMENTS_KEY, SECRET_KEY_BASE"}},
		{name: "in a URL that is cut", production: list{dbSecret("URL: 'postgres://app:" + password + "@db.example.test'")}, parameters: detach, want: list{"Secret/db | in URL"}},
		{name: "a private key", production: list{dbSecret("identity: " + key)}, want: list{"Secret/db"}},
		{name: "in a file", production: list{configMap(`app.yaml: "name: shop\napi_token: ` + password + `"`)}, want: list{"ConfigMap/settings | app.yaml"}},
		{name: "a variable", production: list{deployment("env: [{name: STRIPE_SECRET_KEY, value: "+password+"}]", "")}, want: list{"Deployment/web"}},
		{name: "a key that says it is live", production: list{deployment("env: [{name: STRIPE_KEY, value: sk_live_a}]", "")}, want: list{"Deployment/web"}},
		{name: "a publishable one", production: list{deployment("env: [{name: STRIPE_KEY, value: pk_live_a1B2c3D4e5F6g7H8}]", "")}},
		{name: "other names", production: list{dbSecret("DBPASSWORD: a, DB_PASSWORD_PROD: b, GITHUB_PAT: c")}, want: list{"Secret/db | DBPASSWORD, DB_PASSWORD_PROD, GITHUB_PAT"}},
		{name: "what only looks like a reference", production: list{dbSecret("A_PASSWORD: $ecretPass12, B_SECRET: /Ab3/K7MDeNG")}, want: list{"Secret/db | A_PASSWORD, B_SECRET"}},
		{name: "a switch", production: list{configMap("ALLOW_EMPTY_PASSWORD: 'yes', CORS_ALLOW_CREDENTIALS: 'True'")}},
		{name: "another value", production: list{dbSecret("PAYMENTS_KEY: " + password)}, previews: list{dbSecret("PAYMENTS_KEY: test")}},
		{name: "no credential", production: list{dbSecret("LOG_LEVEL: debug, PASSWORD_MIN_LENGTH: '12'"), configMap("DB_SECRET: db, cost_per_token: '0.01'")}},
		{name: "a reference", production: list{configMap(`app.yaml: "password: ${PASSWORD}\napi_key: os.environ/KEY\ntoken: can read all"`)}},
	})
}

func TestAGateThatThePreviewLost(t *testing.T) {
	const host = "rules: [{host: shop.example.test, http: {paths: [{backend: {service: {name: web}}}]}}]"
	gated := func(name, annotation string) string { return ingress(annotated(name, annotation), host) }
	const nginx = "nginx.ingress.kubernetes.io/auth-url: 'https://login.example.test'"
	open, route := list{ingress("web", host)}, httpRoute("")
	policy := func(kind, spec string) string {
		return resource(kind, "staff", "spec: {targetRef: {name: web}, "+spec+"}")
	}
	chained := list{
		gated("web", "traefik.ingress.kubernetes.io/router.middlewares: shop-all@kubernetescrd"),
		resource("traefik.io/v1alpha1 Middleware", "all", "spec: {chain: {middlewares: [{name: staff}]}}"),
		resource("traefik.io/v1alpha1 Middleware", "staff", "spec: {forwardAuth: {address: 'http://proxy.login.svc'}}"),
	}
	tell(t, "lost-gate", []story{
		{name: "an annotation", production: list{gated("web", nginx)}, previews: open, want: list{"Ingress/web | auth-url"}},
		{name: "kept", production: list{gated("web", nginx)}, parameters: detach},
		{name: "another gate", production: list{gated("web", nginx)}, previews: list{gated("web", "nginx.ingress.kubernetes.io/auth-type: basic")}},
		{name: "another route to that Service", production: list{gated("admin", nginx)}, previews: open, want: list{"Ingress/web"}},
		{name: "one that is open there too", production: list{gated("admin", nginx), ingress("public", host)}, previews: open},
		{name: "no gate", production: list{gated("web", "alb.ingress.kubernetes.io/auth-type: none")}, previews: open},
		{name: "a middleware", production: chained, previews: open, want: list{"Ingress/web | shop-all"}},
		{name: "a middleware that moves", production: chained, parameters: detach},
		{name: "a policy", production: list{route, policy("gateway.envoyproxy.io/v1alpha1 SecurityPolicy", "oidc: {}")}, previews: list{route}, want: list{"HTTPRoute/web"}},
		{name: "a policy for CORS", production: list{route, policy("gateway.envoyproxy.io/v1alpha1 SecurityPolicy", "cors: {}")}, previews: list{route}},
		{name: "a dropped policy", production: list{route, policy("gates.example.test/v1 AuthPolicy", "a: b")}, parameters: detach, want: list{"HTTPRoute/web | AuthPolicy/staff"}},
	})
}
