package external

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
)

// SandboxTrial returns a function for Shared.TrySandbox. Its first call tries the sandbox in dir, and the later ones
// give the same answer.
func (s Settings) SandboxTrial(dir string) func() error {
	return sync.OnceValue(func() error { return sandbox.Try(dir, s.LandlockABI) })
}

// confinement is how a program is held in.
type confinement int

const (
	// unconfined is as under plain kustomize.
	unconfined confinement = iota
	// bare has the sandbox's variables and private directory, on a kernel that cannot enforce the rest.
	bare
	sandboxed
)

// confinement decides how a program runs. Only a repository's own code is refused for want of a sandbox.
func (s *Session) confinement(call Call) (confinement, error) {
	isFunction := call.Kind == Function || call.Kind == Plugin
	switch {
	case isFunction && s.Exec == Off:
		return 0, errors.New("functions are turned off here by --exec=off; remove it from the kustomization, or ask the operator")
	case s.Exec == Trusted:
		return unconfined, nil
	}
	unavailable := s.TrySandbox()
	isRelative := strings.Contains(call.Path, "/") && !filepath.IsAbs(call.Path)
	switch {
	case unavailable == nil:
		return sandboxed, nil
	case isFunction || call.Kind == Discovery && isRelative:
		return 0, fmt.Errorf("%w; if everyone who can open a pull request is trusted, use --exec=trusted", unavailable)
	}
	return bare, nil
}
