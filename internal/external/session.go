// Package external does what a build may not do itself: run programs and reach the network. It holds the operator's
// policy and the credentials, in the server's process.
package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Mode says how functions run. It is a flag value.
type Mode string

// The values of --exec.
const (
	Sandboxed Mode = "sandboxed"
	Trusted   Mode = "trusted"
	Off       Mode = "off"
)

func (m Mode) String() string { return string(m) }

// Type names the value in a flag's help.
func (*Mode) Type() string { return "mode" }

// Set parses a mode.
func (m *Mode) Set(text string) error {
	if mode := Mode(text); mode != Sandboxed && mode != Trusted && mode != Off {
		return errors.New("choose sandboxed, trusted or off")
	}
	*m = Mode(text)
	return nil
}

// Settings are the operator's choices. No request can change them.
type Settings struct {
	Exec              Mode
	ExecEnv, ExecRead []string
	LandlockABI       int
	// KeyFile has the operator's key, which no confined program may read.
	KeyFile string
	Remote  remote.Policy
	Limits  limit.Limits
	// Environ is the process's environment.
	Environ application.Env
}

// Shared is what all sessions use.
type Shared struct {
	Settings
	Scratch string
	// Disk is for checkouts, remote content and what programs write.
	Disk      *limit.Budget
	Transport http.RoundTripper
	// Store keeps what is slow to get. It is nil when the cache is off.
	Store *store.Store
	// FetchesOnce is true for a local command, whose previews all see one version of each remote file.
	FetchesOnce bool
	// TrySandbox returns why programs cannot be confined here, or nil.
	TrySandbox func() error
}

// Session serves one render.
type Session struct {
	Shared
	Supervisor *process.Supervisor
	tree       *source.Tree
	request    application.Env
	client     remote.Client
	// claim holds the checkout, whose size is unpacked, and what CheckDisk last measured.
	claim    *limit.Claim
	unpacked atomic.Int64
	// closing keeps a measurement that ends late from taking disk that nobody would give back.
	closing sync.Mutex
	closed  bool
	// workspace is the worker's directory, which holds remote bases and charts.
	workspace string
	// endTurn lets the builds go on that wait for what this one is working out.
	endTurn func()

	private, checkout string
	// readable are the parts of the checkout that a confined program may read.
	readable []string
	home     atomic.Pointer[process.Home]
	activity atomic.Pointer[string]
}

// NewSession starts a session for a request's tree and environment.
func (s Shared) NewSession(tree *source.Tree, request application.Env, workspace string) *Session {
	supervisor := process.NewSupervisor(s.Limits)
	session := &Session{Shared: s, Supervisor: supervisor, tree: tree, request: request, claim: s.Disk.Claim(), workspace: workspace, endTurn: func() {}}
	session.client = remote.Client{
		Policy: s.Remote, Limits: s.Limits, Transport: s.Transport, Supervisor: supervisor, Environ: s.Environ, Request: request,
		Store: s.Store, FetchesOnce: s.FetchesOnce,
	}
	if workspace != "" {
		session.client.Disk = session
	}
	return session
}

// Explain adds to an error that ended the render what was being waited for.
func (s *Session) Explain(err error) error {
	if activity := s.activity.Load(); activity != nil {
		return fmt.Errorf("%s: %w", *activity, err)
	}
	return err
}

// doing records an activity. It stays recorded if the render ends meanwhile.
func (s *Session) doing(ctx context.Context, activity string) (done func()) {
	s.activity.Store(&activity)
	return func() {
		if ctx.Err() == nil {
			s.activity.Store(nil)
		}
	}
}

// Download writes the body that a URL gives.
func (s *Session) Download(ctx context.Context, request remote.Request, body io.Writer) (remote.Response, error) {
	done := s.doing(ctx, "fetching "+remote.Redact(request.URL))
	defer done()
	return s.client.Download(ctx, request, body)
}

// Clone checks out a git base.
func (s *Session) Clone(ctx context.Context, base remote.Base) error {
	done := s.doing(ctx, "fetching "+remote.Redact(base.URL))
	defer done()
	if err := s.client.Clone(ctx, base); err != nil {
		return err
	}
	return s.CheckDisk(ctx)
}

// PrivateDir returns a directory that only the server writes to. Close removes it.
func (s *Session) PrivateDir() (string, error) {
	var err error
	if s.private == "" {
		s.private, err = os.MkdirTemp(s.Scratch, "render-")
	}
	return s.private, err
}

// checkoutDir returns the repository as a real directory, which only programs need.
func (s *Session) checkoutDir(ctx context.Context) (string, error) {
	private, err := s.PrivateDir()
	if err != nil || s.checkout != "" {
		return s.checkout, err
	}
	size := s.tree.SizeOnDisk()
	// The server holds the repository once already.
	if 2*size > s.Limits.Disk {
		return "", limit.Exceeded("the disk space for the repository and its checkout", s.Limits.Disk, limit.FlagDisk)
	}
	if err := s.claim.Grow(ctx, size); err != nil {
		return "", err
	}
	s.unpacked.Store(int64(size))
	s.checkout, err = s.tree.OnDisk(ctx, filepath.Join(private, "checkout"))
	if err == nil {
		s.readable, err = s.tree.Readable(s.checkout)
	}
	return s.checkout, err
}
