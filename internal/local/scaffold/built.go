package scaffold

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// buildFiles are where a repository says which images it builds.
func buildFiles() []string {
	return []string{
		".github/workflows/*", ".gitlab-ci.yml", ".circleci/config.yml", "Jenkinsfile", "Makefile", "skaffold.yaml", "cloudbuild.yaml", "azure-pipelines.yml",
		"bitbucket-pipelines.yml", ".drone.yml", ".woodpecker.yml", ".goreleaser.y*ml", "docker-bake.*",
	}
}

// builtIn returns the test for an image that the repository has a Dockerfile for, or that its CI names.
func builtIn(tree *source.Tree) func(image string) bool {
	names := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		var visit func(dir string, depth int)
		visit = func(dir string, depth int) {
			entries, _ := tree.ReadDir(dir) // A file has none.
			for _, entry := range entries {
				switch lower := strings.ToLower(entry); {
				case lower == "dockerfile" || lower == "containerfile":
					names[strings.ToLower(path.Base(dir))] = true
				case strings.HasPrefix(lower, "dockerfile.") || strings.HasSuffix(lower, ".dockerfile"):
					names[strings.TrimSuffix(strings.TrimPrefix(lower, "dockerfile."), ".dockerfile")] = true
				case depth < 3 && !strings.Contains(entry, ".") && entry != "node_modules" && entry != "vendor":
					visit(path.Join(dir, entry), depth+1)
				}
			}
		}
		visit(".", 0)
		return names
	})
	pipelines := sync.OnceValue(func() string {
		var text strings.Builder
		for _, pattern := range buildFiles() {
			files, _ := source.Glob(tree, ".", pattern) // Most are not there.
			for _, file := range files {
				data, _ := tree.ReadFile(file)
				text.Write(data)
			}
		}
		return text.String()
	})
	return func(image string) bool {
		name := strings.ToLower(path.Base(image))
		isPushed := regexp.MustCompile(`(?im)^.*(build|push|tags?|images?)\b.*(` + regexp.QuoteMeta(path.Base(path.Dir(image))) + `|\$\S+|\}\})/` +
			regexp.QuoteMeta(name) + `($|[\s"']|:\$)`)
		return names()[name] || isPushed.MatchString(pipelines())
	}
}
