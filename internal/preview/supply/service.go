package supply

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/text/yamltext"
)

// AnyUser is the runAsUser that leaves the uid to the cluster.
const AnyUser = "none"

// These stand unescaped in URLs, SQL, JavaScript and shell scripts.
var (
	userName     = regexp.MustCompile(`^\w[\w.-]*$`)
	databaseName = regexp.MustCompile(`^\w[\w-]*$`)
	bucketName   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]+[a-z0-9]$`)
	imageTag     = regexp.MustCompile(`^\w[\w.-]*$`)
	imageName    = regexp.MustCompile(`^[a-zA-Z0-9][\w.:/@-]*$`)
)

// Service is an entry of the parameter services, with its defaults filled in.
type Service struct {
	Name, Type string
	// Version and Image are "" unless they are given.
	Version, Image    string
	Port              int
	User, Database    string
	Buckets, Replaces []string
	Storage           string
	// RunAsUser is a number, or AnyUser.
	RunAsUser string
	// IsOpen is true for a server that asks for no password, since no setting would give it one.
	IsOpen bool
}

// Kind returns the service's type.
func (s Service) Kind() *Type { return TypeNamed(s.Type) }

// IsUser reports whether a service of this type can have a user of that name.
func (t *Type) IsUser(name string) bool { return fits(userName, 32)(name) && !t.isReserved(name) }

// IsDatabase is IsUser for a database.
func (t *Type) IsDatabase(name string) bool {
	return name == t.Database || fits(databaseName, 63)(name) && !t.isReserved(name)
}

// IsBucket is IsUser for a bucket.
func IsBucket(name string) bool { return fits(bucketName, 63)(name) }

func (t *Type) isReserved(name string) bool {
	return t.Reserved != "" && manifest.MatchesWhole(t.Reserved, name)
}

// ReadServices reads the parameter. A fault is left in r.Err. With assignsUsers, the cluster gives each pod its uid.
func ReadServices(r *application.Reader, text application.YAML, assignsUsers bool) (services []Service) {
	const parameter = "services"
	root := parse(r, parameter, text)
	if !root.IsMapping() {
		r.Fail(application.Invalid(parameter, "it must be a YAML mapping of names to services"))
	}
	replaced := map[string]bool{}
	for _, pair := range root.Pairs() {
		s := Service{Name: r.Text(parameter, pair.Key.Text())}
		e := entry{r, parameter, pair.Key.Text(), manifest.Shorten(s.Name, 100)}
		// A StatefulSet's pods have a label with its name and a hash.
		if len(s.Name) > manifest.LongestStatefulSet || len(validation.IsDNS1035Label(s.Name)) > 0 {
			e.fail(s.Name, "a name takes up to %d lower-case letters, digits and -, and starts with a letter", manifest.LongestStatefulSet)
		}
		if !s.read(e, pair.Value, assignsUsers) {
			return nil
		}
		for _, host := range s.Replaces {
			if replaced[host] {
				e.fail(host, "%s is listed in replaces twice; one service can take its place", shown(host))
			}
			replaced[host] = true
		}
		services = append(services, s)
	}
	return services
}

func (s *Service) read(e entry, fields yamltext.Node, assignsUsers bool) (hasType bool) {
	for _, field := range fields.Pairs() {
		if field.Key.Text() == "type" {
			s.Type = e.text(field)
		}
	}
	kind := s.Kind()
	switch {
	case s.Type == "":
		e.fail("", "it needs a type, as in {type: postgres}; the types are %s", strings.Join(TypeNames(), ", "))
		return false
	case kind == nil:
		e.fail(s.Type, "there is no type %s; %s", shown(s.Type), Choices(s.Type, TypeNames()))
		return false
	}
	s.Port, s.Storage, s.RunAsUser = kind.Port, "1Gi", strconv.Itoa(kind.RunAsUser)
	s.User, s.Database = cmp.Or(kind.User, kind.Fixed["user"]), cmp.Or(kind.Database, kind.Fixed["database"])
	if assignsUsers {
		s.RunAsUser = AnyUser
	}
	for _, field := range fields.Pairs() {
		if name := field.Key.Text(); !slices.Contains(kind.Options(), name) {
			e.fail(name, "a service of the type %s has no field %s; %s", s.Type, shown(name), Choices(name, kind.Options()))
		} else if !field.Value.IsEmpty() {
			s.readField(e, field)
		}
	}
	if kind.HasBuckets && len(s.Buckets) == 0 {
		s.Buckets = []string{"app"}
	}
	if s.Version != "" && strings.ContainsAny(path.Base(s.Image), ":@") {
		e.fail("version", "its image has a tag already; leave out that, or version")
	}
	return true
}

func (s *Service) readField(e entry, field yamltext.Pair) {
	name, kind := field.Key.Text(), s.Kind()
	checked := func(text string, isValid func(string) bool, wanted string) string {
		if !isValid(text) {
			e.fail(text, "%s cannot be %s; write %s", name, shown(text), wanted)
		}
		return text
	}
	isNumberUpTo := func(most uint64) func(string) bool {
		return func(text string) bool {
			number, err := strconv.ParseUint(text, 10, 32)
			return err == nil && number > 0 && number <= most && text[0] != '0'
		}
	}
	switch name {
	case "version":
		s.Version = checked(e.text(field), fits(imageTag, 128), "a tag of its image, such as "+kind.Version)
	case "image":
		s.Image = checked(e.text(field), fits(imageName, 400), "an image's name")
	case "port":
		isFree := func(text string) bool { return isNumberUpTo(1<<16-1)(text) && text != strconv.Itoa(kind.PagePort) }
		s.Port, _ = strconv.Atoi(checked(e.text(field), isFree, "a port's number that the server does not use for a page"))
	case "user":
		s.User = checked(e.text(field), kind.IsUser, "up to 32 letters, digits, _, . and -, and no name that the server reserves")
	case "database":
		s.Database = checked(e.text(field), kind.IsDatabase, "up to 63 letters, digits, _ and -, and no name that the server reserves")
	case "storage":
		s.Storage = checked(e.text(field), isSize, "a size, such as 2Gi")
	case "runAsUser":
		s.RunAsUser = checked(e.text(field), func(text string) bool { return text == AnyUser || isNumberUpTo(1<<31-1)(text) }, "a uid above 0, or "+AnyUser)
	case "buckets":
		for _, bucket := range e.Texts(e.parameter, e.sources(field)) {
			s.Buckets = append(s.Buckets, checked(bucket, IsBucket, "names of 3 to 63 lower-case letters, digits, . and -"))
		}
	case "replaces":
		for _, host := range e.Texts(e.parameter, e.sources(field)) {
			s.Replaces = append(s.Replaces, checked(strings.ToLower(host), IsReplaceable, "hosts with no scheme and no port, or the instance of a SQL proxy"))
		}
	}
}

func isSize(text string) bool {
	amount, valid := manifest.Quantity(text)
	return valid && amount.Value() >= 1<<20
}

// IsReplaceable is true for what replaces takes: a host, the instance of a SQL proxy, or the name of its container.
func IsReplaceable(host string) bool {
	return address.IsSQLInstance(host) || manifest.HostName.Problem(strings.ReplaceAll(host, "_", "a")) == "" && host[0] != '*'
}

// Fields lists what ${services.NAME.FIELD} takes.
func (s Service) Fields() []string {
	fields := []string{"host", "port", "user", "password", "url"}
	if s.Database != "" {
		fields = append(fields, "database")
	}
	if len(s.Buckets) > 0 {
		fields = append(fields, "endpoint", "bucket", "accessKey", "secretKey")
	}
	return fields
}

func (s Service) password(source random.Source) string {
	if s.IsOpen {
		return ""
	}
	return source.Value("service", s.Name)
}

// field returns one of Fields, and whether it has a generated value in it.
func (s Service) field(name string, source random.Source) (text string, isGenerated bool) {
	switch name {
	case "host":
		return s.Name, false
	case "port":
		return strconv.Itoa(s.Port), false
	case "user", "accessKey":
		return s.User, false
	case "database":
		return s.Database, false
	case "bucket":
		return s.Buckets[0], false
	case "password", "secretKey":
		return s.password(source), true
	}
	template := s.Kind().URL
	if s.IsOpen {
		template = s.Kind().OpenURL
	}
	return os.Expand(template, func(variable string) string {
		if variable == "PATH" {
			return strings.TrimSuffix("/"+s.Database, "//")
		}
		part, isSecret := s.field(map[string]string{"NAME": "host", "PORT": "port", "LOGIN": "user", "PASSWORD": "password", "DATABASE": "database"}[variable], source)
		isGenerated = isGenerated || isSecret
		return part
	}), isGenerated
}

// image takes what stands for docker.io.
func (s Service) image(registry string) string {
	if strings.ContainsAny(path.Base(s.Image), ":@") {
		return s.Image
	}
	return cmp.Or(s.Image, registry+"/"+s.Kind().Image) + ":" + cmp.Or(s.Version, s.Kind().Tag)
}

// dataID changes with all that a server reads only into an empty volume, or that a volume cannot follow. Live previews
// have it in their claims' names, so it must not change otherwise. A mirror is the same image.
func (s Service) dataID(source random.Source) string {
	kind := s.Kind()
	size, _ := manifest.Quantity(s.Storage) // It has been checked.
	return manifest.Hash(fmt.Sprintf("%q", []string{
		s.Type, path.Base(cmp.Or(s.Image, kind.Image)), cmp.Or(s.Version, kind.Version), s.User, s.Database,
		strconv.FormatInt(size.Value(), 10), s.RunAsUser, source.Value("service", s.Name),
	}))
}
