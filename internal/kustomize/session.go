package kustomize

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// errUnset stops a build that cannot go on without a variable. The filler has the details.
var errUnset = errors.New("a variable is not set")

// session is one run of kustomize.
type session struct {
	builder     *Builder
	job         Job
	filler      *fill.Filler
	freshSchema bool
	root, temp  string
	// start is the application's directory, as kustomize sees it.
	start string

	// failure is the first error of our own. Kustomize takes some errors as a reason to try something else,
	// so after one, every read is refused.
	failure error

	resolved map[string]resolution
	claims   map[string]claim
	aliases  []claim
	aliasing cache.Tokens
	virtual  map[string][]byte
	contents map[contentKey][]byte
	// inputs holds the files as they were written, where the hosts parameter needs them.
	inputs [][]byte
	dirs   []string

	// mounts are the remote bases and pulled charts, by their directory on disk.
	mounts map[string]*source.Tree
	bases  map[string]remote.Base
	hooks  []hook
	// hasTransformer is true once a function may have written new placeholders into resources.
	hasTransformer bool

	parameters
	move                  move
	sorted, labelsManager bool
	// chartValues is what the charts' own values files were filled to.
	chartValues []byte
}

type resolution struct {
	path string
	dir  bool
	err  error
}

func newSession(builder *Builder, job Job, freshSchema bool) *session {
	return &session{
		builder: builder, job: job, freshSchema: freshSchema,
		filler: fill.New(fill.Options{Variables: job.Application.Variables, Limits: job.Limits, Schemas: builder.schemas, Tokenize: job.Tokenize}),
		root:   filepath.Join(builder.dir, "repo"), temp: filepath.Join(builder.dir, "tmp"),
		resolved: map[string]resolution{}, claims: map[string]claim{}, aliasing: cache.NewTokens(), virtual: map[string][]byte{},
		contents: map[contentKey][]byte{}, mounts: map[string]*source.Tree{}, bases: map[string]remote.Base{},
	}
}

// fail records the first error, or that the build has to start again.
func (s *session) fail(err error) error {
	if s.failure == nil {
		s.failure = err
	}
	if s.failure == nil {
		s.failure = s.filler.Spoiled()
	}
	return s.failure
}

func below(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	return strings.CutPrefix(path, dir+"/")
}

// locate returns the tree that holds path, that tree's directory, and the path within it.
func (s *session) locate(path string) (tree source.Reader, top, name string) {
	tree, top = s.builder.host, s.root
	for dir, mounted := range s.mounts {
		if _, inside := below(dir, path); inside && (top == s.root || len(dir) > len(top)) {
			tree, top = mounted, dir
		}
	}
	name, _ = filepath.Rel(top, path) // Both are absolute.
	return tree, top, name
}

// resolve follows the links in an absolute path.
func (s *session) resolve(path string) resolution {
	path = filepath.Clean(path)
	found, known := s.resolved[path]
	if !known {
		tree, top, name := s.locate(path)
		entry, err := tree.Resolve(name)
		found = resolution{filepath.Join(top, entry.Path), entry.Dir, err}
		s.resolved[path] = found
	}
	return found
}

func (s *session) readRaw(path string) ([]byte, error) {
	tree, _, name := s.locate(path)
	return tree.ReadFile(name)
}

func (s *session) mount(dir string) error {
	tree, err := source.OpenDirectory(dir, s.job.Limits)
	if err == nil {
		s.mounts[dir] = tree
		clear(s.resolved)
	}
	return err
}

// display rewrites the paths in text as the user knows them.
func (s *session) display(text string) string {
	text = s.aliasing.Replace(strings.ReplaceAll(text, "~"+s.aliasing.Prefix, s.aliasing.Prefix), func(int) string { return "" })
	for dir, base := range s.bases {
		text = strings.ReplaceAll(text, dir, base.URL+"/")
	}
	return remote.Redact(strings.NewReplacer(s.root+"/", "", s.root, ".", s.temp+"/", "", s.builder.dir, "..").Replace(text))
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

func (s *session) hasKustomization(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		return !errors.Is(s.resolve(filepath.Join(dir, name)).err, source.ErrMissing)
	})
}

func (s *session) startDirectory() (string, error) {
	found := s.resolve(filepath.Join(s.root, s.job.Path))
	if found.err != nil {
		return "", found.err
	}
	if !found.dir || !s.hasKustomization(found.path) {
		return "", fmt.Errorf("there is no kustomization.yaml in %q; give the directory that has one", s.job.Path)
	}
	s.start = found.path
	return s.start, nil
}
