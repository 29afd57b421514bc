package argosource

import (
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// splitRef takes $values/envs/a.yaml apart. Ref is "" for an entry in the source's own repository.
func (r reader) splitRef(entry string) (ref, path string) {
	first, rest, _ := strings.Cut(entry, "/")
	ref, isRef := strings.CutPrefix(first, "$")
	if !isRef || ref == "" || strings.HasPrefix(ref, placeholder.AppPrefix) || strings.ContainsAny(ref, "${") {
		return "", r.expand(entry)
	}
	return ref, "/" + r.expand(rest)
}

func (r reader) finder(ref string) (chart.Finder, error) {
	if r.Ref == nil {
		return chart.Finder{}, fmt.Errorf("no source has ref: %s; add one to spec.sources", ref)
	}
	tree, err := r.Ref(ref)
	return chart.Finder{Tree: tree, Dir: "."}, err
}

func load(finder chart.Finder, ref, name string) (application.File, error) {
	content, err := finder.Tree.ReadFile(name)
	return application.File{Path: "$" + ref + "/" + name, Loaded: true, Content: content}, err
}

// file returns one file. It reads one of another source, and leaves any other to the build.
func (r reader) file(entry string) (application.File, error) {
	ref, path := r.splitRef(entry)
	if ref == "" {
		return application.File{Path: path}, nil
	}
	finder, err := r.finder(ref)
	if err != nil {
		return application.File{}, err
	}
	name, err := finder.File(path)
	if err != nil {
		return application.File{}, fmt.Errorf("in $%s, %w", ref, err)
	}
	return load(finder, ref, name)
}

// valueFiles is file for a list, whose entries may be globs.
func (r reader) valueFiles(entries []string, ignoreMissing bool) ([]application.File, error) {
	var files []application.File
	pending := map[string][][]application.File{}
	for _, entry := range entries {
		ref, path := r.splitRef(entry)
		if ref == "" {
			files = append(files, application.File{Path: path})
			continue
		}
		if pending[ref] == nil {
			loaded, err := r.valueFilesOf(ref, entries, ignoreMissing)
			if err != nil {
				return nil, err
			}
			pending[ref] = loaded
		}
		files = append(files, pending[ref][0]...)
		pending[ref] = pending[ref][1:]
	}
	return files, nil
}

// valueFilesOf reads the files of each entry that has this ref. They are found together, since a file counts only once.
func (r reader) valueFilesOf(ref string, entries []string, ignoreMissing bool) ([][]application.File, error) {
	var paths []string
	for _, entry := range entries {
		if other, path := r.splitRef(entry); other == ref {
			paths = append(paths, path)
		}
	}
	finder, err := r.finder(ref)
	if err != nil {
		return nil, err
	}
	finder.IgnoreMissing = ignoreMissing
	found, err := finder.ValueFiles(paths)
	if err != nil {
		return nil, fmt.Errorf("in $%s, %w", ref, err)
	}
	files := make([][]application.File, len(found))
	for i, names := range found {
		for _, name := range names {
			file, err := load(finder, ref, name)
			if err != nil {
				return nil, err
			}
			files[i] = append(files[i], file)
		}
	}
	return files, nil
}
