package external

import (
	"context"
	"fmt"
	"io"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
)

// ReportTo has the session tell of each thing that its build reads outside the repository.
func (s *Session) ReportTo(report func(reading.Reading)) { s.client.Report = report }

// Ask repeats what another render has asked, as this render. A session with no workspace runs no program, and may
// return remote.ErrNeedsGit.
func (s *Session) Ask(ctx context.Context, question reading.Question) (answer string, err error) {
	if question.Kind == reading.Variable {
		return fmt.Sprintf("%x", store.KeyOf(s.request[question.Name])), nil
	}
	done := s.doing(ctx, "fetching "+remote.Redact(question.Name))
	defer done()
	return s.client.Ask(ctx, question)
}

// DependOn notes that the build depends on these variables.
func (s *Session) DependOn(ctx context.Context, variables []string) {
	for _, name := range variables {
		question := reading.Question{Kind: reading.Variable, Name: name}
		if answer, _ := s.Ask(ctx, question); s.client.Report != nil { // Only the network fails.
			s.client.Report(reading.Reading{Question: question, Answer: answer})
		}
	}
}

// workKey keeps what workers have worked out apart from what the server has fetched.
func workKey(key store.Key) store.Key { return store.KeyOf("work", string(key[:])) }

// Recall writes what a build has worked out before, and reports whether there is any. If not, other builds that need
// the same wait until this one calls Keep or Recall, or ends.
func (s *Session) Recall(ctx context.Context, key store.Key, out io.Writer) (found bool, err error) {
	s.endTurn()
	item, done := s.Store.Get(ctx, workKey(key))
	if item == nil {
		s.endTurn = done
		return false, nil
	}
	defer done()
	_, err = io.Copy(out, item.Reader())
	return true, err
}

// Keep stores what a build has worked out, if all of its bytes arrive.
func (s *Session) Keep(key store.Key, content io.Reader, size int64) {
	defer s.endTurn()
	draft := s.Store.Draft()
	defer draft.Discard()
	if _, err := io.CopyN(draft, content, size); err == nil {
		draft.Keep(workKey(key), "")
	}
}
