package worker

import (
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"syscall"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

const (
	warmArgument = "warm"
	logPrefix    = "kustomize: "
	maxStack     = 128 << 20
	// Kustomize makes garbage fast and holds little, so collecting less often saves much of a build's time.
	collectorPercent = 400
	idleTime         = 2 * time.Second
)

// Serve is a worker's life: it performs the tasks that arrive on standard input, in the directory that args names.
func Serve(args []string) error {
	dir := args[0]
	if err := prepare(dir); err != nil {
		return err
	}
	toServer := newPipe(os.Stdin, os.Stdout)
	os.Stdout = os.Stderr
	log.SetFlags(0)
	log.SetPrefix(logPrefix)
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(collectorPercent)
	server := &parent{}
	builder := build.NewBuilder(dir, server)
	if err := answerShims(builder); err != nil {
		return err
	}
	if slices.Contains(args, warmArgument) {
		builder.Warm()
	}
	go endWithParent()
	c := child{server: server, builder: builder, idle: time.AfterFunc(idleTime, debug.FreeOSMemory)}
	for {
		err := c.serveTask(toServer)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		c.idle.Reset(idleTime)
	}
}

// child is the worker's own side.
type child struct {
	server  *parent
	builder *build.Builder
	idle    *time.Timer
}

func (c child) serveTask(way pipe) error {
	var task Task
	if err := way.open().Decode(&task); err != nil {
		return err
	}
	toServer := way.open()
	c.idle.Stop()
	c.server.begin(toServer, task.Job.Limits)
	debug.SetMemoryLimit(int64(task.Job.Limits.Memory) * 3 / 4)
	outcome, failed := task.perform(c.builder)
	outcome.MayVary = outcome.MayVary || c.server.ranProgram.Load()
	// Once the server has the outcome, it may kill this process.
	if err := process.SaveCoverage(); err != nil {
		return err
	}
	return toServer.sendOutcome(outcome, c.server.withLimit(failed), c.builder.Tainted())
}

// giveBackMemory returns garbage to the system, if that is a notable part of the limit.
func giveBackMemory(limits limit.Limits) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	held := samples[0].Value.Uint64() - samples[1].Value.Uint64()
	if limit.Size(held) > limits.Memory/8 {
		debug.FreeOSMemory()
	}
}

func prepare(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(os.Setenv("PATH", filepath.Join(dir, binDir)), os.Setenv("TMPDIR", filepath.Join(dir, tempDir)), os.Chdir(dir), sandbox.ConfineWorker(dir, self))
}

// endWithParent stops a build that nobody waits for any more.
func endWithParent() {
	first := os.Getppid()
	for os.Getppid() == first {
		time.Sleep(time.Second)
	}
	_ = syscall.Kill(0, syscall.SIGKILL)
}
