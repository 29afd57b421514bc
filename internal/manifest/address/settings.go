package address

import (
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Setting is a value that a program reads, with the name that it goes by.
type Setting struct {
	Key, Value string
	// IsAddress is true where the field can hold nothing but an address.
	IsAddress bool
	// IsTarget is true where it says which Service or host a route passes requests to.
	IsTarget bool
	// Around has the names of what it stands in, such as the keys above it or its Secret's name. ReadAs has those of the
	// variables that get it. Port is the one that is set beside it, as DB_PORT is beside DB_HOST. Each may be "".
	Around, ReadAs, Port string
}

func (s Setting) isFile() bool { return strings.Contains(strings.TrimSpace(s.Value), "\n") }

const addressFields manifest.Patterns = "spec.externalName subsets.*.addresses.*.ip endpoints.*.addresses.* spec.externalClusters.*.connectionParameters.host"

// Settings lists a resource's variables, arguments and data, and the fields that say where a Service, an autoscaler
// or a database's replica connects.
func Settings(object manifest.Object) []Setting {
	var settings []Setting
	add := func(root manifest.Object, patterns manifest.Patterns) {
		encoded := manifest.KindFor(root).Base64
		for _, field := range manifest.Find(root, patterns) {
			text := manifest.Text(field.Value)
			if field.Path.Is(encoded) {
				text = manifest.DecodeData(text)
			}
			if text != "" {
				settings = append(settings, SettingAt(object, root, field.Path, strings.TrimSpace(text)))
			}
		}
	}
	for _, container := range manifest.Containers(object) {
		add(container, "env.*.value command.* args.*")
	}
	add(object, "data.* stringData.* spec.triggers.*.metadata.* "+addressFields)
	return settings
}

// SettingAt describes one text of a resource. The path leads to it from root, which is the resource or any collection
// in it that is at least three levels above the text.
func SettingAt(object manifest.Object, root any, path manifest.Path, text string) Setting {
	s := Setting{Key: FieldName(root, path), Value: text, IsAddress: path.Is(addressFields)}
	above := path[:len(path)-1]
	switch name := manifest.Identify(object).Name; {
	case s.IsAddress:
		s.Key, s.Around = "host", lastPart(name)
		for _, port := range manifest.Find(object, "spec.ports.*.port") {
			s.Port = leadingPort(fmt.Sprint(port.Value))
		}
	case path.Is("data.* stringData.*"):
		s.Around = lastPart(name)
		if s.Port = portIn(manifest.At(root, above), s.Key); s.Port == "" {
			s.Port = leadingPort(manifest.DecodeData(manifest.Text(manifest.At(root, above), portKeyOf(s.Key))))
		}
	case path.Last() == "value" && len(path) > 2:
		s.Port = portVariable(root, above, s.Key)
	case path.Is("**.command.* **.args.*"):
		arguments := manifest.List(manifest.At(root, above))
		s.Around, s.Port = lastPart(manifest.Text(arguments[0])), portArgument(arguments, path)
	default:
		for _, key := range above[max(0, len(above)-2):] {
			s.Around += " " + lastPart(key)
		}
		s.Port = portIn(manifest.At(root, above), s.Key)
	}
	return s
}

func portIn(mapping any, hostKey string) string {
	if port := manifest.Get(mapping, portKeyOf(hostKey)); port != nil && manifest.Map(port) == nil && manifest.List(port) == nil {
		return leadingPort(fmt.Sprint(port))
	}
	return ""
}

// nearby returns the items around one of a list. To look at all of a long list for each would take quadratic time.
func nearby(list []any, key string) []any {
	const reach = 16
	index, _ := indexOf(key)
	return list[min(len(list), max(0, index-reach)):min(len(list), index+reach)]
}

func portVariable(root any, variable manifest.Path, hostKey string) string {
	wanted := portKeyOf(hostKey)
	for _, other := range nearby(manifest.List(manifest.At(root, variable[:len(variable)-1])), variable.Last()) {
		if wanted != "" && manifest.Text(other, "name") == wanted {
			return leadingPort(manifest.Text(other, "value"))
		}
	}
	return ""
}

func portArgument(arguments []any, path manifest.Path) string {
	previous := ""
	for _, argument := range nearby(arguments, path.Last()) {
		if previous == "-p" || previous == "-P" || previous == "--port" {
			return leadingPort(manifest.Text(argument))
		}
		previous = manifest.Text(argument)
	}
	return ""
}
