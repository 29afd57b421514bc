package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// ErrCrashed marks a build whose worker died.
var ErrCrashed = errors.New("kustomize stopped")

// Only the first line is ever shown: kustomize follows it with the resource, and the runtime with its stacks.
var lastWords = regexp.MustCompile(`(?m)^(?:` + logPrefix + `|fatal error: |panic: |kustomize-preview: )(.*?)(?::? ?node contents.*)?$`)

// Worker is one process, which runs one build at a time.
type Worker struct {
	// Dir is its private directory.
	Dir     string
	cmd     *exec.Cmd
	channel channel
	pipes   []*os.File
	stderr  *words
	exited  chan struct{}
	unfit   bool
}

// words holds what a worker says before its stack traces could push it out.
type words struct{ process.Tail }

func (w *words) Write(data []byte) (int, error) {
	for _, line := range lastWords.FindAll(data, -1) {
		_, _ = w.Tail.Write([]byte(string(line) + "\n"))
	}
	return len(data), nil
}

func start(scratch string, warm bool) (*Worker, error) {
	dir, err := os.MkdirTemp(scratch, "worker-")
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
	w.channel = newChannel(calls, jobs)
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

// Build runs a job to its end, or until ctx ends or a limit is reached.
func (w *Worker) Build(ctx context.Context, job kustomize.Job, host Host) (kustomize.Result, error) {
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

	done, err := w.converse(ctx, job, host)
	killed := !stopKilling()
	w.unfit = killed || err != nil || done.Tainted
	if err == nil && ctx.Err() == nil {
		return *done.Result, done.Failure.asError()
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, ErrCrashed) {
		return kustomize.Result{}, host.Session.Explain(cause)
	}
	w.kill()
	said := lastWords.FindAllStringSubmatch(w.stderr.Take(), -1)
	if len(said) > 0 && w.cmd.ProcessState.Exited() {
		last := said[len(said)-1]
		return kustomize.Result{}, fmt.Errorf("%w on this input: %s; run kustomize build on it to find the file", ErrCrashed, manifest.Shorten(last[1], 300))
	}
	return kustomize.Result{}, fmt.Errorf("%w (%s); if the container ran out of memory, raise its limit, and otherwise refresh", ErrCrashed, w.cmd.ProcessState)
}

func (w *Worker) converse(ctx context.Context, job kustomize.Job, host Host) (call, error) {
	var message any = job
	for {
		var question call
		if err := w.channel.Encode(message); err != nil {
			return call{}, err
		}
		if err := w.channel.Decode(&question); err != nil || question.Verb == verbDone {
			return question, err
		}
		message = host.answer(ctx, question)
	}
}
