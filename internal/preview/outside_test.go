package preview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// In these tables, a ! stands where the suffix .invalid has to come.
func cutAt(resources string) row {
	return row{strings.ReplaceAll(resources, "!", ""), strings.ReplaceAll(resources, "!", ".invalid")}
}

func variables(pairs ...string) string {
	var entries []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		entries = append(entries, fmt.Sprintf("{name: %s, value: %q}", name, value))
	}
	return deployment + "spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, env: [" + strings.Join(entries, ", ") + "]}]}}}}"
}

func file(name, text string) string { return configMap + fmt.Sprintf("data: {%s: %q}}", name, text) }

func variableRows(settings string) map[string]row {
	rows := map[string]row{}
	for line := range strings.Lines(strings.TrimSpace(settings)) {
		line = strings.TrimSpace(line)
		rows[line] = cutAt(variables(strings.Split(line, "  ")...))
	}
	return rows
}

func TestTheAddressOfDataOutsideIsCut(t *testing.T) {
	wantRows(t, variableRows(`
		A=postgres://app:p@ss@orders.example.com!:5432/orders?sslmode=require
		A=jdbc:postgresql://${DB_HOST:orders.example.com!}:${DB_PORT:5432}/orders
		A=mongodb://a.example.com!,b.example.com!:27017,c.example.com!/orders?replicaSet=rs
		A=mongodb+srv://cluster0.ab1cd.mongodb.net!/orders
		A=app:pw@tcp(10.1.2.3!:3306)/orders
		A=Server=tcp:sql.example.com!,1433;Initial Catalog=orders
		A=Data Source=sql.example.com!,14330;Initial Catalog=orders
		A=host=orders.example.com! port=6543 dbname=orders
		A=jdbc:oracle:thin:@orders.example.com!:1522:live
		A=jdbc:sqlserver://sql.example.com!;databaseName=orders
		A=redis://:pw@cache.example.com!.:6380/0
		A=amqps://app@broker.example.com!/live
		A={"url": "redis:\/\/cache.example.com!\/0"}
		A={"database": {"host": "one.example.com!"}, "site": {"host": "www.example.com"}}
		A=1@a.example.com!:9093,2@b.example.com!:9093
		A=orders.cab1.eu-west-1.rds.amazonaws.com!
		A=https://files.s3.eu-west-1.amazonaws.com!/key
		A=https://storage.googleapis.com!/files
		A=AccountName=files;EndpointSuffix=core.windows.net!
		A=--instances=acme-live:europe-west1:orders!=tcp:5432
		A=projects/acme/locations/eu/clusters/live/instances/main!
		A=acme.com:live:europe-west1:orders!
		A=postgres://db01.fra.acme.intra!:5432/x
		A=db+postgresql://app:pw@one.example.com!/x
		A=postgres://app:pa/ss@one.example.com!/x
		A=https://one.eu-west-1.aws.found.io!
		DB_HOST=db01.live.dc1!
		DB_HOST=pg-$(STAGE).example.com!
		ORIGIN_DB_HOST=one.example.com!
		DB_HOST=ORDERS.example.com!
		DB_HOST=203.0.113.9!
		DBHOST=one.example.com!
		DB_HOST_READER=one.example.com!
		PGHOST=one.example.com!
		SMTP_RELAY=one.example.com!
		EMAIL_HOST=one.example.com!
		SERVER=smtp.example.com!
		KAFKA_BROKERS=a.example.com!:19092,b.example.com!:19092
		ELASTICSEARCH_URL=https://one.example.com!
		S3_ENDPOINT=https://one.example.com!
		ORDERS_HOST=one.example.com!  ORDERS_PORT=5432
		DB_HOST=one.example.com!  PRIMARY=one.example.com!  SITE=https://one.example.com/
	`), detaching()...)
}

func TestAPrivateAddressOrAnotherNamespacesIsCut(t *testing.T) {
	wantRows(t, variableRows(`
		A=billing.money.svc!
		A=http://billing.finance-live!/v1
		A=http://billing.prod!/v1
		A=otel.tools!:4317
		A=dns:///billing.payments!:50051
		A=http://search.shop!/v1
		SEARCH_HOST=search.shop!
		A=http://ranker.ml!:8080
		DB_HOST=$(SHARD).databases.svc.cluster.local!
		AUDIENCE_SERVICE_URL=http://audience.shop.svc.cluster.local!
		A=db-0.db.stores.svc.cluster.local!:7000
		A=http://10.0.0.5!:8080/
		A=https://vault.corp.internal!
		HTTPS_PROXY=http://squid.proxies.svc!:3128
	`), detaching()...)
	wantRows(t, map[string]row{
		"IPv6":                   changes(variables("A=postgres://[fd00::5]:5432/x"), "[fd00::5]", "fd00-0000-0000-0000-0000-0000-0000-0005.invalid"),
		"another namespace's db": cutAt(service + "spec: {}}" + and + variables("A=postgres://orders.web!/x", "B=postgres://web-0.web/x")),
	}, detaching()...)
}

