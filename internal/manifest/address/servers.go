package address

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// server is a kind of database, cache, queue, object store or mail relay. Its lists have spaces between their items.
type server struct {
	// schemes are the starts of its URLs' schemes, and words those in the names of its settings.
	schemes, words string
	// ports are the usual ones. Where it speaks HTTP, a URL's own port counts instead.
	ports string
}

// servers lists the general words last.
func servers() [19]server {
	return [...]server{
		{"postgres pgsql postgis", "pg psql postgres postgresql pgbouncer", "5432"},
		{"mysql mariadb", "mysql mariadb mysqladmin mysqldump", "3306"},
		{"mssql sqlserver", "mssql sqlserver sqlcmd", "1433"},
		{"oracle", "oracle", "1521"},
		{"cockroach", "cockroach cockroachdb", "26257"},
		{"mongodb", "mongo mongodb mongosh", "27017"},
		{"redis valkey sentinel", "redis valkey sentinel", "6379"},
		{"memcache", "memcache memcached", "11211"},
		{"amqp pyamqp sb", "amqp rabbit rabbitmq", "5672 5671"},
		{"kafka plaintext sasl", "kafka zookeeper", "9092 9093 2181"},
		{"nats", "nats", "4222"},
		{"mqtt stomp pulsar", "mqtt pulsar activemq", "1883 8883 6650 61613 61616"},
		{"cassandra couchbase bolt neo4j clickhouse", "cassandra couchbase neo4j clickhouse", "9042 11210 7687 8123"},
		{"", "elastic elasticsearch opensearch solr arango arangodb couchdb influx influxdb meili meilisearch typesense qdrant", "9200 8983 8529 5984"},
		{"smtp", "smtp", "587 465 25"},
		{"ldap", "ldap", "389 636"},
		{"abfs wasb", "s3 minio sqs dynamodb", "443"},
		{"jdbc r2dbc", "db database databases datasource sql", "5432 3306 1433"},
		{"", "cache queue broker brokers", "6379 5672 9092"},
	}
}

// dataPorts are those on which little but a server of data listens.
const dataPorts = "25 389 465 587 636 1433 1521 1883 2181 3306 4222 5432 5671 5672 6379 6380 6432 8529 8883 9042 9092 9093 9094 9200 11211 26257 26379 27017 33060"

// IsDataPort is true for the usual port of a database, cache, queue or mail relay.
func IsDataPort(port string) bool { return isAny(port, dataPorts) }

func serverByScheme(scheme string) (server, bool) {
	if scheme == "" || isAny(scheme, webSchemes) {
		return server{}, false
	}
	// A driver's name, as in jdbc:mysql or db+postgresql, says less than the server's. It comes last in the table.
	names := strings.FieldsFunc(scheme, func(r rune) bool { return r == ':' || r == '+' })
	for _, next := range servers() {
		for start := range strings.FieldsSeq(next.schemes) {
			if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, start) }) {
				return next, true
			}
		}
	}
	return server{}, false
}

func serverByWords(words []string) (server, bool) {
	words = slices.Clone(words)
	for i, word := range words {
		// Some write DBHOST, or smtpserver.
		for _, end := range [...]string{"host", "hostname", "server", "addr", "url"} {
			if stem, found := strings.CutSuffix(word, end); found && stem != "" {
				words[i] = stem
			}
		}
	}
	for _, next := range servers() {
		if hasAny(words, next.words) {
			return next, true
		}
	}
	return server{}, false
}

var managed = regexp.MustCompile(`(^|\.)(` +
	`(rds|cache|es|aoss|redshift|redshift-serverless|docdb|docdb-elastic)\.amazonaws\.com|` +
	`(s3|s3-website|sqs|sns|kafka|mq|dynamodb|kinesis|memorydb|email-smtp)([.-][\w-]+){0,2}\.amazonaws\.com|` +
	`storage\.googleapis\.com|firebaseio\.com|core\.windows\.net|(database|cache|servicebus|search)\.windows\.net|(database|documents|cosmos)\.azure\.com|` +
	`r2\.cloudflarestorage\.com|digitaloceanspaces\.com|db\.ondigitalocean\.com|backblazeb2\.com|wasabisys\.com|linodeobjects\.com|your-objectstorage\.com|` +
	`mongodb\.net|aivencloud\.com|cloudamqp\.com|confluent\.cloud|neon\.tech|redislabs\.com|redis-cloud\.com|upstash\.io|psdb\.cloud|` +
	`supabase\.co|pooler\.supabase\.com|cockroachlabs\.cloud|clickhouse\.cloud|snowflakecomputing\.com|turso\.io|found\.io|elastic-cloud\.com` +
	`)$`)

// isManaged is true for the host of a cloud's database, queue or object store.
func isManaged(host string) bool {
	_, last := cutLastLabel(host)
	return len(host) <= manifest.LongestName && isAny(last, "com net cloud tech io co") && managed.MatchString(host)
}

// isPrivate is true for an IP address or a name that means something only inside a company's network.
func isPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
	}
	front, last := cutLastLabel(host)
	return front != "" && isAny(last, "internal local lan corp home consul intranet private")
}

// isOutsideName is true for what could be a machine outside the cluster: an IP address, or a public or private name.
func isOutsideName(host string) bool {
	if strings.Trim(host, digits+".") == "" {
		ip, err := netip.ParseAddr(host)
		return err == nil && ip.IsGlobalUnicast()
	}
	// A variable before svc leaves the cluster's domain as a name of its own.
	if InCluster("."+host) || host == "cluster.local" {
		return false
	}
	return manifest.IsPublicName(host) || isPrivate(host)
}

// InCluster is true for the address of a Service, written with svc.
func InCluster(host string) bool {
	return strings.Contains(host, ".svc.") || strings.HasSuffix(host, ".svc")
}
