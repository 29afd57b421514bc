package build

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// These follow kustomize's own tests for a remote file and a git base.
var (
	remoteFile = regexp.MustCompile(`(?i)^https?:`)
	remoteBase = regexp.MustCompile(`(?i)^(git::)?((ssh|https?|file)://|[a-z][a-z0-9-]*@|github\.com[:/])`)
)

// listingFile is a file that names other files: a kustomization, or a plugin's configuration.
type listingFile struct {
	session *session
	// dir is what its paths are relative to, and file its name in messages.
	dir, file string
}

func (l listingFile) isRoot() bool { return l.dir == l.session.root.dir }

func (l listingFile) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", l.file, fmt.Errorf(format, args...))
}

func (l listingFile) find(entry string) resolution {
	workspace := l.session.workspace
	if workspace.aliases.In(entry) {
		return resolution{err: source.ErrMissing}
	}
	if filepath.IsAbs(entry) {
		return resolution{err: fmt.Errorf("%s %w", entry, source.ErrOutside)}
	}
	return workspace.resolve(filepath.Join(l.dir, entry))
}

// rewrite changes each entry of a list. One that lacks a variable is left out, so that the build goes on and finds the others.
func (l listingFile) rewrite(list *[]string, change func(string) (string, error)) error {
	var kept []string
	for _, entry := range *list {
		if l.session.filler.Require(entry) != nil {
			continue
		}
		entry, err := change(entry)
		if err != nil {
			return err
		}
		if entry != "" {
			kept = append(kept, entry)
		}
	}
	*list = kept
	return nil
}

// resource records the use of a file of resources, and checks a directory.
func (l listingFile) resource(entry string) (string, error) {
	if entry == "" {
		return "", l.errorf("an entry is empty; remove it, or give its variable a value")
	}
	if remoteFile.MatchString(entry) && isPlainlyGit(entry) {
		return entry, nil
	}
	if workspace := l.session.workspace; !remoteFile.MatchString(entry) {
		switch found := l.find(entry); {
		case found.err != nil && remoteBase.MatchString(entry):
			return entry, nil
		case found.err == nil && found.dir && !workspace.hasKustomization(found.path):
			return "", l.errorf("there is no kustomization.yaml in %s; add one, or list its files", workspace.display(found.path))
		case found.err == nil && found.dir:
			return entry, nil
		}
	}
	err := l.claimFile(&entry, fileUse{as: asResources})
	return entry, err
}

// locateFile returns the URL or the resolved path of a file that has to exist.
func (l listingFile) locateFile(entry string) (string, error) {
	if err := l.session.filler.Require(entry); err != nil {
		return "", err
	}
	if remoteFile.MatchString(entry) {
		return canonicalURL(entry), nil
	}
	found := l.find(entry)
	switch {
	case errors.Is(found.err, source.ErrMissing):
		return "", l.errorf("%w; add it, or correct the path", found.err)
	case found.err != nil:
		return "", l.errorf("%w", found.err)
	case found.dir:
		return "", l.errorf("%s is a directory; name a file there", entry)
	}
	if _, inside := below(l.dir, found.path); !inside && !l.session.job.Options.Unrestricted {
		return "", l.errorf("%s is not in or below this kustomization's directory; move it, "+
			"or have the operator set --load-restrictor=LoadRestrictionsNone", entry)
	}
	return found.path, nil
}

// load returns a listed file as it was written, and where it is.
func (l listingFile) load(entry string) (location string, data []byte, err error) {
	location, err = l.locateFile(entry)
	if err != nil {
		return "", nil, err
	}
	data, err = l.session.workspace.load(location)
	return location, data, err
}

func (l listingFile) claimFile(entry *string, wanted fileUse) error {
	if *entry == "" {
		return nil
	}
	location, err := l.locateFile(*entry)
	if err != nil {
		return err
	}
	*entry = l.session.files.recordUse(*entry, location, wanted)
	return nil
}

func (l listingFile) patch(entry *string, target *types.Selector) error {
	wanted := fileUse{as: asPatch}
	if target != nil {
		wanted.target = fill.NewTarget(target.Group, target.Version, target.Kind)
	}
	return l.claimFile(entry, wanted)
}

// strategicPatch records the use of an entry that is either a patch or a path.
func (l listingFile) strategicPatch(entry *string) error {
	if _, err := resourceFactory().SliceFromBytes([]byte(*entry)); err == nil || strings.Contains(*entry, "\n") {
		return nil
	}
	return l.patch(entry, nil)
}

func (l listingFile) generator(args *types.GeneratorArgs, secret bool, sharedAnnotations map[string]string) error {
	generator := fill.NewGenerator(secret, sharedAnnotations)
	if args.Options != nil {
		generator = fill.NewGenerator(secret, sharedAnnotations, args.Options.Annotations)
	}
	for i := range args.FileSources {
		if err := l.generatorFile(&args.FileSources[i], generator); err != nil {
			return err
		}
	}
	for i := range args.EnvSources {
		literals, err := l.envFile(&args.EnvSources[i], generator)
		if err != nil {
			return err
		}
		args.LiteralSources = append(args.LiteralSources, literals...)
	}
	return nil
}

// generatorFile records the use of an entry of the form PATH or KEY=PATH.
func (l listingFile) generatorFile(entry *string, generator fill.Generator) error {
	key, file, hasKey := strings.Cut(*entry, "=")
	if !hasKey {
		key, file = path.Base(*entry), *entry
	}
	l.session.recording.GeneratorFile(key)
	listed := file
	err := l.claimFile(&listed, fileUse{as: asGeneratorFile, generator: generator})
	switch {
	case err != nil && generator.Secret && hasKey && !errors.Is(err, fill.ErrUnset) && l.session.filler.Produced(*entry):
		// The path may be a value that was meant for literals.
		return l.errorf("the file for the Secret's key %s does not exist or cannot be read; correct its path, or list a value under literals", key)
	case err == nil && listed != file:
		*entry = key + "=" + listed
	}
	return err
}

// envFile records the use of an env file, and returns its lines that have placeholders as literals.
func (l listingFile) envFile(entry *string, generator fill.Generator) (literals []string, err error) {
	s := l.session
	location, data, err := l.load(*entry)
	if err != nil {
		return nil, err
	}
	rest, literals, err := s.filler.EnvFile(s.workspace.display(location), data, generator)
	if err != nil {
		return nil, err
	}
	wanted := fileUse{as: asEnvFile, generator: generator}
	s.files.contents[contentKey{location, wanted}] = rest
	*entry = s.files.recordUse(*entry, location, wanted)
	return literals, nil
}
