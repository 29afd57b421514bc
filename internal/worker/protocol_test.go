package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// carry sends an error to a worker as a reply, and back as the end of its build.
func carry(t *testing.T, err error) error {
	var wire bytes.Buffer
	pipe := newPipe(&wire, &wire).open()
	var answer reply
	if err := errors.Join(pipe.Encode(reply{Failure: newFailure(err)}), pipe.Decode(&answer)); err != nil {
		t.Fatal(err)
	}
	_, failed := carryOutcome(t, Outcome{}, answer.Failure.asError())
	return failed.asError()
}

func carryOutcome(t *testing.T, sent Outcome, cause error) (Outcome, *failure) {
	var wire bytes.Buffer
	pipe := newPipe(&wire, &wire).open()
	var done call
	if err := errors.Join(pipe.sendOutcome(sent, cause, false), pipe.Decode(&done)); err != nil {
		t.Fatal(err)
	}
	if announced := limit.ReplyMemory(sent.Preview.Manifests); done.Memory < announced {
		t.Errorf("%d bytes were announced for manifests that need %d", done.Memory, announced)
	}
	got, failed, err := pipe.receiveOutcome(done)
	if err != nil || pipe.in.Buffered()+wire.Len() > 0 {
		t.Fatalf("%d bytes were left: %v", pipe.in.Buffered()+wire.Len(), err)
	}
	return got, failed
}

func TestAnOutcomeArrivesWhole(t *testing.T) {
	object := manifest.Object{"null": nil, "number": json.Number("1.0"), "empty": map[string]any{}}
	sent := Outcome{Built: true, Preview: preview.Result{
		Manifests: []string{"{}", strings.Repeat("x", 3*partSize)},
		Cuts:      []preview.Cut{{Parameter: "shrink", Object: object, Change: preview.OneReplica}},
	}}
	if got, _ := carryOutcome(t, sent, nil); !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v", got.Preview.Cuts)
	}
}

func TestAResourceWithManyCutsTravelsOnce(t *testing.T) {
	first, second := manifest.Object{"a": "b"}, manifest.Object{"c": "d"}
	sent := Outcome{Preview: preview.Result{Cuts: []preview.Cut{{Object: first}, {Object: second}, {Object: first}}}}
	if p, err := pack(sent, nil); err != nil || len(p.CutObjects) != 2 {
		t.Errorf("%q was packed: %v", p.CutObjects, err)
	}
	if got, _ := carryOutcome(t, sent, nil); !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v", got.Preview.Cuts)
	}
}

func TestAnAnswerOfAnySizeArrivesInSmallParts(t *testing.T) {
	for _, size := range []int{0, 1, partSize, partSize + 1, 3 * partSize} {
		var wire bytes.Buffer
		pipe := newPipe(&wire, &wire).open()
		sent, out := bytes.Repeat([]byte("abc"), size)[:size], parts{encoder: pipe.Encoder}
		if _, err := out.Write(sent); err != nil || len(out.pending) > partSize {
			t.Fatalf("%d bytes are pending: %v", len(out.pending), err)
		}
		if err := out.end(reply{}); err != nil {
			t.Fatal(err)
		}
		if got, err := (&parent{channel: pipe}).receive(); err != nil || !bytes.Equal(got.Data, sent) {
			t.Errorf("of %d bytes, %d arrived: %v", size, len(got.Data), err)
		}
	}
}

func TestAHugeCallStaysInTheWorker(t *testing.T) {
	huge := strings.Repeat("x", int(largestCall))
	for i, question := range []call{
		{Name: huge}, {Request: &remote.Request{URL: huge}}, {Base: &remote.Base{Ref: huge}},
		{Program: &external.Call{Config: []byte(huge)}}, {Program: &external.Call{Args: make([]string, largestCall/8)}},
	} {
		_, err := new(parent).ask(question, nil)
		if _, refused := errors.AsType[*limit.Error](err); !refused {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestFailuresHaveTheirCausesAfterGob(t *testing.T) {
	sentinels := []error{source.ErrMissing, source.ErrOutside, external.ErrNoProgram}
	typed := []error{
		&limit.Error{Message: "too large"}, &fill.MissingError{Variables: []string{"A", "B"}},
		&cache.Refusal{Reason: cache.ValueForm}, &preview.InvalidNamesError{Names: []preview.InvalidName{{Text: "A", Remedy: "change it"}}},
	}
	for _, cause := range append(sentinels, typed...) {
		sent := fmt.Errorf("a.yaml: %w", cause)
		got := carry(t, sent)
		if got.Error() != sent.Error() || !reflect.DeepEqual(errors.Unwrap(got), cause) {
			t.Errorf("%q became %q, caused by %#v", sent, got, errors.Unwrap(got))
		}
		for _, sentinel := range sentinels {
			if errors.Is(got, sentinel) != errors.Is(sent, sentinel) {
				t.Errorf("%q: errors.Is changed for %q", sent, sentinel)
			}
		}
	}
}

func TestGobInventsNoFailureAndLosesNone(t *testing.T) {
	if got := carry(t, nil); got != nil {
		t.Errorf("success became %#v", got)
	}
	// Gob leaves out zero values, which the empty message is.
	for _, message := range []string{"does not exist", ""} {
		if got := carry(t, errors.New(message)); got == nil || got.Error() != message || errors.Unwrap(got) != nil {
			t.Errorf("%q became %#v", message, got)
		}
	}
}

func TestOnlyTheCauseOfACrashIsRemembered(t *testing.T) {
	for stderr, want := range map[string]string{
		"panic: oops\n\ngoroutine 1 [running]:\nmain.main()\n": "panic: it panicked",
		"panic: runtime error: index out of range [1]\n":       "panic: runtime error: index out of range [1]",
		"runtime: sp=0x1\nfatal error: stack overflow\n":       "fatal error: stack overflow",
		"kustomize: bad\ndata:\n  password: x\n":               "kustomize: bad",
		"# Warning: 'vars' is deprecated\n":                    "",
	} {
		var said words
		count, err := said.Write([]byte(stderr))
		if got := said.Take(); err != nil || count != len(stderr) || got != want {
			t.Errorf("%q gave %q, %d, %v", stderr, got, count, err)
		}
	}
}
