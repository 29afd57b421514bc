package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// ErrCrashed marks a build whose worker died.
var ErrCrashed = errors.New("kustomize stopped")

// Only the first line is ever shown: kustomize follows it with the resource, and the runtime with its stacks.
var lastWords = regexp.MustCompile(`(?m)^(?:` + logPrefix + `|fatal error: |panic: |kustomize-preview: )(.*?)(?::? ?node contents.*)?$`)

// Worker is one process, which performs one task at a time.
type Worker struct {
	// Dir is its private directory.
	Dir    string
	cmd    *exec.Cmd
	pipe   pipe
	pipes  []*os.File
	stderr *words
	exited chan struct{}
	unfit  bool
}

// words holds what a worker says before its stack traces could push it out.
type words struct{ process.Tail }

func (w *words) Write(data []byte) (int, error) {
	for _, line := range lastWords.FindAll(data, -1) {
		text := string(line)
		// The worker masks its log, but nothing masks a panic's own text.
		if strings.HasPrefix(text, "panic: ") && !strings.HasPrefix(text, "panic: runtime error: ") {
			text = "panic: it panicked"
		}
		_, _ = w.Tail.Write([]byte(text + "\n"))
	}
	return len(data), nil
}

func start(scratch *process.Scratch, warm bool) (*Worker, error) {
	if err := scratch.Restore(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(scratch.Path, "worker-")
	if err != nil {
		return nil, err
	}
	w := &Worker{Dir: dir, stderr: &words{}, exited: make(chan struct{})}
	if err := w.start(warm); err != nil {
		return nil, errors.Join(fmt.Errorf("starting a worker: %w", err), w.cleanUp())
	}
	go func() {
		_ = w.cmd.Wait() // Its state is read when a build fails.
		close(w.exited)
	}()
	return w, nil
}

func (w *Worker) start(warm bool) (err error) {
	w.cmd, err = process.Self(process.RoleWorker, w.Dir)
	if err != nil {
		return err
	}
	if err := furnish(w.Dir, w.cmd.Path); err != nil {
		return err
	}
	if warm {
		w.cmd.Args = append(w.cmd.Args, warmArgument)
	}
	stdin, jobs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	w.pipes = append(w.pipes, jobs)
	calls, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	w.pipes = append(w.pipes, calls)
	w.pipe = newPipe(calls, jobs)
	w.cmd.Stdin = stdin
	w.cmd.Stdout = stdout
	w.cmd.Stderr = w.stderr
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return w.cmd.Start()
}

func (w *Worker) alive() bool {
	select {
	case <-w.exited:
		return false
	default:
		return true
	}
}

// kill ends the worker and its shims.
func (w *Worker) kill() {
	if w.alive() {
		process.KillGroup(w.cmd.Process.Pid)
	}
	<-w.exited
}

func (w *Worker) cleanUp() error {
	for _, pipe := range w.pipes {
		_ = pipe.Close()
	}
	return source.RemoveAll(w.Dir)
}

// Watch returns a context that ends when the worker and the session's programs go past a limit.
func (w *Worker) Watch(ctx context.Context, session *external.Session) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if err := session.Supervisor.Watch(ctx, w.cmd.Process.Pid, session.CheckDisk); err != nil {
			cancel(err)
		}
	}()
	return ctx, cancel
}

// Perform runs a task to its end, or until ctx ends or a limit is reached.
func (w *Worker) Perform(ctx context.Context, task Task, host Host) (Outcome, error) {
	ctx, cancel := w.Watch(ctx, host.Session)
	defer cancel(nil)
	go func() {
		// A program that runs for a dead worker must not run on until the timeout.
		select {
		case <-w.exited:
			cancel(ErrCrashed)
		case <-ctx.Done():
		}
	}()
	stopKilling := context.AfterFunc(ctx, w.kill)
	w.stderr.Take()

	// Set first, so that the worker is replaced even if this function panics.
	w.unfit = true
	ended, err := w.perform(ctx, task, host)
	killed := !stopKilling()
	w.unfit = killed || err != nil || ended.tainted
	if err == nil && ctx.Err() == nil {
		return ended.Outcome, ended.failure.asError()
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, ErrCrashed) {
		if errors.Is(err, cause) {
			return Outcome{}, err
		}
		return Outcome{}, host.Session.Explain(cause)
	}
	w.kill()
	said := lastWords.FindAllStringSubmatch(w.stderr.Take(), -1)
	if len(said) > 0 && w.cmd.ProcessState.Exited() {
		last := said[len(said)-1]
		return Outcome{}, fmt.Errorf("%w on this input: %s; run kustomize build on it to find the file", ErrCrashed, manifest.Shorten(last[1], 300))
	}
	return Outcome{}, fmt.Errorf("%w (%s); if the container ran out of memory, raise its limit, and otherwise refresh", ErrCrashed, w.cmd.ProcessState)
}

// ending is how a worker ended a task.
type ending struct {
	Outcome
	failure *failure
	tainted bool
}

// perform fails only when the worker does not answer, or ctx ends.
func (w *Worker) perform(ctx context.Context, task Task, host Host) (ending, error) {
	worker := w.pipe.open()
	task.Job.NoTokens = host.InFlightBuild.NoTokens()
	if err := sendTask(ctx, w.pipe, task, host.Reply); err != nil {
		return ending{}, err
	}
	done, err := host.converse(ctx, worker)
	if err != nil {
		return ending{}, err
	}
	if err := host.Reply.Grow(ctx, done.Memory); err != nil {
		return ending{}, err
	}
	outcome, failed, err := worker.receiveOutcome(done)
	return ending{outcome, failed, done.Tainted}, err
}

// sendTask has a channel of its own, whose buffer is garbage afterwards.
func sendTask(ctx context.Context, worker pipe, task Task, memory *limit.Claim) error {
	defer memory.Release()
	if task.Cached != nil {
		if err := memory.Grow(ctx, limit.Size(gobCopies*task.Cached.Size())); err != nil {
			return err
		}
	}
	return worker.open().Encode(task)
}
