package worker

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
)

// What a worker's directory holds.
const binDir, tempDir = "bin", "tmp"

func shimPaths(dir string) []string {
	bin := filepath.Join(dir, binDir)
	return []string{filepath.Join(bin, build.ShimGit), filepath.Join(bin, build.ShimHelm), filepath.Join(bin, build.ShimHook)}
}

func furnish(dir, self string) error {
	errs := []error{os.Mkdir(filepath.Join(dir, binDir), 0o700), os.Mkdir(filepath.Join(dir, tempDir), 0o700)}
	for _, shim := range shimPaths(dir) {
		errs = append(errs, os.Symlink(self, shim))
	}
	return errors.Join(errs...)
}

// isFurnished is false once something, such as a cleaner of temporary files, has removed a part.
func isFurnished(dir string) bool {
	for _, path := range append(shimPaths(dir), filepath.Join(dir, tempDir)) {
		if _, err := os.Lstat(path); err != nil {
			return false
		}
	}
	return true
}
