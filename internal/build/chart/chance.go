package chart

import (
	cryptorand "crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	// dateFunctions take anything but a time for now.
	dateFunctions = "date date_in_zone dateInZone htmlDate htmlDateInZone"
	// varyingFunctions read the clock themselves, or use Go's cryptography, which cannot be seeded.
	varyingFunctions = `ago durationRound bcrypt encryptAES htpasswd genPrivateKey genCA genCAWithKey genSelfSignedCert
		genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`

	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// Chance stands in for each function of a template that could give two results for the same arguments.
//
// Live previews depend on what a seed gives, so that must never change.
type Chance struct {
	// Seed, if set, gives 32 bytes for a template's path and the place of a draw in it.
	Seed func(template, place string) []byte
	// Now, if set, stops the clock.
	Now time.Time

	// Seeded is the first function that has drawn from Seed, or "".
	Seeded string
	// Varies is true when another render may give something else.
	Varies  bool
	hasTime bool

	// running are the templates that have started and not ended. One may include another, as for a checksum.
	running []draws
}

type draws struct {
	template string
	count    int
}

// mark has each template say when it starts and ends, since a function is not told which calls it.
func (c *Chance) mark(root *helm.Chart) {
	if c.Seed == nil {
		return
	}
	for _, next := range withSubcharts(root) {
		// The aliases of a subchart share the list.
		next.Templates = slices.Clone(next.Templates)
		for i, file := range next.Templates {
			if !strings.HasPrefix(path.Base(file.Name), "_") {
				text := fmt.Sprintf("{{startOfTemplate %q}}%s{{endOfTemplate}}", path.Join(next.ChartFullPath(), file.Name), file.Data)
				next.Templates[i] = &common.File{Name: file.Name, Data: []byte(text)}
			}
		}
	}
}

func (c *Chance) source(function string) *rand.ChaCha8 {
	if c.Seed == nil || len(c.running) == 0 {
		c.Varies = true
		var seed [32]byte
		_, _ = cryptorand.Read(seed[:]) // It never fails.
		return rand.NewChaCha8(seed)
	}
	if c.Seeded == "" {
		c.Seeded = function
	}
	current := &c.running[len(c.running)-1]
	current.count++
	return rand.NewChaCha8([32]byte(c.Seed(current.template, strconv.Itoa(current.count))))
}

// below is simple enough to stay the same in any Go. Its bias is far too small to matter.
func below(source *rand.ChaCha8, limit int) int { return int(source.Uint64() % uint64(limit)) }

func (c *Chance) bytes(function string, count int) []byte {
	source, drawn := c.source(function), make([]byte, count)
	for i := range drawn {
		drawn[i] = byte(source.Uint64())
	}
	return drawn
}

func (c *Chance) text(function, alphabet string) func(int) string {
	return func(count int) string {
		source, drawn := c.source(function), make([]byte, max(count, 0))
		for i := range drawn {
			drawn[i] = alphabet[below(source, len(alphabet))]
		}
		return string(drawn)
	}
}

func (c *Chance) uuid() string {
	b := c.bytes("uuidv4", 16)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (c *Chance) shuffle(text string) string {
	source, runes := c.source("shuffle"), []rune(text)
	for i := len(runes) - 1; i > 0; i-- {
		j := below(source, i+1)
		runes[i], runes[j] = runes[j], runes[i]
	}
	return string(runes)
}

func (c *Chance) integer(least, end int) (int, error) {
	if end <= least {
		return 0, fmt.Errorf("there is no number from %d to below %d", least, end)
	}
	return least + below(c.source("randInt"), end-least), nil
}

func (c *Chance) now() time.Time {
	if c.hasTime = true; c.Now.IsZero() {
		c.Varies = true
		return time.Now()
	}
	return c.Now
}

// IsUnused is true when the chart and its release alone have decided the output.
func (c *Chance) IsUnused() bool { return !c.Varies && !c.hasTime && c.Seeded == "" }

func (c *Chance) functions() template.FuncMap {
	var printable []byte
	for next := byte(' '); next <= '~'; next++ {
		printable = append(printable, next)
	}
	functions := template.FuncMap{
		"randAlpha": c.text("randAlpha", letters), "randAlphaNum": c.text("randAlphaNum", digits+letters),
		"randNumeric": c.text("randNumeric", digits), "randAscii": c.text("randAscii", string(printable)),
		"randBytes": func(count int) string { return base64.StdEncoding.EncodeToString(c.bytes("randBytes", count)) },
		"randInt":   c.integer, "uuidv4": c.uuid, "shuffle": c.shuffle, "now": c.now,
		// Helm gives these in any order, so this one is as right as another.
		"keys": sortedKeys, "values": sortedValues,
	}
	if c.Seed != nil {
		functions["startOfTemplate"] = func(name string) string { c.running = append(c.running, draws{template: name}); return "" }
		functions["endOfTemplate"] = func() string { c.running = c.running[:max(0, len(c.running)-1)]; return "" }
	}
	originals := sprig.TxtFuncMap()
	for name := range strings.FieldsSeq(dateFunctions + " " + varyingFunctions) {
		original, takesTime := reflect.ValueOf(originals[name]), slices.Contains(strings.Fields(dateFunctions), name)
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			c.Varies = c.Varies || !takesTime || !slices.ContainsFunc(arguments, isTime)
			return original.Call(arguments)
		}).Interface()
	}
	return functions
}

func isTime(argument reflect.Value) bool {
	_, is := argument.Interface().(time.Time)
	return is
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// name runs the template of a release's name, which has sprig's functions and no others.
func (c *Chance) name(text string) (string, error) {
	functions := sprig.HermeticTxtFuncMap()
	maps.Copy(functions, c.functions())
	parsed, err := template.New("nameTemplate").Funcs(functions).Parse(text)
	if err != nil {
		return "", err
	}
	c.running = []draws{{template: "nameTemplate"}}
	var name strings.Builder
	err = parsed.Execute(&name, nil)
	c.running = nil
	return name.String(), err
}
