package check_test

import "testing"

func TestProductionsIdentity(t *testing.T) {
	account := func(role string) list {
		return list{resource("v1 ServiceAccount", annotated("web", "eks.amazonaws.com/role-arn: '"+role+"'"), "")}
	}
	vault := list{resource("apps/v1 Deployment", "web", "spec: {template: {metadata: {annotations: {vault.hashicorp.com/role: live}}}}")}
	tell(t, "production-credentials", []story{
		{name: "a cloud role", production: account("live"), want: list{"ServiceAccount/web | role-arn: live"}},
		{name: "a Vault role", production: vault, want: list{"Deployment/web"}},
		{
			name: "a role for an operator's account", want: list{"Cluster/db"},
			production: list{resource("postgresql.cnpg.io/v1 Cluster", "db", "spec: {serviceAccountTemplate: {metadata: {annotations: {eks.amazonaws.com/role-arn: live}}}}")},
		},
		{name: "another role", production: account("live"), previews: account("previews")},
		{name: "an empty role", production: account("")},
		{name: "detached", production: account("live"), parameters: detach},
	})
}

func TestProductionsSecrets(t *testing.T) {
	live := list{externalSecret("vault", "live/db")}
	anywhere := annotated("token", `sealedsecrets.bitnami.com/cluster-wide: "true"`)
	nearby := annotated("token", `sealedsecrets.bitnami.com/namespace-wide: "true"`)
	reader := list{deployment("envFrom: [{secretRef: {name: db}}]", "imagePullSecrets: [{name: login}]")}
	tell(t, "production-credentials", []story{
		{name: "a key in the store", production: live, want: list{"ExternalSecret/db | live/db"}},
		{name: "another key", production: live, previews: list{externalSecret("vault", "previews/db")}},
		{name: "another store", production: live, previews: list{externalSecret("sandbox", "live/db")}},
		{name: "sealed for the cluster", production: list{sealedSecret(anywhere, "AAAA")}, want: list{"SealedSecret/token"}, never: list{"sealed-elsewhere"}},
		{name: "sealed for previews", production: list{sealedSecret(anywhere, "AAAA")}, previews: list{sealedSecret(anywhere, "BBBB")}},
		{name: "sealed for the namespace that it runs in", production: list{sealedSecret(nearby, "AAAA")}, in: "shop", parameters: suffix, want: list{"SealedSecret/token-*"}},
		{name: "sealed for another namespace", production: list{sealedSecret(nearby, "AAAA")}},
		{name: "a name in production's namespace", production: reader, in: "shop", parameters: suffix, want: list{"Secret/db"}},
		{name: "the same name in its own", production: reader},
	})
}

func TestSecretsThatAReplicatorFills(t *testing.T) {
	const (
		reflects   = "reflector.v1.k8s.emberstack.com/reflects: "
		replicates = "replicator.v1.mittwald.de/replicate-from: "
	)
	copied := func(mark, secretType string) list {
		return list{resource("v1 Secret", annotated("db", mark), "type: "+secretType)}
	}
	live := copied(reflects+"vault/live", "Opaque")
	tell(t, "production-credentials", []story{
		{name: "production's source", production: live, parameters: detach, want: list{"Secret/db | from vault/live, as production's is"}},
		{name: "by the other replicator", production: live, previews: copied(replicates+"vault/live", "Opaque"), want: list{"Secret/db"}},
		{name: "production's namespace", previews: copied(reflects+"shop/db", "Opaque"), want: list{"Secret/db | production's namespace shop"}},
		{name: "another source", production: live, previews: copied(reflects+"vault/previews", "Opaque")},
		{name: "no source", production: list{dbSecret("")}},
		{name: "a certificate", production: copied(reflects+"certs/wildcard", "kubernetes.io/tls")},
		{name: "a registry's login", production: copied(reflects+"registry/login", "kubernetes.io/dockerconfigjson")},
		{name: "a ConfigMap", production: list{resource("v1 ConfigMap", annotated("ca", reflects+"certs/ca"), "")}},
	})
}

