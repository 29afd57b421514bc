package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// Client fetches for one render.
type Client struct {
	Policy     Policy
	Limits     limit.Limits
	Transport  http.RoundTripper
	Supervisor *process.Supervisor
	// Environ is the process's environment, and Request what Argo CD sent.
	Environ, Request application.Env
	// Store has what earlier renders have fetched.
	Store *store.Store
	// FetchesOnce takes a kept file for unchanged, without asking its server.
	FetchesOnce bool
	// Disk is the render's. It is nil while the render has no worker, and then git does not run.
	Disk Disk
	// Report, if set, is told of each thing that was fetched or taken from the store.
	Report func(reading.Reading)

	fetched limit.Size
	// tokens are those that registries have given to this render.
	tokens auth.Cache
	// targets has the refs that this render has looked at, so that it sees each at one commit.
	targets map[reading.Question]target
}

// Disk is where a render keeps files.
type Disk interface {
	// PrivateDir returns a directory that no build can see.
	PrivateDir() (string, error)
	// CheckDisk refuses more files than the render may have.
	CheckDisk(context.Context) error
}

// Request asks for what a URL gives, after its redirects.
type Request struct {
	URL string
	// Kind is File, FileOrBase, Archive or Registry. Accept is a registry's media types.
	Kind   reading.Kind
	Accept string
	// Digest is the content's SHA-256 in hex, if a chart index or a registry has just named it.
	Digest string
}

// Response is the whole answer to a Request.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// IsPage is true for a body that starts like a web page.
	IsPage bool
}

// ErrNeedsGit is Ask's error for a question that only git can ask, when the client has no Disk.
var ErrNeedsGit = errors.New("only git can ask that")

// Ask repeats what another render has asked, under this render's allow list and with its credentials.
func (c *Client) Ask(ctx context.Context, question reading.Question) (answer string, err error) {
	if question.Kind == reading.Ref || question.Kind == reading.Commit {
		found, err := c.findTarget(ctx, Base{URL: question.Name, Ref: question.Detail})
		return found.answer(), err
	}
	request := Request{URL: question.Name, Kind: question.Kind, Accept: question.Detail}
	got, err := c.get(ctx, request, io.Discard)
	return request.answer(got, err), err
}

func (c *Client) report(question reading.Question, answer string) {
	if c.Report != nil {
		c.Report(reading.Reading{Question: question, Answer: answer})
	}
}

func (c *Client) check(address string) (trusted bool, err error) {
	return c.Policy.check(address, c.Request[application.VarRepoURL])
}

// send sends one request, if the policy allows it. It follows no redirect, and adds no credentials.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	address := request.URL.String()
	if _, err := c.check(address); err != nil {
		return nil, err
	}
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, whileFetching(address, err)
	}
	return response, nil
}

func whileFetching(address string, err error) error {
	return fmt.Errorf("fetching %s: %w", Redact(address), WithoutURL(err))
}

// WithoutURL drops the URL that net/http puts in front of an error, since it may hold a token.
func WithoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// CheckSize refuses more remote content than one render may have.
func (c *Client) CheckSize(size limit.Size) error {
	if size > c.Limits.RemoteSize {
		return limit.Exceeded("the size of the remote content", c.Limits.RemoteSize, limit.FlagRemoteSize)
	}
	return nil
}
