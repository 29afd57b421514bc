package address

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

var (
	assignment = regexp.MustCompile(`([A-Za-z_][\w.-]*)(?:["']?\s*=|["']\s*:|:\s)`)
	word       = regexp.MustCompile(`[A-Z]?[a-z][a-z0-9]*|[A-Z][A-Z0-9]*`)
)

// FieldName returns the name that a value goes by: a variable's name, the flag before an argument, or the field's key.
// The path may start at any collection that is at least two levels above the value.
func FieldName(object any, path manifest.Path) string {
	above := path[:len(path)-1]
	if path.Last() == "value" {
		if name := manifest.Text(manifest.At(object, above), "name"); name != "" {
			return name
		}
	}
	index, isItem := indexOf(path.Last())
	if !isItem {
		return path.Last()
	}
	if list := manifest.List(manifest.At(object, above)); index > 0 && index <= len(list) {
		// After -c comes a shell's script.
		if previous := manifest.Text(list[index-1]); strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && previous != "-c" {
			return strings.TrimLeft(previous, "-")
		}
	}
	return above.Last()
}

func indexOf(key string) (index int, isItem bool) {
	if !strings.HasPrefix(key, "[") {
		return 0, false
	}
	index, err := strconv.Atoi(strings.Trim(key, "[]"))
	return index, err == nil
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// keyOf returns the name of the setting that text belongs to. Before is what precedes it, as in "db_host = ".
// Field is the whole value's name, which counts where the line assigns nothing.
func keyOf(before, field string) string {
	line := lastLine(before)
	// An assignment has one = or :, so each can be tried on its own, from the last.
	for sign := strings.LastIndexAny(line, "=:"); sign >= 0; {
		previous := strings.LastIndexAny(line[:sign], "=:")
		if match := assignment.FindStringSubmatch(line[previous+1 : min(sign+2, len(line))]); match != nil {
			return match[1]
		}
		line, sign = line[:sign], previous
	}
	return field
}

// elementOf returns host after <host>, and otherwise "".
func elementOf(before string) string {
	tag, endsTag := strings.CutSuffix(lastPart(before), ">")
	start := strings.LastIndexByte(tag, '<')
	if !endsTag || start < 0 {
		return ""
	}
	return tag[start+1:]
}

// listOf returns the key of a list in a file of YAML, JSON or TOML, for an item on a line of its own. Otherwise it returns "".
func listOf(before string) string {
	end := strings.LastIndexByte(before, '\n')
	if end < 0 || strings.Trim(before[end+1:], "\t -\"'") != "" {
		return ""
	}
	for end > 0 {
		start := strings.LastIndexByte(before[:end], '\n')
		line := strings.TrimRight(before[start+1:end], " \r[")
		if strings.HasSuffix(line, ":") || strings.HasSuffix(line, "=") {
			return strings.Trim(line, " \t:=\"'")
		}
		end = start
	}
	return ""
}

// Words splits a name such as DB_HOST or dbHost into words in lower case.
func Words(name string) []string {
	words := word.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isAny(word, list) })
}

// isAny takes a list with spaces between its words.
func isAny(word, list string) bool {
	for word != "" {
		before, after, found := strings.Cut(list, word)
		if !found || (before == "" || strings.HasSuffix(before, " ")) && (after == "" || after[0] == ' ') {
			return found
		}
		_, list, _ = strings.Cut(after, " ")
	}
	return false
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