func TestProductionsAddressWithItsCredential(t *testing.T) {
	const (
		database = "DB_HOST: db.example.test"
		posthog  = "POSTHOG_API_HOST: 'https://posthog.example.test'"
		url      = "URL: 'postgres://app:" + password + "@db.example.test/orders'"
	)
	reader := deployment("envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: db}}]", "")
	variables := func(env string) string { return deployment("env: ["+env+"]", "") }
	const posthogHost = "{name: POSTHOG_API_HOST, value: 'https://posthog.example.test'}, "
	tell(t, "production-credentials", []story{
		{name: "in a URL", production: list{dbSecret(url)}, want: list{"db.example.test | the same value"}, never: list{"production-address"}},
		{name: "another password in the URL", production: list{dbSecret(url)}, previews: list{dbSecret("URL: 'postgres://app:other@db.example.test/orders'")}},
		{
			name: "in a Secret beside it", production: list{reader, configMap(database), dbSecret("DB_PASSWORD: " + password)},
			want: list{"db.example.test | DB_PASSWORD of Secret/db"},
		},
		{
			name: "another password in the Secret", production: list{reader, configMap(database), dbSecret("DB_PASSWORD: " + password)},
			previews: list{reader, configMap(database), dbSecret("DB_PASSWORD: other")},
		},
		{name: "a password for something else", production: list{reader, configMap(database), dbSecret("REDIS_PASSWORD: " + password)}, want: list{"Secret/db | in REDIS_PASSWORD"}},
		{name: "a password in a ConfigMap", production: list{configMap(database + ", DB_PASSWORD: " + password)}, want: list{"db.example.test"}},
		{
			name: "a password in a variable", want: list{"db.example.test"},
			production: list{variables("{name: DB_HOST, value: db.example.test}, {name: DB_PASSWORD, value: " + password + "}")},
		},
		{name: "a key in a ConfigMap", production: list{configMap(posthog + ", POSTHOG_PUBLIC_KEY: phc_public, SORT_KEY: price")}},
		{name: "a key in a variable", production: list{variables(posthogHost + "{name: POSTHOG_API_KEY, value: " + password + "}")}, want: list{"posthog.example.test"}},
		{name: "a key in a Secret", production: list{reader, configMap(posthog), dbSecret("POSTHOG_API_KEY: " + password)}, want: list{"posthog.example.test"}},
		{
			name: "a key from a Secret, under another name", want: list{"posthog.example.test | value of Secret/db"},
			production: list{variables(posthogHost + "{name: POSTHOG_API_KEY, valueFrom: {secretKeyRef: {name: db, key: value}}}"), dbSecret("value: " + password)},
		},
		{
			name: "a database in another namespace", want: list{"nats.pubsub"},
			production: list{dbSecret("URL: 'nats://app:" + password + "@nats.pubsub:4222'")},
		},
	})
}

func TestNoPasswordReachesAMessage(t *testing.T) {
	for _, value := range []string{
		"postgres://app:" + password + "@db.example.test/orders",
		"postgres://app:" + password + ".example.test@db.example.test/orders",
		"postgres://db.example.test/orders?password=" + password,
		"redis://:" + password + "@db.shop.svc:6379",
		"app:" + password + "@tcp(db.example.test:3306)/orders",
		"Server=db.example.test:1433;Password=" + password,
		"redis-cli -a " + password + "== -u db.example.test:6379",
		"password=" + password + "=,db.example.test:6380",
		"https://app:" + password + "@shop.example.test/api",
	} {
		s := story{production: list{dbSecret("URL: '" + value + "'"), site("shop.example.test")}, previews: list{dbSecret("URL: '" + value + "'")}}
		// Each story's report is searched for the password.
		if report := s.check(t); len(report.Findings) == 0 {
			t.Errorf("%s gives no finding that could show it", value)
		}
	}
}

func TestSealedElsewhere(t *testing.T) {
	strict := list{sealedSecret("token", "AAAA")}
	nearby := list{sealedSecret(annotated("token", `sealedsecrets.bitnami.com/namespace-wide: "true"`), "AAAA")}
	tell(t, "sealed-elsewhere", []story{
		{name: "another namespace", production: strict, want: list{"SealedSecret/token"}},
		{name: "another namespace, without production", previews: nearby, alone: true, want: list{"SealedSecret/token"}},
		{name: "another name", previews: strict, in: "previews", parameters: suffix, want: list{"SealedSecret/token-*"}},
		{name: "another name, sealed for the namespace", previews: nearby, in: "previews", parameters: suffix},
		{name: "sealed for the cluster", previews: list{sealedSecret(annotated("token", `sealedsecrets.bitnami.com/cluster-wide: "true"`), "AAAA")}},
	})
}
