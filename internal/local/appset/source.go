package appset

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/local/argosource"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Source is one render.
type Source struct {
	Tree *source.Tree
	Path string
	// Env is what the repo-server sends a plugin.
	Env application.Env
	// Native is set for a source that Argo CD renders itself.
	Native *application.Native
	// HasPlugin is true for a source with a plugin block, and Plugin is the name in it, or "".
	HasPlugin bool
	Plugin    string
	// IsChart is true for a chart from a chart repository, which has no path in Tree.
	IsChart bool
	// Without lists parameters that a render is to leave unset.
	Without []string
}

// Request returns the variables and parameters, with those of its parameters file.
func (s Source) Request() (application.Application, error) {
	return application.Load(s.Env, s.Tree, s.Path)
}

type sourceSpec struct {
	RepoURL, Path, TargetRevision string
	Kustomize, Helm, Directory    any
	Plugin                        *struct {
		Name       string
		Env        []struct{ Name, Value string }
		Parameters []application.Entry
	}
}

// sourceReader reads the sources of one Application.
type sourceReader struct {
	given    Context
	all      []map[string]any
	pulls    string
	identity application.Env
	// hasList is true under sources.
	hasList bool
}

func (r sourceReader) read(raw map[string]any) (Source, error) {
	written, err := decodeSource(raw)
	if err != nil {
		return Source{}, err
	}
	if !IsInGit(raw) {
		env := r.environment(written, written.TargetRevision)
		native, err := argosource.Read(raw, argosource.Context{Ref: r.refs(nil), Env: env})
		return Source{Tree: r.given.Repositories.Working.Tree, Path: ".", Env: env, Native: native, IsChart: true}, err
	}
	checkout, guessed, err := r.given.Repositories.find(written.RepoURL, r.all)
	if err != nil {
		return Source{}, err
	}
	found := Source{Tree: checkout.Tree, Path: path.Clean(written.Path), Env: r.environment(written, r.commit(written, checkout))}
	if _, err := found.Tree.Resolve(found.Path); errors.Is(err, source.ErrMissing) {
		if r.given.AllowsMissingPaths {
			return found, nil
		}
		return Source{}, missingPath(err, written.RepoURL, guessed)
	}
	raw, err = withOverrides(withoutEmptyOptions(raw), found, r.identity[application.VarName])
	if err != nil {
		return Source{}, err
	}
	spec, err := decodeSource(raw)
	switch {
	case err != nil:
		return Source{}, fmt.Errorf("with .argocd-source.yaml applied: %w", err)
	case spec.Plugin == nil:
		found.Native, err = argosource.Read(raw, argosource.Context{Tree: found.Tree, Ref: r.refs(&written), Env: found.Env})
		return found, err
	case spec.Kustomize != nil || spec.Helm != nil || spec.Directory != nil:
		return Source{}, errors.New("plugin cannot stand beside kustomize, helm or directory; move those options to plugin.parameters")
	}
	found.HasPlugin = true
	found.Plugin = spec.Plugin.Name
	found.Env, err = spec.pluginEnvironment(found.Env)
	return found, err
}

// withoutEmptyOptions does what the controller does: directory: {recurse: false} does not make a source a directory.
func withoutEmptyOptions(raw map[string]any) map[string]any {
	kept := maps.Clone(raw)
	for _, options := range []string{"kustomize", "helm", "directory"} {
		if isEmpty(kept[options]) {
			delete(kept, options)
		}
	}
	return kept
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		for _, child := range value {
			if !isEmpty(child) {
				return false
			}
		}
		return true
	}
	return value == nil || value == "" || value == false
}

func missingPath(cause error, address string, guessed bool) error {
	remedy := "correct the source's path"
	if guessed {
		remedy += fmt.Sprintf(", or if this is no checkout of %s, clone that and give --repo %[1]s=DIR", remote.Redact(address))
	}
	return fmt.Errorf("%w; %s", cause, remedy)
}

// refs returns what finds the repository of the source that has a ref. Own is the source that asks, if that is in git.
func (r sourceReader) refs(own *sourceSpec) func(name string) (source.Reader, error) {
	var used []sourceSpec
	return func(name string) (source.Reader, error) {
		at := slices.IndexFunc(r.all, func(raw map[string]any) bool { return manifest.Text(raw, "ref") == name })
		if at < 0 {
			return nil, fmt.Errorf("no source has the ref %q; add it to the source that has the value files", name)
		}
		ref := sourceSpec{RepoURL: manifest.Text(r.all[at], "repoURL"), TargetRevision: manifest.Text(r.all[at], "targetRevision")}
		checkout, _, err := r.given.Repositories.find(ref.RepoURL, r.all)
		if err != nil {
			return nil, err
		}
		differs := own != nil && gitrepo.Same(own.RepoURL, ref.RepoURL) && !r.areAtOneCommit(*own, ref, checkout)
		if differs || slices.ContainsFunc(used, func(other sourceSpec) bool {
			return gitrepo.Same(other.RepoURL, ref.RepoURL) && other.TargetRevision != ref.TargetRevision
		}) {
			return nil, fmt.Errorf("Argo CD reads one repository at only one revision for a chart, and $%s is at another; give both sources one targetRevision", name) //nolint:staticcheck // It is a name.
		}
		used = append(used, ref)
		return checkout.Tree, nil
	}
}

