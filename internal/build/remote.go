package build

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

var (
	gitMarker    = regexp.MustCompile(`^[^?]*?//[^?]*(//|\.git(/|\?|$)|/_git/)|^https://github\.com/[^?]*\?(.*&)?(ref|version)=`)
	fileName     = regexp.MustCompile(`(?i)^[^?]*\.(ya?ml|json)(\?|$)`)
	registryBlob = regexp.MustCompile(`/blobs/sha256:([0-9a-f]{64})$`)
	twoSegments  = regexp.MustCompile(`^[^/]*//[^/?]*/[^?]*/`)
)

// isPlainlyGit spares a base the request for a file that kustomize tries first.
func isPlainlyGit(address string) bool {
	return gitMarker.MatchString(address) && !fileName.MatchString(address)
}

// mayBeGit reports whether kustomize can take an address with no marker as a base: the first two segments of its path
// are then the repository.
func mayBeGit(address string) bool {
	return twoSegments.MatchString(address) && !fileName.MatchString(address)
}

// canonicalURL returns an address as kustomize will request it.
func canonicalURL(address string) string {
	if parsed, err := url.ParseRequestURI(address); err == nil {
		return parsed.String()
	}
	return address
}

// registryTransport has the host send a registry's requests. The host checks them, and gets the tokens.
type registryTransport struct{ host Host }

func (t registryTransport) RoundTrip(outgoing *http.Request) (*http.Response, error) {
	request := remote.Request{URL: outgoing.URL.String(), Kind: reading.Registry, Accept: outgoing.Header.Get("Accept")}
	if match := registryBlob.FindStringSubmatch(outgoing.URL.Path); match != nil {
		request.Digest = match[1]
	}
	response, err := t.host.Fetch(request)
	if err != nil {
		return nil, err
	}
	return respond(outgoing, response), nil
}

func respond(request *http.Request, response remote.Response) *http.Response {
	return &http.Response{
		StatusCode: response.Status, Header: response.Header, Request: request,
		ContentLength: int64(len(response.Body)), Body: io.NopCloser(bytes.NewReader(response.Body)),
	}
}

func (w *workspace) download(address string) ([]byte, error) {
	response, err := w.fetch(remote.Request{URL: address, Kind: reading.File})
	return response.Body, err
}

func (w *workspace) fetch(request remote.Request) (remote.Response, error) {
	parsed, err := url.Parse(request.URL)
	if err != nil {
		return remote.Response{}, remote.WithoutURL(err)
	}
	// This escapes what a user may write plainly, such as a space.
	request.URL = parsed.String()
	response, err := w.host.Fetch(request)
	if err == nil && response.Status/100 != 2 {
		return remote.Response{}, fmt.Errorf("%s answered %d %s; check the URL", remote.Redact(request.URL), response.Status, http.StatusText(response.Status))
	}
	return response, err
}

// loaderTransport serves kustomize's own requests for remote files, filled.
type loaderTransport struct{ builder *Builder }

func (t loaderTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.builder.mutex.Lock()
	defer t.builder.mutex.Unlock()
	content, err := t.builder.current.files.readRemote(request.URL.String())
	if err != nil {
		return nil, err
	}
	return respond(request, remote.Response{Status: http.StatusOK, Body: content}), nil
}

var errNoFile = errors.New("it is no file")

func (f *files) readRemote(address string) ([]byte, error) {
	s := f.session
	if s.failure != nil {
		return nil, s.failure
	}
	address, alias := s.workspace.aliases.split(address)
	key := contentKey{address, f.claimOf(address, alias)}
	if content, known := f.contents[key]; known {
		return content, nil
	}
	if _, claimed := f.listedAs[address]; !claimed && alias == "" && isPlainlyGit(address) {
		return nil, errNoFile
	}
	request := remote.Request{URL: address, Kind: reading.File}
	// A resource's URL that gives no file may yet be a git base, which kustomize tries next.
	if key.fileUse.as == asResources && mayBeGit(address) {
		request.Kind = reading.FileOrBase
	}
	response, err := s.workspace.fetch(request)
	if request.Kind == reading.FileOrBase && gaveNoFile(response, err) {
		s.workspace.resolved[address] = resolution{err: err}
		return nil, errors.Join(errNoFile, err)
	}
	if err != nil {
		return nil, s.fail(err)
	}
	return f.fill(key, response.Body)
}

// gaveNoFile reports whether a download failed or is a web page. A repository's page often redirects to a sign-in, on
// a host that is not allowed.
func gaveNoFile(response remote.Response, err error) bool {
	if err != nil {
		_, overLimit := errors.AsType[*limit.Error](err)
		return !overLimit
	}
	return response.IsPage
}

// explainBase adds why a base's URL gave no file, since its author may have meant one.
func (w *workspace) explainBase(base remote.Base, err error) error {
	for _, address := range slices.Sorted(maps.Keys(w.resolved)) {
		if asFile := w.resolved[address].err; asFile != nil && strings.HasPrefix(address, base.URL) {
			return fmt.Errorf("%s is neither a file nor a git base\nas a file: %w\nas a base: %w", remote.Redact(address), asFile, err)
		}
	}
	return err
}

// git answers the commands with which kustomize clones a base. The host does the work, in its own way.
func (w *workspace) git(call ShimCall) error {
	switch args := call.Args; {
	case len(args) == 4 && args[0] == "fetch":
		base := remote.Base{URL: args[2], Ref: args[3], Dir: call.Dir}
		if err := w.host.Clone(base); err != nil {
			return w.explainBase(base, err)
		}
		w.bases[call.Dir] = base
		return w.mount(call.Dir)
	case len(args) > 0 && args[0] == "submodule":
		base := w.bases[call.Dir]
		base.Submodules = true
		return w.host.Clone(base)
	case len(args) > 0 && (args[0] == "init" || args[0] == "remote" || args[0] == "checkout"):
		return nil
	}
	return fmt.Errorf("kustomize ran git %v, which this plugin does not know", call.Args)
}
