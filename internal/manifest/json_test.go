package manifest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func agreesWithTheLibrary(t *testing.T, text string) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var want manifest.Object
	wantErr := decoder.Decode(&want)
	got, err := manifest.Decode(text)
	if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("%.200q: got %.200q, %v; want %.200q, %v", text, fmt.Sprint(got), err, fmt.Sprint(want), wantErr)
	}
	for _, value := range []any{text, json.Number(text), got} {
		written, wantErr := json.Marshal(value)
		for _, earlier := range []string{"", text, string(written)} {
			encoded, err := manifest.EncodeLike(value, earlier)
			if encoded != string(manifest.EscapeForYAML(written)) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
				t.Fatalf("%.200q: got %.200s, %v; want %.200s, %v", text, encoded, err, written, wantErr)
			}
		}
	}
	encoded, _ := manifest.Encode(got)
	outline, err := manifest.DecodeWithoutData(encoded)
	if again, _ := manifest.Encode(outline); err != nil || again != encoded {
		t.Fatalf("%.200q: without its data, got %.200s, %v", text, again, err)
	}
}

func jsonSamples() []string {
	return []string{
		`{"a":[1,-0,1.5e+3,true,false,null,[],{}],"b":"\"\\\/\b\f\n\r\t\u00e9\ud83d\ude80\ud83d\u0000"}`,
		"{\"é\":\"<&>\x7f\u0085\u00a0\u2028\u2029\ufeff\ufffd\ufffe\uffff🚀\",\"a\":0,\"a\":10}",
		`{"apiVersion":"v1","data":{"a":"b\\","c":"\"}"},"kind":"ConfigMap"}`,
		`{"apiVersion":"v1","data":{"a":1},"kind":"Secret","stringData":{}}`,
		`{"a":"\u00e9\n"} and more`, `null`, `[]`, ``, `12`,
	}
}

func TestJSONIsReadAndWrittenAsTheLibraryDoes(t *testing.T) {
	const pieces = "\"\\{}[],:0-+.eEu \n\xff\x01"
	random := rand.New(rand.NewPCG(1, 1))
	for _, text := range jsonSamples() {
		agreesWithTheLibrary(t, text)
		for range 3000 {
			at := random.IntN(len(text) + 1)
			end := min(len(text), at+random.IntN(3))
			piece := random.IntN(len(pieces))
			agreesWithTheLibrary(t, text[:at]+pieces[piece:piece+random.IntN(2)]+text[end:])
		}
	}
	for _, depth := range []int{9998, 9999, 10_000} {
		agreesWithTheLibrary(t, `{"a":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}")
	}
}

func FuzzJSON(f *testing.F) {
	for _, text := range jsonSamples() {
		f.Add(text)
	}
	f.Fuzz(agreesWithTheLibrary)
}

func TestOnlyTheDataOfAConfigMapOrSecretIsLeftUnread(t *testing.T) {
	for kind, want := range map[string]string{"ConfigMap": "", "Secret": "", "ControllerRevision": "b"} {
		object, err := manifest.DecodeWithoutData(`{"apiVersion":"v1","data":{"a":"b"},"kind":"` + kind + `"}`)
		if got := manifest.Text(object, "data", "a"); got != want || err != nil {
			t.Errorf("%s: got %q, %v", kind, got, err)
		}
	}
}
