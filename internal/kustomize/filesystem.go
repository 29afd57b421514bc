package kustomize

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// fileSystem is what kustomize reads through. A build calls only the methods below.
type fileSystem struct {
	filesys.FileSystem
	*session
}

// claim says what a kustomization lists a file as, which decides how it is filled.
type claim struct {
	as        purpose
	target    fill.Target
	generator fill.Generator
	// lister is the directory of the kustomization that lists replacements or a plugin's configuration.
	lister string
	stage  stage
}

type purpose int

const (
	asSettings purpose = iota
	asKustomization
	asResources
	asPatch
	asText
	asEnvFile
	asReplacements
	asPlugins
)

type contentKey struct {
	location string
	claim    claim
}

// CleanedAbs resolves a path, and splits it if it is a file.
func (f fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	f.builder.mutex.Lock()
	defer f.builder.mutex.Unlock()
	if f.failure != nil {
		return "", "", f.failure
	}
	path = filepath.Clean(path)
	if _, isVirtual := f.virtual[filepath.Join(path, wrapperFile)]; isVirtual {
		return filesys.ConfirmedDir(path), "", nil
	}
	if _, isVirtual := f.virtual[path]; isVirtual {
		return filesys.ConfirmedDir(filepath.Dir(path)), wrapperFile, nil
	}
	plain, alias := f.splitAlias(path)
	found := f.resolve(plain)
	switch {
	case errors.Is(found.err, source.ErrOutside):
		return "", "", f.fail(found.err)
	case found.err != nil:
		return "", "", found.err
	case found.dir:
		return filesys.ConfirmedDir(found.path), "", nil
	}
	// A kustomization that is a link keeps its own name, by which ReadFile knows it.
	if _, inside := below(filepath.Dir(path), found.path); inside && isKustomization(path) {
		found.path = path
	}
	return filesys.ConfirmedDir(filepath.Dir(found.path)), filepath.Base(found.path) + alias, nil
}

// ReadFile returns a file's content with the values in.
func (f fileSystem) ReadFile(path string) ([]byte, error) {
	f.builder.mutex.Lock()
	defer f.builder.mutex.Unlock()
	return f.read(filepath.Clean(path))
}

// RemoveAll is how kustomize drops a remote base. The session does that when it ends.
func (fileSystem) RemoveAll(string) error { return nil }

func (s *session) read(path string) ([]byte, error) {
	if s.failure != nil {
		return nil, s.failure
	}
	if content, isVirtual := s.virtual[path]; isVirtual {
		return content, nil
	}
	plain, alias := s.splitAlias(path)
	found := s.resolve(plain)
	switch {
	case errors.Is(found.err, source.ErrOutside):
		return nil, s.fail(found.err)
	case found.err != nil:
		return nil, found.err
	case found.dir:
		return nil, fmt.Errorf("'%s' must resolve to a file", plain)
	}
	key := contentKey{found.path, s.claimOf(found.path, alias)}
	if isKustomization(path) {
		key = contentKey{path, claim{as: asKustomization}}
	}
	if content, known := s.contents[key]; known {
		return content, nil
	}
	data, err := s.readRaw(found.path)
	if err != nil {
		return nil, s.fail(err)
	}
	return s.fill(key, data)
}

func (s *session) fill(key contentKey, data []byte) (content []byte, err error) {
	s.noteInput(data)
	switch name := s.display(key.location); key.claim.as {
	case asKustomization:
		content, err = s.kustomization(key.location, data)
	case asResources:
		content, err = s.filler.Resources(name, data, false)
	case asPatch:
		content, err = s.filler.Patch(name, data, key.claim.target)
	case asText:
		content, err = s.filler.Text(name, data, key.claim.generator)
	case asReplacements:
		if content, err = s.filler.Replacements(name, data); err == nil {
			content, err = lister{s, key.claim.lister, name}.followMoveInFile(content)
		}
	case asPlugins:
		if content, err = s.filler.Resources(name, data, true); err == nil {
			content, err = s.adoptText(lister{s, key.claim.lister, name}, key.claim.stage, content)
		}
	default:
		content, err = s.filler.Settings(name, data, true)
	}
	if err := s.fail(err); err != nil {
		return nil, err
	}
	s.contents[key] = content
	return content, nil
}

// claim records how the file at location is to be read, and returns the name to list it by. That is the entry itself,
// unless the file already serves another purpose.
func (s *session) claim(entry, location string, purpose claim) string {
	if before, taken := s.claims[location]; (!taken || before == purpose) && !isKustomization(entry) && !isKustomization(location) {
		s.claims[location] = purpose
		return entry
	}
	s.aliases = append(s.aliases, purpose)
	return entry + "~" + s.aliasing.Token(len(s.aliases)-1)
}

func (s *session) splitAlias(path string) (plain, alias string) {
	if at := strings.LastIndex(path, "~"+s.aliasing.Prefix); at >= 0 {
		return path[:at], path[at:]
	}
	return path, ""
}

func (s *session) claimOf(location, alias string) claim {
	found := s.claims[location]
	s.aliasing.Replace(alias, func(index int) string {
		if index < len(s.aliases) {
			found = s.aliases[index]
		}
		return ""
	})
	return found
}
