package envfile_test

import (
	"os"
	"slices"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/envfile"
)

func read(t *testing.T, text string) ([]envfile.Variable, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return envfile.Read(".env")
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"A=":                    "",
		"export A = b c ":       "b c",
		"A=b#c # comment":       "b#c",
		"A=${B} $C":             "${B} $C",
		`A="b\n\"\$\\n" # note`: "b\n\"$\\n",
		`A='it'\''s \n # here'`: `it's \n # here`,
		"\uFEFFA=b\r\n":         "b",
	} {
		got, err := read(t, text)
		if err != nil || !slices.Equal(got, []envfile.Variable{{Name: "A", Value: want, Line: 1}}) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestLines(t *testing.T) {
	want := []envfile.Variable{{Name: "A", Value: "1\n2", Line: 3}, {Name: "B", Value: "3", Line: 6}, {Name: "A", Value: "4", Line: 7}}
	got, err := read(t, "\n# comment\nA='1\n2'\n\n  B=3\nA=4\n \n\n")
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsGiveTheLineAndNoValue(t *testing.T) {
	const unclosed = ".env:1: the quote that starts the value of A does not end it; close it, with only a # comment after"
	for text, want := range map[string]string{
		"A=1\nhunter2\n": ".env:2: write NAME=VALUE, or start the line with # for a comment",
		`A="hunter2`:     unclosed,
		"A='hunter'2":    unclosed,
	} {
		if _, err := read(t, text); err == nil || err.Error() != want {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
