package address_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

func TestAServiceIsReadOnlyWhereItIsAnAddress(t *testing.T) {
	for _, c := range []struct{ field, text, want string }{
		{"X", "web.shop.svc", "web.shop.svc"},
		{"X", "db-0.db.shop.svc.cluster.local", "db-0.db.shop.svc.cluster.local"},
		{"X", "http://web.shop/path", "web.shop"},
		{"X", "_grpc._tcp.web.shop.svc", "_grpc._tcp.web.shop.svc"},
		{"X", "web.shop:80", "web.shop"},
		{"DB_HOST", "db.shop", "db.shop"},
		{"app.conf", "queue = orders.shop\nhost = db.shop", "db.shop"},
		{"command", "psql -h db.shop -U app", "db.shop"},
		{"h", "db.shop", "db.shop"},
		{"QUEUE", "orders.shop", ""},
		{"X", "http://example.com/web.shop", ""},
		{"X", "web.other.svc", ""},
		{"X", "http://a.b.c.shop", ""},
	} {
		var found []string
		for name := range hostname.Names(c.text) {
			if service, is := address.ParseService(name, []string{"shop"}, func() string { return c.field }); is {
				found = append(found, service.String())
			}
		}
		if got := strings.Join(found, " "); got != c.want {
			t.Errorf("%s=%q: got %q, want %q", c.field, c.text, got, c.want)
		}
	}
}

func describe(e address.Endpoint) string {
	text := "api " + e.Host
	if e.IsData {
		text = "data " + e.Host + e.Database
	}
	if e.Service.Name != "" {
		text += " in " + e.Service.Namespace
	}
	if e.Password != "" {
		text += " with " + e.Password
	}
	return text
}

func TestEndpointsAreDatabasesQueuesAndAPIs(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"URL", "postgres://app:pw@db.example.com:5432/shop?ssl=on", "data db.example.com/shop with pw"},
		{"URL", "postgres://app:$(PW)@db.example.com/shop", "data db.example.com/shop"},
		{"DSN", "app:pw@tcp(10.1.2.3:3306)/shop", "data 10.1.2.3/shop with pw"},
		{"CONN", "Server=db.example.com:1433;Password=pw", "data db.example.com with pw"},
		{"X", "mongodb://a.example.com,b.example.com/shop", "data a.example.com, data b.example.com/shop"},
		{"app.yml", "live:\n  adapter: postgresql\n  host: one.example.com\n", "data one.example.com"},
		{"app.json", `{"live": {"host": "one.example.com", "dialect": "mysql"}}`, "data one.example.com"},
		{"REDIS_HOST", "one.example.com", "data one.example.com"},
		{"EMAIL_HOST", "relay.example.com", "data relay.example.com"},
		{"X", "https://files.blob.core.windows.net", "data files.blob.core.windows.net"},
		{"X", "https://files.s3.eu-west-1.amazonaws.com", "data files.s3.eu-west-1.amazonaws.com"},
		{"X", "s3://backups/shop", "data backups/shop"},
		{"UPLOAD_BUCKET", "shop-uploads", "data shop-uploads"},
		{"X", "--instances=acme-prod:europe-west1:shop", "data acme-prod:europe-west1:shop"},
		{"X", "nats://nats.pubsub:4222", "data nats.pubsub in pubsub"},
		{"X", "http://arangodb.db:8529", "data arangodb.db in db"},
		{"X", "redis://cache.stores.svc.cluster.local", "data cache.stores.svc.cluster.local in stores"},
		{"X", "arn:aws:sns:eu-west-1:123456789012:orders", "api arn:aws:sns:eu-west-1:123456789012:orders"},
		{"X", "projects/acme/subscriptions/orders", "api projects/acme/subscriptions/orders"},
		{"PAYMENTS_API", "https://pay.example.com", "api pay.example.com"},
		{"X", "https://ordersapi.example.com", "api ordersapi.example.com"},
		{"X", "https://billing.internal.example.com", "api billing.internal.example.com"},

		{"DB_HOST", "localhost", ""},
		{"DB_HOST", "127.0.0.1", ""},
		{"DB_HOST", "db", ""},
		{"DB_FILE", "shop.db", ""},
		{"API_URL", "http://web.other", ""},
		{"forms.py", "db_host = forms.field()\nport = 80", ""},
		{"app.yml", "host: www.example.com\nstore:\n  adapter: postgresql\n", ""},
		{"EMAIL_FROM", "shop@example.com", ""},
		{"HOMEPAGE", "https://www.example.com", ""},
		{"CORS_ORIGINS", "https://api.example.com", ""},
		{"app.conf", "# url = postgres://db.example.com\nport = 80", ""},
	} {
		var found []string
		for endpoint := range address.Endpoints(address.Setting{Key: c.key, Value: c.value}) {
			if endpoint.IsData || endpoint.IsAPI {
				found = append(found, describe(endpoint))
			}
		}
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("%s=%q: got %q, want %q", c.key, c.value, got, c.want)
		}
	}
}

