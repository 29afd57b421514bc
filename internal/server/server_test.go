package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/server/metrics"
	"github.com/kustomize-preview/kustomize-preview/internal/server/pluginpb"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

func TestOutcome(t *testing.T) {
	live := t.Context()
	cancelled, cancel := context.WithCancel(live)
	cancel()
	for _, c := range []struct {
		ctx  context.Context
		err  error
		want metrics.Outcome
	}{
		{cancelled, nil, "ok"},
		{cancelled, render.ErrTimeout, "timeout"},
		{cancelled, worker.ErrCrashed, "cancelled"},
		{live, fmt.Errorf("a: %w", &limit.Error{}), "limit"},
		{live, fmt.Errorf("a: %w", worker.ErrCrashed), "crash"},
		{live, errors.New("a"), "error"},
	} {
		if got := outcome(c.ctx, c.err); got != c.want {
			t.Errorf("%v is %s, want %s", c.err, got, c.want)
		}
	}
}

func TestToStatus(t *testing.T) {
	if got := status.Code(toStatus(fmt.Errorf("a: %w", render.ErrTimeout))); got != codes.DeadlineExceeded {
		t.Errorf("a timeout is %v", got)
	}
	if got := status.Convert(toStatus(errors.New("a\xffb"))); got.Code() != codes.FailedPrecondition || got.Message() != "a?b" {
		t.Errorf("got %v", got)
	}
	// In a header, each é takes six bytes.
	message := status.Convert(toStatus(errors.New(strings.Repeat("é", 5000)))).Message()
	if count := strings.Count(message, "é"); count < 1000 || count > 1194 {
		t.Errorf("%d characters are left", count)
	}
}

type messages []*pluginpb.Upload

func (m *messages) RecvMsg(target any) error {
	if len(*m) == 0 {
		return io.EOF
	}
	next := (*m)[0]
	*m = (*m)[1:]
	data, err := newCodec().Marshal(next)
	if err != nil {
		return err
	}
	return newCodec().Unmarshal(data, target)
}

func TestEveryUploadIsReadToItsEnd(t *testing.T) {
	const checksumOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	metadata := &pluginpb.Upload{Part: &pluginpb.Upload_Metadata{Metadata: &pluginpb.Metadata{AppRelPath: "app", Checksum: checksumOfABC}}}
	crowded := &pluginpb.Upload{Part: &pluginpb.Upload_Metadata{Metadata: &pluginpb.Metadata{Env: slices.Repeat([]*pluginpb.Variable{{}}, mostVariables+1)}}}
	chunk := func(text string) *pluginpb.Upload {
		return &pluginpb.Upload{Part: &pluginpb.Upload_File{File: &pluginpb.File{Chunk: []byte(text)}}}
	}
	for want, stream := range map[string]messages{
		"the path is app":                  {metadata, chunk("a"), chunk(""), chunk("bc")},
		"its checksum is wrong":            {metadata, chunk("ab")},
		"does not start with its metadata": {chunk("a"), metadata, chunk("bc")},
		"a second metadata message":        {metadata, chunk("a"), metadata, chunk("bc")},
		"more than 50000 variables":        {crowded, chunk("abc")},
		"ended before its metadata":        {},
	} {
		request, err := (&Server{Engine: &render.Engine{}}).receive(t.Context(), upload{stream: &stream, over: &connection{}})
		got := "the path is " + request.Path
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || len(stream) > 0 {
			t.Errorf("got %q with %d messages unread, want %q", got, len(stream), want)
		}
	}
}

func TestListenReplacesOnlyADeadSocket(t *testing.T) {
	// A socket's path must be short.
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.sock", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := listen("a.sock")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if _, err := listen("a.sock"); err == nil || !strings.Contains(err.Error(), "another server is listening") {
		t.Errorf("got %v", err)
	}
}
