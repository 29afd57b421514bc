package build

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/standin"
)

// aliases give a file a second name. A file that is both a resource and a generator's source is filled in two ways,
// and kustomize says only which name it reads.
type aliases struct{ standin.Family }

const aliasMark = "~"

func (a aliases) name(entry string, index int) string { return entry + aliasMark + a.Word(index) }

// split returns a path without its alias, and the alias, which may be "".
func (a aliases) split(path string) (plain, alias string) {
	if at := strings.LastIndex(path, aliasMark+a.Prefix); at >= 0 {
		return path[:at], path[at:]
	}
	return path, ""
}

// strip removes every alias from text.
func (a aliases) strip(text string) string {
	if !a.In(text) {
		return text
	}
	return a.Replace(strings.ReplaceAll(text, aliasMark+a.Prefix, a.Prefix), func(int) string { return "" })
}
