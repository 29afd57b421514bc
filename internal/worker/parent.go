package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// parent is the server, as a build's host.
type parent struct {
	mutex   sync.Mutex
	channel channel
	limits  limit.Limits
	// overLimit is the last limit that the server has reported in this task.
	overLimit  *limit.Error
	ranProgram atomic.Bool
}

func (p *parent) begin(channel channel, limits limit.Limits) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.channel, p.limits, p.overLimit = channel, limits, nil
	p.ranProgram.Store(false)
}

// withLimit gives back its cause to an error that kustomize has passed on as mere text.
func (p *parent) withLimit(err error) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err == nil || p.overLimit == nil {
		return err
	}
	return &failure{Message: err.Error(), Limit: p.overLimit}
}

func (p *parent) ask(question call, input []byte) (reply, error) {
	if question.size() > largestCall {
		return reply{}, &limit.Error{Message: fmt.Sprintf("a path, a URL or a program's configuration is longer than %v; shorten it", largestCall)}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	question.Follows = int64(len(input))
	if err := p.channel.Encode(question); err != nil {
		return reply{}, err
	}
	// A program may print before it has read everything, so both directions have to flow at once.
	sent := make(chan error, 1)
	if len(input) > 0 {
		go func() {
			_, err := p.channel.out.Write(input)
			sent <- err
		}()
	} else {
		close(sent)
	}
	answer, err := p.receive()
	if err != nil {
		return answer, err
	}
	return answer, errors.Join(<-sent, answer.Failure.asError())
}

// receive joins the parts of an answer.
func (p *parent) receive() (reply, error) {
	var earlier [][]byte
	for {
		var next reply
		if err := p.channel.Decode(&next); err != nil {
			return reply{}, err
		}
		switch {
		case next.More:
			earlier = append(earlier, next.Data)
			continue
		case next.Failure != nil && next.Failure.Limit != nil:
			p.overLimit = next.Failure.Limit
			next.Data = nil
		case len(earlier) > 0:
			next.Data = slices.Concat(append(earlier, next.Data)...)
		}
		return next, nil
	}
}

func (p *parent) Resolve(name string) (source.Entry, error) {
	answer, err := p.ask(call{Verb: verbResolve, Name: name}, nil)
	return answer.Entry, err
}

func (p *parent) ReadFile(name string) ([]byte, error) {
	answer, err := p.ask(call{Verb: verbReadFile, Name: name}, nil)
	return answer.Data, err
}

func (p *parent) ReadDir(name string) ([]string, error) {
	answer, err := p.ask(call{Verb: verbReadDir, Name: name}, nil)
	names := strings.FieldsFunc(string(answer.Data), func(c rune) bool { return c == '/' })
	slices.Sort(names)
	return names, err
}

func (p *parent) Fetch(request remote.Request) (remote.Response, error) {
	answer, err := p.ask(call{Verb: verbFetch, Request: &request}, nil)
	if err != nil {
		return remote.Response{}, err
	}
	answer.Response.Body = answer.Data
	return *answer.Response, nil
}

func (p *parent) Clone(base remote.Base) error {
	_, err := p.ask(call{Verb: verbClone, Base: &base}, nil)
	return err
}

func (p *parent) Run(program external.Call) ([]byte, error) {
	// The program shares the build's memory limit, so garbage, also that of earlier tasks, must not take its room.
	giveBackMemory(p.limits)
	p.ranProgram.Store(true)
	input := program.Stdin
	program.Stdin = nil
	answer, err := p.ask(call{Verb: verbRun, Program: &program}, input)
	return answer.Data, err
}

func (p *parent) DependOn(variables ...string) {
	// With the server gone, nothing is kept anyway. The same holds below.
	_, _ = p.ask(call{Verb: verbDependOn, Variables: variables}, nil)
}

func (p *parent) Recall(key store.Key) ([]byte, bool) {
	answer, err := p.ask(call{Verb: verbRecall, Key: &key}, nil)
	return answer.Data, answer.Found && err == nil
}

func (p *parent) Keep(key store.Key, content []byte) {
	_, _ = p.ask(call{Verb: verbKeep, Key: &key}, content)
}

func (p *parent) Uncacheable(reason cache.Reason) {
	_, _ = p.ask(call{Verb: verbUncacheable, Reason: reason}, nil)
}
