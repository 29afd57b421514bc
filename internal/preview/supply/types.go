// Package supply has what a preview is given in place of production's: servers, values and steps. It reads those
// parameters, and makes the resources that owe nothing to the render. The package preview fits them in.
package supply

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

// Type is a kind of server. Each file in types/ is one.
//
// Its script starts the server itself, and not by the image's entrypoint. Those repair no first start that was cut
// short, and expect to be root. It has the variables NAME, PORT, LOGIN, PASSWORD, DATABASE and BUCKETS, and may write
// to /tmp and below /data, which is the volume. Live previews keep their data there, so those paths must stay.
type Type struct {
	// Image is on Docker Hub. Version is that of the data on a volume: a Tag that changes with it starts previews empty.
	Image, Tag, Version string
	Port, PagePort      int
	RunAsUser           int
	// User and Database are the defaults, and "" where they cannot be chosen. Fixed has what then stands for them.
	User, Database string
	Fixed          map[string]string
	// Reserved matches the names that the server refuses for either.
	Reserved   string
	HasBuckets bool
	// URL has the script's variables, and PATH for /DATABASE. OpenURL is set where the server can do without a password.
	URL, OpenURL string
	Memory       string
	Env          map[string]string
	Script       string
	// ReadyFile, if set, appears when it is ready. Otherwise it is once its port is open.
	ReadyFile   string
	CallsItself bool
}

//go:embed types/*.yaml
var typeFiles embed.FS

//nolint:gochecknoglobals // They are the embedded files, read once.
var types = sync.OnceValue(func() map[string]*Type {
	all := map[string]*Type{}
	entries, _ := typeFiles.ReadDir("types") // It is embedded.
	for _, entry := range entries {
		text, _ := typeFiles.ReadFile("types/" + entry.Name())
		next := &Type{}
		if err := yaml.UnmarshalStrict(text, next); err != nil {
			panic(entry.Name() + ": " + err.Error())
		}
		all[strings.TrimSuffix(entry.Name(), ".yaml")] = next
	}
	return all
})

// TypeNames lists the types.
func TypeNames() []string { return slices.Sorted(maps.Keys(types())) }

// TypeNamed returns nil for an unknown name. The result is shared, and must not be changed.
func TypeNamed(name string) *Type { return types()[name] }

// Options lists the fields that a service of this type may have.
func (t *Type) Options() []string {
	options := []string{"type", "version", "image", "port", "storage", "runAsUser", "replaces"}
	for option, isThere := range map[string]bool{"user": t.User != "", "database": t.Database != "", "buckets": t.HasBuckets} {
		if isThere {
			options = append(options, option)
		}
	}
	slices.Sort(options)
	return options
}
