package worker

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// carry sends an error to a worker as a reply, and back as the end of its build.
func carry(t *testing.T, err error) error {
	var wire bytes.Buffer
	pipe := newChannel(&wire, &wire)
	var answer reply
	if err := errors.Join(pipe.Encode(reply{Failure: newFailure(err)}), pipe.Decode(&answer)); err != nil {
		t.Fatal(err)
	}
	var done call
	if err := errors.Join(pipe.Encode(call{Failure: newFailure(answer.Failure.asError())}), pipe.Decode(&done)); err != nil {
		t.Fatal(err)
	}
	return done.Failure.asError()
}

func TestFailuresHaveTheirCausesAfterGob(t *testing.T) {
	sentinels := []error{source.ErrMissing, source.ErrOutside, external.ErrNoProgram}
	typed := []error{&limit.Error{Message: "too large"}, &fill.MissingError{Variables: []string{"A", "B"}}}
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
		"panic: oops\n\ngoroutine 1 [running]:\nmain.main()\n": "panic: oops",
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
