package process

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

const watchInterval = 25 * time.Millisecond

// Supervisor runs and watches the programs of one render.
type Supervisor struct {
	limits limit.Limits

	mutex  sync.Mutex
	groups map[int]bool
}

// NewSupervisor returns a supervisor with no processes.
func NewSupervisor(limits limit.Limits) *Supervisor {
	return &Supervisor{limits: limits, groups: map[int]bool{}}
}

func (s *Supervisor) track(leader int) (forget func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.groups[leader] = true
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.groups, leader)
	}
}

// Watch returns an error once the worker and the running programs together go past a limit, or nil when ctx ends.
// While programs run, it also calls checkDisk now and then.
func (s *Supervisor) Watch(ctx context.Context, worker int, checkDisk func() error) error {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var nextDiskCheck time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		s.mutex.Lock()
		groups := slices.Collect(maps.Keys(s.groups))
		s.mutex.Unlock()
		memory, processes := usage(worker, groups)
		if memory > s.limits.Memory {
			return limit.Exceeded("the memory of the build and its programs", s.limits.Memory, limit.FlagMemory)
		}
		if processes > s.limits.Processes {
			return limit.Exceeded("the number of processes", s.limits.Processes, limit.FlagProcesses)
		}
		if start := time.Now(); len(groups) > 0 && start.After(nextDiskCheck) {
			if err := checkDisk(); err != nil {
				return err
			}
			// A large tree takes long to measure, so it is measured less often.
			nextDiskCheck = time.Now().Add(4 * time.Since(start))
		}
	}
}
