package address

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

var (
	// These are what the proxies of Cloud SQL and AlloyDB connect to.
	sqlInstance = regexp.MustCompile(`^([a-z][a-z0-9-]{2,29}:[a-z]+-[a-z]+[0-9]+:[a-z][a-z0-9-]*|projects/[\w-]+/locations/[\w-]+/clusters/[\w-]+/instances/[\w-]+)`)
	// A cloud's queues, streams and tables have names of their own in place of hosts.
	cloudName = regexp.MustCompile(`^(arn:aws[\w-]*:(sqs|sns|kinesis|dynamodb):[\w-]+:\d{12}:[\w./-]+|projects/[\w-]+/(topics|subscriptions|instances)/[\w./-]+)`)
	bucket    = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{2,62}$`)
)

// IsSQLInstance is true for the name of what a cloud's SQL proxy connects to.
func IsSQLInstance(text string) bool { return text != "" && sqlInstance.FindString(text) == text }

// SQLProxyPorts returns the ports on which the proxies of Cloud SQL and AlloyDB reach an instance.
func SQLProxyPorts() []string { return []string{"3307", "5433"} }

// readCloudName reads what starts at a name and is no host name: an instance, a queue, a bucket or an IPv6 address.
func readCloudName(found hostname.Match, setting Setting) (e Endpoint, is bool) {
	text := setting.Value[found.Start : found.Start+len(found.Name)+len(found.After)]
	e = Endpoint{Start: found.Start, Key: setting.Key}
	if strings.HasSuffix(found.Before, "//") {
		if _, scheme, _ := cutScheme(found.Before); isAny(scheme, bucketSchemes) {
			e.Host, e.Scheme, e.IsData, e.HasNoHost = strings.ToLower(found.Name), scheme, true, true
			e.Database = databasePath.FindString(found.After)
			return e, true
		}
	}
	if !strings.HasPrefix(found.After, ":") && found.Name != "projects" || strings.HasPrefix(found.After, ": ") {
		return e, false
	}
	if instance := sqlInstance.FindString(text); instance != "" && !strings.HasPrefix(text[len(instance):], CutSuffix) {
		e.Host, e.End, e.Scheme, e.IsData, e.Ports = instance, e.Start+len(instance), "sql", true, SQLProxyPorts()
		return e, true
	}
	if name := cloudName.FindString(text); name != "" {
		e.Host, e.IsAPI, e.HasNoHost = name, true, true
		return e, true
	}
	return readIPv6(found, text, e)
}

// readIPv6 takes an address in brackets, with a scheme before it or a port after it.
func readIPv6(found hostname.Match, text string, e Endpoint) (Endpoint, bool) {
	before, opens := strings.CutSuffix(found.Before, "[")
	if !opens {
		return e, false
	}
	written, after, closes := strings.Cut(text, "]")
	ip, err := netip.ParseAddr(written)
	if !closes || err != nil || !ip.IsGlobalUnicast() {
		return e, false
	}
	m := Read(hostname.Match{Name: written, Before: before, After: after})
	kind, isData := serverByScheme(m.Scheme)
	e.Host, e.Start, e.End = ip.String(), e.Start-len("["), e.Start+len(written)+len("]")
	e.Scheme, e.Password, e.Ports, e.HasPort = m.Scheme, m.Password, portsOf(m.Port, m.Scheme, kind, false), m.Port != ""
	e.IsData, e.IsPrivate = isData || isAny(m.Port, dataPorts), ip.IsPrivate()
	return e, m.InURL || m.Port != ""
}

// readBucket is for a setting such as UPLOAD_BUCKET.
func readBucket(setting Setting) (Endpoint, bool) {
	if !strings.Contains(setting.Key, "ucket") && !strings.Contains(setting.Key, "UCKET") {
		return Endpoint{}, false
	}
	words := Words(lastPart(setting.Key))
	isBucket := hasAny(words, "bucket") && !hasAny(words, "prefix") && isAny(lastOf(words), "bucket name") && bucket.MatchString(setting.Value)
	return Endpoint{Host: setting.Value, Key: setting.Key, Scheme: "s3", IsData: true, HasNoHost: true}, isBucket
}

var sqlProxy = regexp.MustCompile(`cloud[-_]?sql[-_]proxy|gce-proxy|alloydb-auth-proxy`)

// IsSQLProxy is true for a container that runs the proxy of Cloud SQL or AlloyDB.
func IsSQLProxy(container map[string]any) bool {
	return slices.ContainsFunc(manifest.Texts(container, "image name"), sqlProxy.MatchString)
}

// SQLInstances lists those that a proxy's arguments name.
func SQLInstances(text string) (instances []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \n=,?\"'", r) }) {
		if instance := sqlInstance.FindString(word); instance != "" {
			instances = append(instances, instance)
		}
	}
	return instances
}
