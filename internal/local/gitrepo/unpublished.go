package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// Unpublished is the part of a working tree that no push would bring to Argo CD.
type Unpublished struct {
	dir, reason string
	// paths has the files, and the directories that are so as a whole.
	paths map[string]bool
}

// Unpublished lists the files below Dir that git ignores, in submodules too. With untracked, it lists all that git does not track.
func (r Repository) Unpublished(ctx context.Context, untracked bool) (Unpublished, error) {
	u := Unpublished{dir: r.Dir, reason: "is not tracked by git, so Argo CD will not have it", paths: map[string]bool{}}
	if Top(r.Dir) == "" {
		return u, nil
	}
	list := []string{"ls-files", "-z", "--others", "--directory"}
	if !untracked {
		u.reason = "is ignored by git, so Argo CD will not have it"
		list = append(list, "--ignored", "--exclude-standard")
	}
	checkouts, err := r.submodules(ctx)
	for _, dir := range append(checkouts, ".") {
		var listing string
		if err == nil {
			listing, err = Repository{Dir: filepath.Join(r.Dir, dir), Env: r.Env}.output(ctx, list...)
		}
		for name := range strings.FieldsFuncSeq(listing, isNUL) {
			u.paths[asOnDisk(path.Join(dir, name))] = true
		}
	}
	if err != nil {
		return u, fmt.Errorf("git has to say which files of %s it ignores, since those may hold secrets: %w", r.Dir, err)
	}
	return u, nil
}

func isNUL(r rune) bool { return r == 0 }

// submodules lists those that are checked out below Dir.
func (r Repository) submodules(ctx context.Context) (dirs []string, err error) {
	if !exists(filepath.Join(Top(r.Dir), ".gitmodules")) {
		return nil, nil
	}
	listing, err := r.output(ctx, "submodule", "foreach", "--quiet", "--recursive", `printf '%s\0' "$displaypath"`)
	for dir := range strings.FieldsFuncSeq(listing, isNUL) {
		if filepath.IsLocal(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// asOnDisk gives one spelling to the names that open the same file.
func asOnDisk(name string) string {
	if runtime.GOOS == "darwin" {
		return strings.ToLower(name)
	}
	return name
}

// Reason says why Argo CD will not have a path, or returns "". It reads on from the path.
func (u Unpublished) Reason(name string) string {
	if !u.has(name) || u.isDependency(name) {
		return ""
	}
	return u.reason
}

func (u Unpublished) has(name string) bool {
	for name = asOnDisk(name); name != "."; name = path.Dir(name) {
		if u.paths[name] {
			return true
		}
	}
	return false
}

// isDependency is true for what helm dependency build leaves in a chart. Argo CD fetches the same archives itself.
func (u Unpublished) isDependency(name string) bool {
	if path.Ext(name) == ".tgz" {
		name = path.Dir(name)
	}
	chart := path.Join(path.Dir(name), "Chart.yaml")
	return path.Base(name) == "charts" && !u.has(chart) && exists(filepath.Join(u.dir, chart))
}
