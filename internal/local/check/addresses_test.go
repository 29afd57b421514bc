package check_test

import "testing"

func TestReachesProduction(t *testing.T) {
	api := service("api", "")
	with := func(data string) list { return list{api, configMap(data)} }
	route := func(backend string) list { return list{api, httpRoute("rules: [{backendRefs: [" + backend + "]}]")} }
	tell(t, "reaches-production", []story{
		{name: "an address", production: with("API: 'http://api.shop.svc'"), want: list{"api.shop.svc | List shop in the parameter detachFrom"}},
		{name: "an address that moved", production: with("API: 'http://api.shop.svc'"), parameters: detach},
		{name: "an address that could not move", production: with("A: search.shop.svc"), parameters: detach + ", {name: allow, array: [namespace/shop]}", alone: true, want: list{"search.shop.svc | add that Service"}},
		{name: "one that is cut", production: with("A: search.shop.svc"), parameters: detach},
		{name: "two spellings", production: with("A: api.shop.svc, B: 'api.shop:80'"), want: list{"api.shop.svc"}},
		{name: "a database", production: with("A: 'nats://api.shop.svc:4222'"), want: list{"api.shop.svc"}, never: list{"production-address"}},
		{name: "a database, with no svc", production: with("A: 'nats://api.shop:4222'"), want: list{"api.shop"}, never: list{"production-address"}},
		{name: "one pod of a database", production: with("A: 'nats://api-0.api.shop:4222'"), want: list{"api-0.api.shop"}, never: list{"production-address"}},
		{
			name: "a database in a namespace that is no domain", production: with("A: 'nats://nats.pubsub:4222'"),
			parameters: own + ", {name: detachFrom, array: [shop, pubsub]}, {name: allow, array: [nats.pubsub]}", want: list{"nats.pubsub"}, never: list{"production-address"},
		},
		{name: "a queue's name", production: with("TOPIC: api.shop")},
		{name: "a public name", production: with("PARTNER: 'https://acme.shop'")},
		{name: "a list of names to accept", production: with("ALLOWED_HOSTS: api.shop.svc, NO_PROXY: api.shop.svc")},
		{name: "a name alone, in production's namespace", production: with("API: 'http://api'"), in: "shop", parameters: suffix, want: list{"api"}},
		{name: "a name alone, in its own", production: with("API: 'http://api'")},
		{name: "a backend", production: route("{name: api, namespace: shop}"), want: list{"HTTPRoute/web | Service api"}},
		{name: "a backend that moved", production: route("{name: api, namespace: shop}"), parameters: detach},
		{name: "a backend that was not renamed", production: route("{name: api}"), in: "shop", parameters: suffix, want: list{"HTTPRoute/web-*"}},
		{name: "an action of the load balancer", production: list{redirectingSite()}, in: "shop", parameters: suffix},
		{name: "production's host", production: list{site("shop.example.test")}, previews: with("API_URL: 'https://shop.example.test'"), want: list{"shop.example.test | in API_URL"}},
		{name: "a link to production", production: list{site("shop.example.test")}, previews: with("HELP_LINK: 'https://shop.example.test'")},
	})
}

// redirectingSite has a backend that is no Service.
func redirectingSite() string {
	return ingress(annotated("web", `alb.ingress.kubernetes.io/actions.redirect: '{"type": "redirect"}'`), "rules: ["+rule("shop.example.test", "redirect")+"]")
}

func TestProductionAddress(t *testing.T) {
	with := func(data string) list { return list{configMap(data)} }
	orders := with("URL: 'postgres://db.example.test/orders'")
	tell(t, "production-address", []story{
		{name: "a database", production: orders, want: list{"db.example.test | in URL"}},
		{name: "another server", production: orders, previews: with("URL: 'postgres://test.example.test/orders'")},
		{name: "another database on the server", production: orders, previews: with("URL: 'postgres://db.example.test/previews'")},
		{name: "an API", production: with("PAYMENTS_API: 'https://pay.example.test'"), want: list{"pay.example.test"}},
		{name: "a link", production: with("DOCS_URL: 'https://docs.example.test'")},
		{name: "an ExternalName", production: list{service("db", "type: ExternalName, externalName: db.example.test")}, want: list{"db.example.test"}},
		{name: "in two places", production: list{orders[0], dbSecret("DB_HOST: db.example.test")}, want: list{"db.example.test"}},
		{name: "a queue in another namespace", production: with("A: 'nats://nats.pubsub:4222'"), want: list{"nats.pubsub"}, never: list{"reaches-production"}},
		{name: "the same, with svc", production: with("A: 'nats://nats.pubsub.svc.cluster.local'"), want: list{"nats.pubsub.svc.cluster.local"}},
		{name: "the same, in two spellings", production: with("A: 'nats://nats.pubsub', B: 'nats://nats.pubsub.svc'"), want: list{"nats.pubsub"}},
		{name: "the same, spelled otherwise", production: with("A: 'nats://nats.pubsub'"), previews: with("A: 'nats://nats.pubsub.svc'"), want: list{"nats.pubsub"}},
		{name: "a collector of traces", production: with("OTEL_ENDPOINT: 'http://collector.tracing.svc:4317'")},
		{name: "a pod of its own database", production: list{service("db", ""), configMap("A: 'postgres://db-0.db/orders'")}},
		{name: "its own database", production: list{service("db", ""), configMap("A: 'postgres://db/orders'")}},
	})
}
