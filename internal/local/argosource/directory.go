package argosource

import (
	"cmp"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/plain"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

func (r reader) readDirectory(native *application.Native) error {
	given := cmp.Or(r.spec.Directory, &directorySpec{})
	native.Directory = application.Directory{Recurse: given.Recurse, Include: given.Include, Exclude: given.Exclude, AnyExtension: given.DisableExtensionFilter}
	dir, err := r.directory()
	if err != nil {
		return err
	}
	names, err := plain.List(r.Tree, dir, native.Directory)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !plain.IsJsonnet(name) {
			continue
		}
		text, err := r.Tree.ReadFile(name)
		if err != nil {
			return err
		}
		if !plain.IsSkipped(textfile.Clean(text)) {
			return &NotCheckedError{What: "Jsonnet in " + dir}
		}
	}
	return nil
}
