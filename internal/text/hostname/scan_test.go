package hostname_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

func TestNames(t *testing.T) {
	for text, want := range map[string][]string{
		"https://a.test:80/b": {"https", "a.test", "80", "b"},
		"*.a.test. *..b":      {"*.a.test", "b"},
		`x\na.test%2Fb_c`:     {"x", "a.test", "b_c"},
		"${X:-a.test}":        {"X", "a.test"},
		"é.. *.":              nil,
	} {
		var got []string
		for found := range hostname.Names(text) {
			got = append(got, found.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

// The scanner is written by hand for speed. This expression is its definition: group 1 is skipped, and the rest are names.
func TestNamesAgreeWithTheirRegularExpression(t *testing.T) {
	definition := regexp.MustCompile(`(\\[nrt]|%[0-9A-Fa-f]{2}|:-)|(?:\*\.)?[\w-]+(?:\.[\w-]+)*`)
	pieces := append(strings.Split(`afgnrtzAFGZ09_-..*\%%:/@[{ é`, ""), "*.", ":-", "%2F", "\n", "\xff", "`", strings.Repeat("x", 200))
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := ""
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		var got, want [][3]string
		for found := range hostname.Names(text) {
			got = append(got, [3]string{found.Before, found.Name, found.After})
		}
		for _, match := range definition.FindAllStringSubmatchIndex(text, -1) {
			start, end, skipped := match[0], match[1], match[2] >= 0
			if !skipped {
				want = append(want, [3]string{text[max(0, start-256):start], text[start:end], text[end:min(len(text), end+256)]})
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestReplacerRemembersWhatItMet(t *testing.T) {
	replacer := hostname.NewReplacer(map[string]string{"a.test": "b.test", "b.test": "c.test", "mail.test": "x"})
	if got := replacer.Replace("A.Test me@mail.test"); got != "b.test me@mail.test" {
		t.Errorf("got %s", got)
	}
	if !slices.Equal(replacer.Used(), []string{"a.test"}) || !slices.Equal(replacer.Unused(), []string{"b.test", "mail.test"}) {
		t.Errorf("used are %v, and unused %v", replacer.Used(), replacer.Unused())
	}
}
