package worker

import (
	"context"
	"slices"
	"sync"
)

// turns bounds the tasks that run at once. Those that wait stand in one line for each group, and the lines take turns,
// so that a burst of one application's pull requests holds up another application only briefly.
type turns struct {
	mutex sync.Mutex
	free  int
	lines []*line
}

type line struct {
	group   string
	waiters []chan struct{}
}

func (t *turns) waiting() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	count := 0
	for _, next := range t.lines {
		count += len(next.waiters)
	}
	return count
}

func (t *turns) tryTake() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.free == 0 {
		return false
	}
	t.free--
	return true
}

func (t *turns) take(ctx context.Context, group string) error {
	turn := t.join(group)
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
		if !t.leave(turn) {
			t.give()
		}
		return context.Cause(ctx)
	}
}

// join returns a channel that is closed when it is the caller's turn.
func (t *turns) join(group string) chan struct{} {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	turn := make(chan struct{})
	if t.free > 0 {
		t.free--
		close(turn)
		return turn
	}
	at := slices.IndexFunc(t.lines, func(next *line) bool { return next.group == group })
	if at < 0 {
		at = len(t.lines)
		t.lines = append(t.lines, &line{group: group})
	}
	t.lines[at].waiters = append(t.lines[at].waiters, turn)
	return turn
}

// leave is false if the turn has come meanwhile.
func (t *turns) leave(turn chan struct{}) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, next := range t.lines {
		at := slices.Index(next.waiters, turn)
		if at < 0 {
			continue
		}
		next.waiters = slices.Delete(next.waiters, at, at+1)
		if len(next.waiters) == 0 {
			t.lines = slices.Delete(t.lines, i, i+1)
		}
		return true
	}
	return false
}

func (t *turns) give() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.lines) == 0 {
		t.free++
		return
	}
	first := t.lines[0]
	t.lines = t.lines[1:]
	close(first.waiters[0])
	first.waiters = first.waiters[1:]
	if len(first.waiters) > 0 {
		t.lines = append(t.lines, first)
	}
}
