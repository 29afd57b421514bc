package address

import (
	"regexp"
	"strings"
)

var (
	portValue   = regexp.MustCompile(`^["']?(?:\s*(?:=>|[:=>])\s*| +)["']?(?:\$\{\w+:-?)?(\d+)`)
	sectionHead = regexp.MustCompile(`^\s*\[+([\w." -]+)\]+\s*$`)
	driverLine  = regexp.MustCompile(`(?i)(?:^|[\s{,"'])(?:adapter|driver|dialect|engine|client|(?:db_?)?type)["']?\s*(?:=>|[:=])\s*["']?([\w.]+)`)
	blockHead   = regexp.MustCompile(`([A-Za-z_][\w.-]*)["']?\s*(?:[:=>]+\s*[\[{(]?|[{(])\s*(?:&\w+\s*)?$`)
)

// block is the part of a file that a setting stands in: a mapping of YAML or JSON, or a section of an INI or TOML file.
// With a key such as host, only its name and its other settings say what kind of server is meant.
type block struct{ name, before, after string }

// blockAround returns the block of the text from start to end. It looks only so far, so that a long file takes linear time.
func blockAround(text string, start, end int, key string) block {
	const reach = 1024
	before, after := text[max(0, start-reach):start], text[end:min(len(text), end+reach)]
	line := lastLine(before)
	if open := strings.LastIndexByte(line, '{'); open > strings.LastIndexByte(line, '}') && !strings.HasSuffix(line[:open], "$") {
		rest, _, _ := strings.Cut(after, "}")
		return block{headOf(line[:open+1]), line[open:], rest}
	}
	b, indent := block{before: before, after: after}, indentOf(line)
	for at := len(before) - len(line); at > 0; {
		above := lastLine(before[:at-1])
		if ends(above, indent) && headOf(above) == key {
			// The text is an item of the key's list.
			indent = indentOf(above)
		} else if ends(above, indent) {
			b.name, b.before = headOf(above), before[at:]
			break
		}
		at -= len(above) + 1
	}
	at := strings.IndexByte(after, '\n') + 1
	for below := range strings.Lines(after[at:]) {
		if at > 0 && ends(below, indent) {
			b.after = after[:at]
			break
		}
		at += len(below)
	}
	return b
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }

// ends reports whether a line is outside a block whose own lines have that indent.
func ends(line string, indent int) bool {
	content := strings.TrimSpace(line)
	return content != "" && content[0] != '#' && (indentOf(line) < indent || content[0] == '[' && sectionHead.MatchString(line))
}

func headOf(line string) string {
	if match := sectionHead.FindStringSubmatch(lastPart(line)); match != nil {
		return match[1]
	}
	if match := blockHead.FindStringSubmatch(lastPart(line)); match != nil {
		return match[1]
	}
	return ""
}

// port returns the one that the block sets beside a host's key, as db_port is beside db_host, or "".
func (b block) port(hostKey string) string {
	keys := []string{strings.ToLower(portKeyOf(hostKey))}
	if keys[0] == "" || keys[0] == "port" {
		keys = []string{"port", "-p"}
	}
	for _, text := range [...]string{b.after, b.before} {
		text = strings.ToLower(text)
		for _, key := range keys {
			for before, after, found := strings.Cut(text, key); found; before, after, found = strings.Cut(after, key) {
				if front := strings.TrimSuffix(before, "--"); strings.TrimRight(front, nameLetters) != front {
					continue
				}
				if match := portValue.FindStringSubmatch(after[:min(len(after), longestPart)]); match != nil {
					return leadingPort(match[1])
				}
			}
		}
	}
	return ""
}

// drivers returns what the block's own lines, and not those of blocks inside it, give as a driver or an adapter.
func (b block) drivers() (names string) {
	indent := indentOf(lastLine(b.before))
	for i, text := range [...]string{b.before, b.after} {
		// The text after the host starts in its line.
		isOwnLine := i == 1
		for line := range strings.Lines(text) {
			if isOwnLine || indentOf(line) == indent {
				if match := driverLine.FindStringSubmatch(line); match != nil {
					names += " " + match[1]
				}
			}
			isOwnLine = false
		}
	}
	return names
}

// portKeyOf returns DB_PORT for DB_HOST, and "" for a key that names no host.
func portKeyOf(key string) string {
	match := hostKey.FindString(ending(key))
	switch {
	case match == "":
		return ""
	case match == strings.ToUpper(match):
		return strings.TrimSuffix(key, match) + "PORT"
	case match[:1] == strings.ToUpper(match[:1]):
		return strings.TrimSuffix(key, match) + "Port"
	}
	return strings.TrimSuffix(key, match) + "port"
}
