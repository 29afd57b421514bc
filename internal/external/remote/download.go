package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// registryPath finds the repository in a path of an OCI registry.
var registryPath = regexp.MustCompile(`^/v2/(.+)/(?:manifests|blobs|tags)/[^/]+$`)

// download is what is known of a body. It is the note of a kept one.
type download struct {
	Response
	Digest    string
	Validator validator
}

// Download writes the body that a request gives. It adds no credentials. A kept body is used if it has the request's
// digest, or if the server says that it has not changed.
func (c *Client) Download(ctx context.Context, request Request, body io.Writer) (Response, error) {
	got, err := c.get(ctx, request, body)
	// What named the digest has been reported, and stands for the content.
	if !request.names(got) {
		c.report(reading.Question{Kind: request.Kind, Name: request.URL, Detail: request.Accept}, request.answer(got, err))
	}
	return got.Response, err
}

func (r Request) names(got download) bool { return r.Digest != "" && r.Digest == got.Digest }

// answer is the same for all that make kustomize try a git base next. A sign-in page differs each time.
func (r Request) answer(got download, err error) string {
	_, overLimit := errors.AsType[*limit.Error](err)
	switch {
	case overLimit:
		return ""
	case err != nil, got.Status/100 != 2, got.IsPage && r.Kind == reading.FileOrBase:
		return "no file"
	}
	// A list of tags may gain a next page.
	return fingerprint(got.Digest, got.Header.Get("Link"))
}

func fingerprint(parts ...string) string {
	key := store.KeyOf(parts...)
	return hex.EncodeToString(key[:])
}

func (c *Client) get(ctx context.Context, request Request, body io.Writer) (download, error) {
	if _, err := c.check(request.URL); err != nil {
		return download{}, err
	}
	// A kept body may be used without following its redirects again, and "self" may have allowed one of them.
	key := store.KeyOf("download", request.URL, request.Accept, request.Digest, c.ownHost(), strconv.FormatBool(request.Kind == reading.Archive))
	item, done := c.Store.Get(ctx, key)
	defer done()
	var kept download
	if item != nil {
		if err := json.Unmarshal([]byte(item.Note), &kept); err != nil {
			return download{}, err
		}
	}
	if request.names(kept) || item != nil && c.FetchesOnce {
		return kept, c.copyKept(request, item, body)
	}
	response, err := c.open(ctx, request, kept.Validator)
	if err != nil {
		return download{}, WithoutURL(err)
	}
	defer response.Body.Close()
	if kept.Validator.isConfirmedBy(response) {
		return kept, c.copyKept(request, item, body)
	}
	draft := c.Store.Draft()
	defer draft.Discard()
	got, err := c.receive(response, io.MultiWriter(body, draft))
	if err != nil {
		return download{}, whileFetching(response.Request.URL.String(), err)
	}
	if got.Status == http.StatusOK && (request.names(got) || c.FetchesOnce || got.Validator != validator{}) {
		note, _ := json.Marshal(got) // Texts and numbers always encode.
		draft.Keep(key, string(note))
	}
	return got, nil
}

func (c *Client) ownHost() string {
	own, err := parse(c.Request[application.VarRepoURL])
	if err != nil {
		return ""
	}
	return own.Scheme + "://" + own.Host
}

// open follows redirects, and gets the anonymous token that a registry asks for. The policy sees each step.
func (c *Client) open(ctx context.Context, request Request, known validator) (*http.Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil {
		return nil, err
	}
	if request.Accept != "" {
		outgoing.Header.Set("Accept", request.Accept)
	}
	if request.Kind == reading.Archive {
		// Go undoes an encoding only if it has asked for that itself.
		outgoing.Header.Set("Accept-Encoding", "identity")
	}
	client := &http.Client{Transport: revalidating{c, known}, CheckRedirect: checkRedirect}
	if request.Kind != reading.Registry {
		return client.Do(outgoing)
	}
	if c.tokens == nil {
		c.tokens = auth.NewCache()
	}
	// A token opens one repository, and not every registry says in its challenge which.
	if match := registryPath.FindStringSubmatch(outgoing.URL.Path); match != nil {
		outgoing = outgoing.WithContext(auth.WithScopesForHost(ctx, outgoing.Host, auth.ScopeRepository(match[1], auth.ActionPull)))
	}
	return (&auth.Client{Client: client, Cache: c.tokens}).Do(outgoing)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostSteps = 10
	switch {
	case earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from HTTPS to HTTP, where anyone on the way could change it; use a URL that stays on HTTPS")
	case len(earlier) >= mostSteps:
		return fmt.Errorf("stopped after %d redirects", mostSteps)
	}
	return nil
}

func (c *Client) receive(response *http.Response, body io.Writer) (download, error) {
	digest := sha256.New()
	var start opening
	size, err := io.Copy(io.MultiWriter(body, digest, &start), io.LimitReader(response.Body, int64(c.Limits.FileSize)+1))
	if limit.Size(size) > c.Limits.FileSize {
		return download{}, limit.Exceeded("its size", c.Limits.FileSize, limit.FlagFileSize)
	}
	c.fetched += limit.Size(size)
	got := download{Digest: hex.EncodeToString(digest.Sum(nil)), Validator: validatorOf(response)}
	got.Response = Response{Status: response.StatusCode, Header: http.Header{}, IsPage: start == '<'}
	// A registry's client needs these.
	for _, name := range []string{"Content-Type", "Docker-Content-Digest", "Link"} {
		if value := response.Header.Get(name); value != "" {
			got.Header.Set(name, value)
		}
	}
	return got, errors.Join(err, c.CheckSize(c.fetched))
}

func (c *Client) copyKept(request Request, item *store.Item, body io.Writer) error {
	c.fetched += item.Size
	err := c.CheckSize(c.fetched)
	if err == nil && body != io.Discard {
		_, err = io.Copy(body, item.Reader())
	}
	if err != nil {
		return whileFetching(request.URL, err)
	}
	return nil
}

// opening is the first byte written to it that is neither white space nor a part of a byte order mark.
type opening byte

func (o *opening) Write(data []byte) (int, error) {
	for i := 0; *o == 0 && i < len(data); i++ {
		if bytes.IndexByte([]byte("\uFEFF \t\r\n"), data[i]) < 0 {
			*o = opening(data[i])
		}
	}
	return len(data), nil
}
