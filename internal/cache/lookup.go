package cache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// patience is how long a render waits for another's build before it asks for a worker of its own.
const patience = time.Second

// Query describes a render.
type Query struct {
	// Key holds what a build depends on besides files and values.
	Key string
	// Origin must match too where a build has remote content, since it decides what may be fetched.
	Origin    Origin
	Tree      source.Streamer
	Variables map[string]string
	// Memory is where the lookup keeps what it has learnt of the tree.
	Memory *limit.Budget
	// Fits returns a *Refusal if the render's values rule a build out. Ask repeats a question about something outside the
	// repository. Only a build that has read such things needs them.
	Fits func(*Build) error
	Ask  func(reading.Question) (answer string, err error)
	// Use finishes the render from a build of the same files. After a *Refusal, the lookup goes on.
	Use func(build *Build, size limit.Size) error
	// TakeSpareWorker reserves a worker for this render, if one is free right now.
	TakeSpareWorker func() bool
}

// lookup is one call of Get.
type lookup struct {
	cache *Cache
	query Query
	tree  *replay
	// answers has what Ask has said.
	answers map[reading.Question]string
	// tried and agreed go by number, so that they keep no build in memory. Agreed counts a build in flight's inputs that were compared.
	tried  map[number]bool
	agreed map[number]int
	// reason is the best explanation so far. Once valuesMatter, only a running build with equal values is worth a wait.
	reason       Reason
	valuesMatter bool
	// hasWorker is true once no running build is worth a wait.
	hasWorker bool
	advice    advice
}

// Get has the query use a cached build, and waits for a running build that reads the same files. The error is Use's.
// On a miss it returns an InFlightBuild instead: the caller builds through it, and then completes or abandons it.
func (c *Cache) Get(ctx context.Context, query Query) (*InFlightBuild, error) {
	memory := query.Memory.Claim()
	defer memory.Release()
	l := &lookup{cache: c, query: query, tree: newReplay(query.Tree, memory), tried: map[number]bool{}, agreed: map[number]int{}, reason: FirstBuild}
	for ctx.Err() == nil {
		entries, running, own := l.candidates()
		if own != nil {
			return own, nil
		}
		for _, cached := range slices.Backward(entries) {
			if used, err := l.try(ctx, cached); used {
				return nil, err
			}
		}
		if running != nil {
			l.follow(ctx, running)
		}
	}
	return nil, context.Cause(ctx)
}

// candidates returns the entries that are still to try, or else a build in flight to follow, or else a new build in flight.
func (l *lookup) candidates() (entries []*entry, running, own *InFlightBuild) {
	c, key := l.cache, l.query.Key
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entries = slices.DeleteFunc(slices.Clone(c.entries[key]), func(cached *entry) bool { return l.tried[cached.id] })
	if len(entries) > 0 {
		return entries, nil, nil
	}
	if at := slices.IndexFunc(c.inFlight[key], l.isWorthAWait); at >= 0 {
		return nil, c.inFlight[key][at], nil
	}
	own = &InFlightBuild{id: c.nextNumber(), cache: c, query: l.query, reason: l.reason, advice: l.advice, changed: make(chan struct{})}
	c.inFlight[key] = append(c.inFlight[key], own)
	return nil, nil, own
}

func (l *lookup) isWorthAWait(inFlight *InFlightBuild) bool {
	return !l.hasWorker && !l.tried[inFlight.id] && (!l.valuesMatter || l.hasValuesOf(inFlight))
}

func (l *lookup) hasValuesOf(inFlight *InFlightBuild) bool {
	return maps.Equal(inFlight.query.Variables, l.query.Variables)
}

func (l *lookup) try(ctx context.Context, cached *entry) (used bool, err error) {
	l.tried[cached.id] = true
	switch {
	case cached.build == nil:
		if l.tree.agrees(ctx, cached.inputs) {
			l.advice.take(cached, cached.note)
			l.cache.touch(cached)
		}
		return false, nil
	case cached.origin != nil && *cached.origin != l.query.Origin:
		l.explain(OtherProject)
		return false, nil
	case !l.tree.agrees(ctx, cached.inputs):
		l.explain(FilesChanged)
		return false, nil
	}
	err = l.confirm(cached)
	if err == nil {
		err = l.query.Use(cached.build, limit.Size(cached.size))
	}
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		l.explain(refusal.Reason)
		l.advice.take(cached, noTokensAfter(cached.build, err))
		// When remote content has changed, the build that reads the new content may serve any values.
		l.valuesMatter = l.valuesMatter || refusal.Reason != RemoteContent && refusal.Reason != Credentials
		return false, nil
	}
	l.cache.touch(cached)
	return true, err
}

// explain prefers the newest build of the same files, which says most.
func (l *lookup) explain(reason Reason) {
	if l.reason == FirstBuild || l.reason == FilesChanged || l.reason == OtherProject {
		l.reason = reason
	}
}

// follow waits while a build in flight reads what our tree holds too, but not beyond our patience: its values may be what is slow.
func (l *lookup) follow(ctx context.Context, inFlight *InFlightBuild) {
	wait := patience
	if deadline, has := ctx.Deadline(); has {
		wait = min(wait, max(time.Until(deadline)/4, patience/10))
	}
	impatient := time.NewTimer(wait)
	defer impatient.Stop()
	for {
		inputs, ended, changed := inFlight.progress(l.agreed[inFlight.id])
		l.agreed[inFlight.id] += len(inputs)
		if agrees := l.tree.agrees(ctx, inputs); ended || !agrees {
			l.tried[inFlight.id] = true
			l.valuesMatter = l.valuesMatter || agrees
			return
		}
		select {
		case <-changed:
		case <-impatient.C:
			l.hasWorker = !l.hasValuesOf(inFlight) && l.query.TakeSpareWorker()
			return
		case <-ctx.Done():
			return
		}
	}
}