func TestACredentialIsARealValueUnderAKeyThatSaysSo(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"DB_PASSWORD", "pw", "pw"},
		{"app.ini", "user = app\napiToken = t0k", "t0k"},
		{"DB_PASSWORD", "$(OTHER)", ""},
		{"DB_PASSWORD", "ENC[AES256,data:x]", ""},
		{"PASSWORD_FILE", "pw.txt", ""},
	} {
		var found []string
		for _, credential := range address.Credentials(address.Setting{Key: c.key, Value: c.value}, true) {
			found = append(found, credential.Value)
		}
		if got := strings.Join(found, " "); got != c.want {
			t.Errorf("%s=%q: got %q, want %q", c.key, c.value, got, c.want)
		}
	}
}

func TestACredentialOpensWhatItIsNamedFor(t *testing.T) {
	database := address.Endpoint{Key: "DATABASE_HOST", Host: "one.example.com", IsData: true}
	payments := address.Endpoint{Key: "API_URL", Host: "api.stripe.example"}
	for key, want := range map[string][]string{
		"PGPASSWORD":     {database.Host},
		"PASSWORD":       {database.Host},
		"STRIPE_KEY":     {payments.Host},
		"REDIS_PASSWORD": nil,
		"SESSION_SECRET": nil,
	} {
		for _, endpoint := range []address.Endpoint{database, payments} {
			if got := address.Opens(key, endpoint); got != slices.Contains(want, endpoint.Host) {
				t.Errorf("%s for %s: got %v", key, endpoint.Host, got)
			}
		}
	}
}

func TestSettingsGoByTheNameThatAProgramKnows(t *testing.T) {
	for resource, want := range map[string]string{
		"{apiVersion: v1, kind: Pod, spec: {containers: [{env: [{name: A, value: a}], args: [--db, b]}]}}": "[{A a false} {args --db false} {db b false}]",
		"{apiVersion: v1, kind: Pod, spec: {containers: [{command: [-c, a]}]}}":                            "[{command -c false} {command a false}]",
		"{kind: Cluster, spec: {externalClusters: [{connectionParameters: {host: db.example.com}}]}}":      "[{host db.example.com true}]",
		"{apiVersion: v1, kind: Secret, data: {A: YQ==}}":                                                  "[{A a false}]",
		"{apiVersion: v1, kind: Service, spec: {externalName: db.example.com}}":                            "[{host db.example.com true}]",
	} {
		var found []string
		for _, setting := range address.Settings(manifesttest.Parse(t, resource)[0]) {
			found = append(found, fmt.Sprintf("{%s %s %v}", setting.Key, setting.Value, setting.IsAddress))
		}
		if got := fmt.Sprint(found); got != want {
			t.Errorf("%s: got %s, want %s", resource, got, want)
		}
	}
}