func (r sourceReader) areAtOneCommit(a, b sourceSpec, checkout Checkout) bool {
	// Run on the target branch, a command takes that for the pull request's too.
	if pull := &r.given.PullRequest; pull.Branch == pull.TargetBranch {
		pull.Branch = ""
	}
	return a.TargetRevision == b.TargetRevision || r.commit(a, checkout) == r.commit(b, checkout)
}

// commit returns the commit that Argo CD would resolve a source's revision to.
func (r sourceReader) commit(spec sourceSpec, checkout Checkout) string {
	pull, target := r.given.PullRequest, cmp.Or(spec.TargetRevision, "HEAD")
	elsewhere := Generated{Pulls: r.pulls}.IsElsewhere(spec.RepoURL)
	isPulls := target == pull.Branch || target == "refs/heads/"+pull.Branch || isPullRef(target, pull.Number)
	if pull.IsCommit(target) || isPulls && !elsewhere {
		return pull.SHA
	}
	if known := cmp.Or(checkout.Commit(target), checkout.Commit("origin/"+target), checkout.Commit("HEAD")); known != "" {
		return known
	}
	if elsewhere {
		// It must not pass for the pull request's.
		return fmt.Sprintf("%.20x", sha256.Sum256([]byte(gitrepo.Name(spec.RepoURL))))
	}
	return pull.SHA
}

// IsCommit reports whether a revision is the pull request's commit, whole or shortened.
func (p PullRequest) IsCommit(revision string) bool {
	const shortest = 7
	return revision == p.SHA || len(revision) >= shortest && revision == shorten(p.SHA, len(revision))
}

// isPullRef knows the refs that GitHub, Gitea and GitLab keep for a pull request.
func isPullRef(revision string, number int) bool {
	for _, format := range []string{"refs/pull/%d/head", "pull/%d/head", "refs/merge-requests/%d/head"} {
		if revision == fmt.Sprintf(format, number) {
			return true
		}
	}
	return false
}

func decodeSource(raw any) (spec sourceSpec, err error) {
	text, err := json.Marshal(raw)
	if err != nil {
		return spec, err
	}
	err = json.Unmarshal(text, &spec)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a %s; put quotes around each value, and write env and parameters as lists", wrong.Field, wrong.Value)
	}
	return spec, err
}

// withOverrides applies the .argocd-source.yaml files in a source's directory.
func withOverrides(raw map[string]any, in Source, instance string) (map[string]any, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + instance + ".yaml"} {
		file := path.Join(in.Path, name)
		patch, err := readYAML(in.Tree, file)
		if errors.Is(err, source.ErrMissing) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		// An .argocd-source file cannot change where the source is.
		for _, fixed := range []string{"repoURL", "path", "targetRevision", "chart"} {
			delete(patch, fixed)
		}
		// An empty file changes nothing.
		if len(patch) == 0 {
			continue
		}
		if raw, err = mergePatch(raw, patch); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return raw, nil
}

func readYAML(tree source.Reader, file string) (manifest.Object, error) {
	data, err := tree.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return decodeYAML(data)
}

func (r sourceReader) environment(spec sourceSpec, revision string) application.Env {
	// Under sources, Argo CD passes on a shortened commit as it is.
	if r.hasList && r.given.PullRequest.IsCommit(spec.TargetRevision) {
		revision = spec.TargetRevision
	}
	return r.identity.With(r.given.Kubernetes).With(application.Env{
		application.VarRevision: revision, application.VarRevisionShort: shorten(revision, 7), application.VarRevisionShort8: shorten(revision, 8),
		application.VarRepoURL: spec.RepoURL, application.VarSourcePath: spec.Path, application.VarTargetRevision: spec.TargetRevision,
	})
}

func (spec sourceSpec) pluginEnvironment(builtin application.Env) (application.Env, error) {
	parameters, err := json.Marshal(spec.Plugin.Parameters)
	env := builtin.With(application.Env{application.VarParameters: string(parameters)})
	for _, variable := range spec.Plugin.Env {
		env[placeholder.EnvPrefix+variable.Name] = application.Expand(variable.Value, func(name string) string { return builtin[name] })
	}
	return env, err
}
