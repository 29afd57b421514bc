package kustomize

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

// lister is a kustomization, or a plugin's configuration, that names other files.
type lister struct {
	*session
	// dir is what its paths are relative to, and file its name in messages.
	dir, file string
}

func (l lister) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", l.file, fmt.Errorf(format, args...))
}

func (l lister) find(entry string) resolution {
	if l.aliasing.In(entry) {
		return resolution{err: source.ErrMissing}
	}
	if filepath.IsAbs(entry) {
		return resolution{err: fmt.Errorf("%s %w", entry, source.ErrOutside)}
	}
	return l.resolve(filepath.Join(l.dir, entry))
}

// entries rewrites a list. An entry that lacks a variable is left out, so that the build goes on and finds the others.
func (l lister) entries(list *[]string, rewrite func(string) (string, error)) error {
	var kept []string
	for _, entry := range *list {
		if l.filler.Depends(entry) {
			continue
		}
		entry, err := rewrite(entry)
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

// resource claims a file of resources, and checks a directory.
func (l lister) resource(entry string) (string, error) {
	if entry == "" {
		return "", l.errorf("an entry is empty; remove it, or give its variable a value")
	}
	if remoteFile.MatchString(entry) && isPlainlyGit(entry) {
		return entry, nil
	}
	if !remoteFile.MatchString(entry) {
		switch found := l.find(entry); {
		case found.err != nil && remoteBase.MatchString(entry):
			return entry, nil
		case found.err == nil && found.dir && !l.hasKustomization(found.path):
			return "", l.errorf("there is no kustomization.yaml in %s; add one, or list its files", l.display(found.path))
		case found.err == nil && found.dir:
			return entry, nil
		}
	}
	err := l.claimFile(&entry, claim{as: asResources})
	return entry, err
}

// locateFile returns the URL or the resolved path of a file that has to exist.
func (l lister) locateFile(entry string) (string, error) {
	if l.filler.Depends(entry) {
		return "", errUnset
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
	if _, inside := below(l.dir, found.path); !inside && !l.job.Options.Unrestricted {
		return "", l.errorf("%s is not in or below this kustomization's directory; move it, "+
			"or have the operator set --load-restrictor=LoadRestrictionsNone", entry)
	}
	return found.path, nil
}

func (l lister) claimFile(entry *string, purpose claim) error {
	if *entry == "" {
		return nil
	}
	location, err := l.locateFile(*entry)
	if err == nil {
		*entry = l.claim(*entry, location, purpose)
	}
	return err
}

func (l lister) patch(entry *string, target *types.Selector) error {
	return l.claimFile(entry, claim{as: asPatch, target: targetOf(target)})
}

// strategicPatch claims an entry that is either a patch or a path.
func (l lister) strategicPatch(entry *string) error {
	if _, err := resourceFactory().SliceFromBytes([]byte(*entry)); err == nil || strings.Contains(*entry, "\n") {
		return nil
	}
	return l.patch(entry, nil)
}

func (l lister) generator(args *types.GeneratorArgs, secret bool, sharedAnnotations map[string]string) error {
	generator := fill.NewGenerator(secret, sharedAnnotations)
	if args.Options != nil {
		generator = fill.NewGenerator(secret, sharedAnnotations, args.Options.Annotations)
	}
	for i, entry := range args.FileSources {
		key, file, hasKey := strings.Cut(entry, "=")
		if !hasKey {
			key, file = path.Base(entry), entry
		}
		listed := file
		if err := l.claimFile(&listed, claim{as: asText, generator: generator}); err != nil {
			if secret && hasKey && !errors.Is(err, errUnset) && l.filler.Produced(func(text string) bool { return text == entry }) {
				// The path may be a value that was meant for literals.
				return l.errorf("the file for the Secret's key %s does not exist or cannot be read; correct its path, or list a value under literals", key)
			}
			return err
		}
		if listed != file {
			args.FileSources[i] = key + "=" + listed
		}
	}
	for i, entry := range args.EnvSources {
		location, err := l.locateFile(entry)
		if err != nil {
			return err
		}
		data, err := l.load(location)
		if err != nil {
			return err
		}
		rest, literals, err := l.filler.EnvFile(l.display(location), data, generator)
		if err != nil {
			return err
		}
		purpose := claim{as: asEnvFile, generator: generator}
		l.contents[contentKey{location, purpose}] = rest
		args.EnvSources[i], args.LiteralSources = l.claim(entry, location, purpose), append(args.LiteralSources, literals...)
	}
	return nil
}

// load returns a local or remote file as it was written.
func (s *session) load(location string) ([]byte, error) {
	if remoteFile.MatchString(location) {
		return s.download(location)
	}
	return s.readRaw(location)
}
