package worker

import (
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

const (
	warmArgument = "warm"
	logPrefix    = "kustomize: "
	maxStack     = 128 << 20
	// Kustomize makes garbage fast and holds little, so collecting less often saves much of a build's time.
	collectorPercent = 400
	idleTime         = 2 * time.Second
)

// Serve is a worker's life: it builds the jobs that arrive on standard input, in the directory that args names.
func Serve(args []string) error {
	dir := args[0]
	if err := prepare(dir); err != nil {
		return err
	}
	server := &parent{channel: newChannel(os.Stdin, os.Stdout)}
	os.Stdout = os.Stderr
	log.SetFlags(0)
	log.SetPrefix(logPrefix)
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(collectorPercent)
	builder := kustomize.NewBuilder(dir, server)
	if err := answerShims(builder); err != nil {
		return err
	}
	if slices.Contains(args, warmArgument) {
		builder.Warm()
	}
	go endWithParent()
	idle := time.AfterFunc(idleTime, debug.FreeOSMemory)
	for {
		var job kustomize.Job
		err := server.Decode(&job)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		idle.Stop()
		debug.SetMemoryLimit(int64(job.Limits.Memory) * 3 / 4)
		result, err := builder.Run(job)
		// Once the server has the result, it may kill this process.
		if err := process.SaveCoverage(); err != nil {
			return err
		}
		if err := server.Encode(call{Result: &result, Failure: newFailure(err), Tainted: builder.Tainted()}); err != nil {
			return err
		}
		idle.Reset(idleTime)
	}
}

func prepare(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bin, temp := filepath.Join(dir, "bin"), filepath.Join(dir, "tmp")
	errs := []error{os.Mkdir(bin, 0o700), os.Mkdir(temp, 0o700), os.Setenv("PATH", bin), os.Setenv("TMPDIR", temp), os.Chdir(dir)}
	for _, name := range []string{kustomize.ShimGit, kustomize.ShimHelm, kustomize.ShimHook} {
		errs = append(errs, os.Symlink(self, filepath.Join(bin, name)))
	}
	errs = append(errs, sandbox.ConfineWorker(dir, self))
	return errors.Join(errs...)
}

// endWithParent stops a build that nobody waits for any more.
func endWithParent() {
	first := os.Getppid()
	for os.Getppid() == first {
		time.Sleep(time.Second)
	}
	_ = syscall.Kill(0, syscall.SIGKILL)
}

// parent is the server, as a build's host.
type parent struct {
	mutex sync.Mutex
	channel
}

func (p *parent) ask(question call) (reply, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var answer reply
	if err := p.Encode(question); err != nil {
		return answer, err
	}
	if err := p.Decode(&answer); err != nil {
		return answer, err
	}
	return answer, answer.Failure.asError()
}

func (p *parent) Resolve(name string) (source.Entry, error) {
	answer, err := p.ask(call{Verb: verbResolve, Name: name})
	return answer.Entry, err
}

func (p *parent) ReadFile(name string) ([]byte, error) {
	answer, err := p.ask(call{Verb: verbReadFile, Name: name})
	return answer.Data, err
}

func (p *parent) ReadDir(name string) ([]string, error) {
	answer, err := p.ask(call{Verb: verbReadDir, Name: name})
	return answer.Names, err
}

func (p *parent) Fetch(request remote.Request) (remote.Response, error) {
	answer, err := p.ask(call{Verb: verbFetch, Request: &request})
	if err != nil {
		return remote.Response{}, err
	}
	return *answer.Response, nil
}

func (p *parent) Clone(base remote.Base) error {
	_, err := p.ask(call{Verb: verbClone, Base: &base})
	return err
}

func (p *parent) Run(program external.Call) ([]byte, error) {
	answer, err := p.ask(call{Verb: verbRun, Program: &program})
	return answer.Data, err
}

func (p *parent) Uncacheable(reason cache.Reason) {
	// With the server gone, nothing is cached anyway.
	_, _ = p.ask(call{Verb: verbUncacheable, Reason: reason})
}