func TestWhatIsNoSuchAddressStays(t *testing.T) {
	wantRows(t, variableRows(`
		A=redis://cache:6379
		A=postgres://localhost/x
		A=postgres://127.0.0.1:5432/x
		A=http://web.pr-7.svc.cluster.local
		A=https://kubernetes.default.svc
		A=web.$(NAMESPACE).svc.cluster.local:80
		A=jdbc:postgresql://${db.host}:5432/x
		A=https://api.example.com/v1
		A=https://acme.shop/cart
		A=registry.example.com:5000/db:15
		A=sqlite:///data/shop.db
		A=ivo://org.example/catalog
		A=s3://files.example.com/key
		A=at main.go:33
		BIND=0.0.0.0:5432
		API_HOST=api.example.com
		APP_SERVER=config.wsgi
		DB_NAME=orders.live.app
		DB_FILE=shop.db
		DB_DOCS_URL=https://db.example.com/manual
		A=Data Source=app.db
		A=http://web.dev/vitals
		DB_PASSWORD=s3cr3t.x9.io
		DB_INIT_SCRIPT=init.db.sh
		KAFKA_TOPIC=orders.events.eu
		KAFKA_TOPIC_ORDERS=shop.orders.eu
		KAFKA_KERBEROS_REALM=CORP.EXAMPLE.COM
		RABBITMQ_EXCHANGE=shop.events.internal
		RABBITMQ_VHOST=shop.prod
		ORACLE_VERSION=19.3.0.0
		ORACLE_SERVICE=orcl.example.com
		MAILER_DEFAULT_URL_HOST=www.example.com
		SMTP_DOMAIN=mail.example.com
		MAIL_FROM=orders@mail.example.com
		MAIL_FROM_ADDRESS=no.reply
		TRUSTED_PROXIES=10.0.0.0/8,10.1.2.3
		DNS_SERVER=10.96.0.10
		NO_PROXY=billing.money.svc,.cluster.local
		ALLOWED_HOSTS=billing.money.svc
		CSP_IMG=https://files.s3.amazonaws.com
	`), detaching()...)
}

func TestAddressesAreCutWhereverTheyStand(t *testing.T) {
	const (
		annotated = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {nginx.ingress.kubernetes.io/%s}}}"
		route     = "{apiVersion: traefik.io/v1alpha1, kind: IngressRoute, metadata: {name: r}, spec: {routes: [{services: [{name: api, namespace: %s}]}]}}"
	)
	secret := func(host string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: postgres}, data: {host: " + manifest.EncodeData(host) + "}}"
	}
	wantRows(t, map[string]row{
		"YAML":             cutAt(file("app.yaml", "site:\n  host: www.example.com\ndatabase:\n  # The main one.\n  user: app\n  host: one.example.com!\n")),
		"YAML with a port": cutAt(file("app.yaml", "a:\n  host: one.example.com!\n  port: 5432\nb:\n  host: www.example.com\n")),
		"a list":           cutAt(file("app.yaml", "redis:\n  hosts:\n  - one.example.com!\n  - two.example.com!\n")),
		"INI":              cutAt(file("app.ini", "[smtp]\nhost = one.example.com!\n[web]\nhost = www.example.com\n")),
		"properties":       cutAt(file("app.properties", "spring.redis.host=one.example.com!\n# spring.redis.host=old.example.com\n")),
		"a script":         cutAt(file("start.sh", "psql -h one.example.com! -U app\nnc -z two.example.com! 5432\nkubectl get databases.db.example.com\n")),
		"other options":    cutAt(file("start.sh", "mysql -hone.example.com! shop\ncurl -o app.tar https://example.com/a\ndu -h dump.sql\n")),
		"a replica":        cutAt(file("redis.conf", "port 6379\nreplicaof 10.0.0.5! 6379\n")),
		"a key with dots":  stays(file("app.properties", "a=b\nserver.port:8080\n")),
		"SQL":              stays(file("init.sql", "SELECT 1;\nUPDATE t SET host = s.host FROM s;\n")),
		"an upstream":      stays(file("nginx.conf", "upstream app.backend { server 127.0.0.1:3000; }\nserver { location / { proxy_pass http://app.backend; } }\n")),
		"a program":        cutAt(file("app.py", "db_host = config.host\nredis_host = 'one.example.com!'\n")),
		"nginx":            cutAt(file("nginx.conf", "resolver kube-dns.kube-system.svc.cluster.local;\nproxy_pass http://billing.money.svc!;\n")),
		"arguments":        cutAt(deployment + "spec: {template: {spec: {containers: [{command: [psql, -h, one.example.com!]}]}}}}"),
		"a Secret":         {secret("one.example.com"), secret("one.example.com.invalid")},
		"a key that only its variable explains": cutAt(file("main", "one.example.com!") + and + deployment +
			"spec: {template: {spec: {containers: [{env: [{name: DB_HOST, valueFrom: {configMapKeyRef: {name: c, key: main}}}]}]}}}}"),
		"an alias":            cutAt(service + "spec: {type: ExternalName, externalName: one.example.com!}}"),
		"an alias for a site": stays(service + "spec: {type: ExternalName, externalName: one.example.com, ports: [{port: 443}]}}"),
		"a kept resource":     cutAt("{apiVersion: a.test/v1, kind: Kept, metadata: {name: k}, spec: {database: {host: one.example.com!}}}"),
		"a mirror":            cutAt(fmt.Sprintf(annotated, "mirror-target: 'http://audit.live-tools.svc!/'")),
		"a gate":              stays(fmt.Sprintf(annotated, "auth-url: 'http://proxy.login.svc/auth'")),
		"an alert":            stays("{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, metadata: {name: a}, spec: {groups: [{annotations: {a: 'db.live.svc:5432'}}]}}"),
		"a private route":     stays(webIngress + "spec: {rules: [{host: pr.corp.internal}]}}" + and + file("URL", "https://pr.corp.internal")),
		"a mesh's backend":    cutAt("{apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: v}, spec: {http: [{route: [{destination: {host: billing.live!}}]}]}}"),
		"a Mapping's backend": changes(service+"spec: {}}"+and+"{apiVersion: getambassador.io/v3alpha1, kind: Mapping, metadata: {name: m}, spec: {service: web.shop}}", ".shop", ".pr-7"),
		"a backend":           {fmt.Sprintf(route, "shop"), fmt.Sprintf(route, "pr-7")},
	}, detaching("keep=Kept/*")...)
}

