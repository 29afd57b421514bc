package manifest

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// encoding/json refuses anything deeper.
const deepest = 10_000

// Decode reads one resource's JSON. Its strings may share their memory with text.
func Decode(text string) (Object, error) {
	if object, ok := (&reader{text: text}).resource(); ok {
		return object, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var object Object
	err := decoder.Decode(&object)
	return object, err
}

// DecodeAll reads each resource's JSON.
func DecodeAll(texts []string) ([]Object, error) {
	objects := make([]Object, len(texts))
	for i, text := range texts {
		object, err := Decode(text)
		if err != nil {
			return nil, err
		}
		objects[i] = object
	}
	return objects, nil
}

// unread is JSON that was passed over. It is written back as it is.
type unread string

// DecodeWithoutData is Decode for a text that Encode wrote, and a caller that does not look at the data of a ConfigMap
// or Secret. That data is most of a large render. Only Encode, EncodeLike and ReadData see it in the result.
func DecodeWithoutData(text string) (Object, error) {
	r := &reader{text: text, skipsData: true}
	object, ok := r.resource()
	if !ok || r.skipped && !holdsOnlyData(object) {
		return Decode(text)
	}
	return object, nil
}

// ReadData decodes what DecodeWithoutData has passed over, where that may hold a word that the caller looks for.
// HasWord gets the JSON, in which a word of letters, digits, hyphens and dots stands as it is. Base64 is always decoded.
func ReadData(object Object, hasWord func(written string) bool) error {
	for _, key := range [...]string{"data", "stringData", "binaryData"} {
		written, isUnread := object[key].(unread)
		if !isUnread || !(Path{key, ""}).Is(KindFor(object).Base64) && !hasWord(string(written)) {
			continue
		}
		data, err := Decode(string(written))
		if err != nil {
			return err
		}
		object[key] = data
	}
	return nil
}

func holdsOnlyData(object Object) bool {
	return KindFor(object).Base64 != "" && object["spec"] == nil
}

// reader decodes the compact JSON that Encode writes, without copying its strings, as every cache hit has to.
// It gives up on anything else, which encoding/json then reads or refuses.
type reader struct {
	text               string
	at, depth          int
	failed             bool
	skipsData, skipped bool
}

func (r *reader) resource() (Object, bool) {
	object, isObject := r.value().(Object)
	return object, isObject && !r.failed
}

// take passes over c if that is next.
func (r *reader) take(c byte) bool {
	if r.at >= len(r.text) || r.text[r.at] != c {
		return false
	}
	r.at++
	return true
}

func (r *reader) expect(c byte) { r.failed = !r.take(c) || r.failed }

func (r *reader) value() any {
	switch {
	case r.depth == deepest:
		r.failed = true
		return nil
	case r.take('"'):
		return r.restOfString()
	case r.take('{'):
		return r.restOfMapping()
	case r.take('['):
		return r.restOfList()
	}
	return r.literal()
}

func (r *reader) restOfMapping() map[string]any {
	mapping := map[string]any{}
	if r.take('}') {
		return mapping
	}
	r.depth++
	for more := true; more && !r.failed; more = r.take(',') {
		r.expect('"')
		key := r.restOfString()
		r.expect(':')
		if r.skipsData && r.depth == 1 && (key == "data" || key == "stringData" || key == "binaryData") {
			mapping[key] = r.skipData()
		} else {
			mapping[key] = r.value()
		}
	}
	r.depth--
	r.expect('}')
	return mapping
}

func (r *reader) restOfList() []any {
	list := []any{}
	if r.take(']') {
		return list
	}
	r.depth++
	for more := true; more && !r.failed; more = r.take(',') {
		list = append(list, r.value())
	}
	r.depth--
	r.expect(']')
	return list
}

// skipData passes over a mapping of strings.
func (r *reader) skipData() any {
	start := r.at
	if !strings.HasPrefix(r.text[start:], `{"`) {
		return r.value()
	}
	r.at++
	for more := true; more && !r.failed; more = r.take(',') || r.take(':') {
		r.expect('"')
		r.writtenString()
	}
	r.expect('}')
	r.skipped = true
	return unread(r.text[start:r.at])
}

// writtenString passes over the rest of a string, and returns it with its escapes.
func (r *reader) writtenString() string {
	start := r.at
	length := StringLength(r.text[start:])
	r.at += length
	r.expect('"')
	return r.text[start : start+length]
}

// StringLength returns the offset of the quote that ends a JSON string. Text starts after its first quote.
func StringLength(text string) int {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return len(text)
		}
		at += next
		backslashes := 0
		for backslashes < at && text[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

func (r *reader) restOfString() string {
	written := r.writtenString()
	hasEscapes := false
	for i := range len(written) {
		r.failed = r.failed || written[i] < ' '
		hasEscapes = hasEscapes || written[i] == '\\'
	}
	r.failed = r.failed || !utf8.ValidString(written)
	if r.failed || !hasEscapes {
		return written
	}
	return r.unescape(written)
}

func (r *reader) unescape(written string) string {
	var text strings.Builder
	text.Grow(len(written))
	for {
		before, rest, found := strings.Cut(written, `\`)
		text.WriteString(before)
		if !found {
			return text.String()
		}
		if short := strings.IndexByte(escapeLetters, rest[0]); short >= 0 {
			text.WriteByte(escapedBytes[short])
			written = rest[1:]
			continue
		}
		code, err := strconv.ParseUint(rest[1:min(5, len(rest))], 16, 16)
		if rest[0] != 'u' || len(rest) < 5 || err != nil || !utf8.ValidRune(rune(code)) {
			r.failed = true
			return ""
		}
		text.WriteRune(rune(code))
		written = rest[5:]
	}
}

func (r *reader) literal() any {
	rest := r.text[r.at:]
	written := rest[:max(0, strings.IndexAny(rest, ",]} \t\r\n"))]
	r.at += len(written)
	switch written {
	case "true", "false":
		return written == "true"
	case "null":
		return nil
	}
	r.failed = r.failed || !isNumber(written)
	return json.Number(written)
}

func isNumber(text string) bool {
	if text == "" || strings.IndexByte("-0123456789", text[0]) < 0 || text[len(text)-1] <= ' ' {
		return false
	}
	return text[0] != '0' && strings.Trim(text, "0123456789") == "" || json.Valid([]byte(text))
}
