package build

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
)

// The names under which kustomize starts our binary.
const (
	ShimGit  = "git"
	ShimHelm = "helm"
	ShimHook = "hook"
)

// ShimCall is a program run that kustomize attempted.
type ShimCall struct {
	Name, Dir string
	Args      []string
	Stdin     []byte
}

// Answer does what a shim was started for, and returns its output. The details of an error stay in the session.
func (b *Builder) Answer(call ShimCall) (out []byte, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	s := b.current
	if s == nil || s.failure != nil {
		return nil, errors.New("the build has ended")
	}
	switch call.Name {
	case ShimGit:
		err = s.workspace.git(call)
	case ShimHelm:
		out, err = s.charts.answer(call.Args)
	default:
		out, err = s.plugins.callHook(call)
	}
	return out, s.fail(err)
}

func (p *plugins) callHook(call ShimCall) ([]byte, error) {
	workspace := p.session.workspace
	index, err := strconv.Atoi(strings.Join(call.Args, " "))
	if err != nil || index < 0 || index >= len(p.hooks) {
		return nil, fmt.Errorf("kustomize called the unknown hook %q", call.Args)
	}
	// No program may see an alias in an origin annotation: it could pass it on in any form.
	items, _, err := readList([]byte(workspace.aliases.strip(string(call.Stdin))))
	if err != nil {
		return nil, p.session.messages.explain(err)
	}
	// Where there are no resources, kustomize sends the stub as the only item.
	items = slices.DeleteFunc(items, func(item *yaml.RNode) bool {
		annotations := item.GetAnnotations()
		return strings.Contains(annotations[fill.FunctionAnnotation], workspace.shim(ShimHook)) && annotations[filters.LocalConfigAnnotation] == "true"
	})
	h := p.hooks[index]
	return h.run(h, items)
}
