package address

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pairName = regexp.MustCompile(`((?i:user id|ssl mode)|[\w.-]+)["']?[ \t]*(?:=>|[:=])[ \t]*`)
	nextPair = regexp.MustCompile(`^[;&,]([\s"']|$|[\w. -]{1,60}[:=])`)
	withUser = regexp.MustCompile(`[^\s"'=]+(?:://[^\s"']*@|@tcp\()[^\s"']*`)
	section  = regexp.MustCompile(`^\[+([\w.-]+)\]+\s*$`)
)

// Pair is a setting inside a text, which may be YAML, JSON, PHP, an INI or .env file, a URL or a connection string.
type Pair struct {
	// Path has dots between its name and those of the blocks around it. A URL's password is called password, and a URL
	// with a user that is no setting's value is called url.
	Path string
	// Start and End bound its value, inside any quotes.
	Start, End int
}

// IsCalled takes any end of its path.
func (p Pair) IsCalled(name string) bool {
	return p.Path == name || strings.HasSuffix(p.Path, "."+name)
}

// Pairs lists those that have a value, in the order of the text. One may lie inside another's value.
func Pairs(text string) (pairs []Pair) {
	const longestPath = 200
	type block struct {
		indent int
		path   string
	}
	blocks, end := []block{{-1, ""}}, 0
	for line := range strings.Lines(text) {
		start, rest := end, strings.TrimLeft(line, " \t-")
		end += len(line)
		if match := section.FindStringSubmatch(rest); match != nil && len(match[1]) < longestPath {
			blocks = []block{{-1, match[1] + "."}}
		}
		names := pairName.FindAllStringSubmatchIndex(line, -1)
		if len(names) == 0 || strings.HasPrefix(rest, "#") {
			continue
		}
		for blocks[len(blocks)-1].indent >= len(line)-len(rest) {
			blocks = blocks[:len(blocks)-1]
		}
		above, first := blocks[len(blocks)-1].path, len(pairs)
		for i, at := range names {
			path := above + line[at[2]:at[3]]
			if from, to := valueAt(line, at[1]); from < to {
				pairs = append(pairs, Pair{path, start + from, start + to})
			}
			if i == 0 && strings.Trim(strings.TrimPrefix(line[:at[0]], "export "), " \t-\"'") == "" && len(path) < longestPath {
				above, blocks = path+".", append(blocks, block{len(line) - len(rest), path + "."})
			}
		}
		if strings.Contains(line, "@") {
			pairs = append(pairs[:first], withLinks(pairs[first:], line, start, above)...)
			slices.SortStableFunc(pairs[first:], func(a, b Pair) int { return a.Start - b.Start })
		}
	}
	return pairs
}

// withLinks adds the URLs and their passwords to the pairs of a line.
func withLinks(named []Pair, line string, start int, above string) (pairs []Pair) {
	isValue, isPassword := map[int]bool{}, map[int]bool{}
	for _, next := range named {
		isValue[next.Start] = true
	}
	for _, at := range withUser.FindAllStringIndex(line, -1) {
		if !isValue[start+at[0]] {
			pairs = append(pairs, Pair{above + "url", start + at[0], start + at[1]})
		}
	}
	for _, at := range urlPassword.FindAllStringSubmatchIndex(line, -1) {
		for group := 2; group < len(at); group += 2 {
			if at[group] >= 0 {
				pairs, isPassword[start+at[group]] = append(pairs, Pair{above + "password", start + at[group], start + at[group+1]}), true
			}
		}
	}
	// The name before a password is a user, and no setting.
	return append(pairs, slices.DeleteFunc(named, func(next Pair) bool { return isPassword[next.Start] })...)
}

// valueAt lets a password have a separator in it, unless another pair follows that.
func valueAt(line string, from int) (start, end int) {
	// Each name of a line starts a search, so this keeps the time linear.
	const longestValue = 1000
	line = line[:min(len(line), from+longestValue)]
	if from < len(line) && (line[from] == '"' || line[from] == '\'') {
		for end = from + 1; end < len(line) && line[end] != line[from]; end++ {
			if line[end] == '\\' && line[from] == '"' {
				end++
			}
		}
		if end < len(line) {
			return from + 1, end
		}
		return from, from
	}
	for end = from; end < len(line) && !strings.ContainsRune(" \t\r\n\"'", rune(line[end])); end++ {
		if strings.ContainsRune(";&,", rune(line[end])) && nextPair.MatchString(line[end:]) {
			break
		}
	}
	if value := line[from:end]; !strings.Contains(value, "{") {
		end = from + len(strings.TrimRight(value, "}"))
	}
	return from, end
}
