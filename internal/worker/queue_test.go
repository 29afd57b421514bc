package worker

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
)

func TestGroupsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue turns
		var served []string
		impatient, giveUp := context.WithCancel(t.Context())
		for _, name := range []string{"a1", "a2", "x1", "a3", "b1", "b2"} {
			ctx := t.Context()
			if name == "x1" {
				ctx = impatient
			}
			go func() {
				if queue.take(ctx, name[:1]) == nil {
					served = append(served, name)
					queue.give()
				}
			}()
			synctest.Wait()
		}
		giveUp()
		synctest.Wait()
		if queue.tryTake() || queue.waiting() != 5 {
			t.Errorf("%d are waiting", queue.waiting())
		}
		queue.give()
		synctest.Wait()
		if got := strings.Join(served, " "); got != "a1 b1 a2 b2 a3" {
			t.Errorf("the order was %s", got)
		}
		if !queue.tryTake() || queue.tryTake() {
			t.Error("there is not exactly one turn")
		}
	})
}
