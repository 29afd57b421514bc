package build

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// files answers kustomize's reads. How a kustomization lists a file, such as a patch, decides how it is filled.
type files struct {
	session  *session
	listedAs map[string]fileUse
	// aliased are the second uses of files that are listed twice. An alias's index leads here.
	aliased []fileUse
	// virtual are files of our own, by path.
	virtual  map[string][]byte
	contents map[contentKey][]byte
}

// fileUse says what a kustomization lists a file as.
type fileUse struct {
	as        purpose
	target    fill.Target
	generator fill.Generator
	// dir is the directory of the kustomization that lists replacements or a plugin's configuration.
	dir   string
	stage stage
}

type purpose int

const (
	asSettings purpose = iota
	asKustomization
	asResources
	asPatch
	asGeneratorFile
	asEnvFile
	asReplacements
	asPlugins
	asConfiguration
	asCRDs
	asOpenAPI
)

type contentKey struct {
	location string
	fileUse  fileUse
}

func newFiles(s *session) *files {
	return &files{session: s, listedAs: map[string]fileUse{}, virtual: map[string][]byte{}, contents: map[contentKey][]byte{}}
}

// recordUse records how the file at location is to be read, and returns the name to list it by. That is the entry itself,
// unless the file already serves another purpose.
func (f *files) recordUse(entry, location string, wanted fileUse) string {
	before, taken := f.listedAs[location]
	if (!taken || before == wanted) && !isKustomization(entry) && !isKustomization(location) {
		f.listedAs[location] = wanted
		return entry
	}
	f.aliased = append(f.aliased, wanted)
	return f.session.workspace.aliases.name(entry, len(f.aliased)-1)
}

func (f *files) claimOf(location, alias string) fileUse {
	for _, index := range f.session.workspace.aliases.Indexes(alias) {
		if index < len(f.aliased) {
			return f.aliased[index]
		}
	}
	return f.listedAs[location]
}

// read returns a file's content with the values in.
func (f *files) read(path string) ([]byte, error) {
	s := f.session
	if s.failure != nil {
		return nil, s.failure
	}
	if content, isVirtual := f.virtual[path]; isVirtual {
		return content, nil
	}
	if s.source.isWrapped() && isKustomization(path) && filepath.Dir(path) == s.root.dir {
		// Ours stands in place of any that the directory has.
		return nil, source.ErrMissing
	}
	plain, alias := s.workspace.aliases.split(path)
	found := s.workspace.resolve(plain)
	switch {
	case errors.Is(found.err, source.ErrOutside):
		return nil, s.fail(found.err)
	case found.err != nil:
		return nil, found.err
	case found.dir:
		return nil, fmt.Errorf("'%s' must resolve to a file", plain)
	}
	key := contentKey{found.path, f.claimOf(found.path, alias)}
	if isKustomization(path) {
		key = contentKey{path, fileUse{as: asKustomization}}
	}
	if content, known := f.contents[key]; known {
		return content, nil
	}
	data, err := s.workspace.load(found.path)
	if err != nil {
		return nil, s.fail(err)
	}
	return f.fill(key, data)
}

func (f *files) fill(key contentKey, data []byte) ([]byte, error) {
	f.session.noteInput(data)
	if key.fileUse.as != asGeneratorFile {
		f.session.recording.File(data)
	}
	content, err := f.fillAs(key, data)
	if err := f.session.fail(err); err != nil {
		return nil, err
	}
	f.contents[key] = content
	return content, nil
}

func (f *files) fillAs(key contentKey, data []byte) ([]byte, error) {
	s := f.session
	name := s.workspace.display(key.location)
	owner := listingFile{session: s, dir: key.fileUse.dir, file: name}
	switch key.fileUse.as {
	case asKustomization:
		return readKustomization(s, key.location, data)
	case asResources:
		return s.filler.Resources(name, data)
	case asPatch:
		return s.filler.Patch(name, data, key.fileUse.target)
	case asGeneratorFile:
		return s.filler.GeneratorFile(name, data, key.fileUse.generator)
	case asReplacements:
		content, err := s.filler.Replacements(name, data)
		if err != nil {
			return nil, err
		}
		content, err = owner.move().followInFile(content)
		s.recording.ReplacementFile(content, owner.isRoot())
		return content, err
	case asPlugins:
		content, err := s.filler.Plugins(name, data)
		if err != nil {
			return nil, err
		}
		return s.plugins.adoptText(owner, key.fileUse.stage, content)
	default:
		return f.fillSettings(name, data, key.fileUse.as)
	}
}

func (f *files) fillSettings(name string, data []byte, as purpose) ([]byte, error) {
	recording := f.session.recording
	content, err := f.session.filler.Settings(name, data)
	switch as {
	case asConfiguration:
		recording.Configuration(content)
	case asCRDs:
		recording.CRDs(content)
	case asOpenAPI:
		recording.OpenAPI(content)
	}
	return content, err
}