func TestWhatIsNamedIsNotCut(t *testing.T) {
	wantRows(t, variableRows(`
		A=postgres://one.example.com/x
		A=postgres://two.example.com:6543/x  B=redis://two.example.com!:6379
		A=otel.monitoring:4317  B=http://otel.monitoring.svc.cluster.local  C=http://other.monitoring.svc!
		A=postgres://orders_1.example.com/x
		A=http://any.shared.svc  B=http://cart.staging.svc
		A=10.9.1.1:9092  B=10.9.1.1!:5432  C=10.8.1.1!:9092
		A=acme-test:europe-west1:orders  B=acme-live:europe-west1:orders!
	`), detaching("allow=ONE.example.com:5432", "allow=two.example.com:6543", "allow=otel.monitoring.svc", "allow=namespace/shared", "allow=10.9.0.0/16:9092",
		"allow=acme-test:europe-west1:orders", "allow=orders_1.example.com:5432", "baseline=staging")...)

	built := movedFromShop()
	built.Filled = []fill.Text{{Source: "db-${PR}.example.com", Text: "db-7.example.com"}, {Source: "${DB:-live.example.com}", Text: "live.example.com"}}
	named := cutAt(variables("DB_HOST=db-7.example.com", "REDIS_HOST=live.example.com!"))
	result, err := run(t, built, named.before, detaching()...)
	wantManifests(t, withoutNamespace(t, result), err, named.after)
	if got, want := cutLines(result), []string{"Deployment/web has an address that the fence blocks", "Deployment/web has an address that is cut"}; !slices.Equal(got, want) {
		t.Errorf("the cuts are %q", got)
	}
}

func TestAllowRefusesWhatItCannotOpen(t *testing.T) {
	for entry, want := range map[string]string{
		"postgres://app:pw@db.example.com": `"postgres://***@db.example.com" is none of HOST[:PORT]`,
		"*.example.com":                    "is none of", "db": "is none of", "db.example.com:0": "is none of", "db.example.com:http": "is none of",
		"namespace/No_Name": "is none of", "10.0.0.0/33": "is none of", "10.0.0.300": "is none of",
		"unseen.example.com": "its port is not known; write it as unseen.example.com:PORT",
	} {
		_, err := run(t, movedFromShop(), variables(), detaching("allow="+entry)...)
		wantError(t, err, want)
	}
	_, err := run(t, movedFromShop(), variables(), "allow=namespace/shared")
	wantError(t, err, "allow needs it")
	_, err = run(t, movedFromShop(), variables(), detaching(numbered(300, "allow=namespace/n#")...)...)
	wantError(t, err, "more than 256 entries")
}

func TestAHostOfOneWordIsReplacedOnlyWhereItIsAHost(t *testing.T) {
	const tailscale = webIngress + "spec: {tls: [{hosts: [store]}]}}" + and
	wantOnly := func(before, after string) {
		t.Helper()
		result, err := run(t, movedFromShop(), tailscale+before, "hosts=store=store-7")
		wantManifests(t, result, err, strings.Replace(tailscale, "store", "store-7", 1)+after)
	}
	wantOnly(variables("DB_NAME=store", "DATA=/var/store", "URL=https://store/"), variables("DB_NAME=store", "DATA=/var/store", "URL=https://store-7/"))
	called := "{apiVersion: v1, kind: Service, metadata: {name: store}}" + and + variables("URL=http://store/")
	wantOnly(called, called)
}
