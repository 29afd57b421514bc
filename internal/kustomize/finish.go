package kustomize

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

const (
	mostProblemsShown = 10
	// The release of kustomize that has the library version in go.mod.
	kustomizeRelease = "v5.8.2"
)

// finish turns kustomize's output into the render.
func (s *session) finish(objects []manifest.Object) (*cache.Build, error) {
	if len(objects) == 0 && !s.allowEmpty {
		return nil, errors.New("the render has no resources, and Argo CD would prune everything; if that is meant, set the parameter allowEmpty to true")
	}
	for _, object := range objects {
		// The library would name our own version, which may not even be a valid label.
		if labels := manifest.Map(object, "metadata", "labels"); s.labelsManager && labels != nil {
			labels[konfig.ManagedbyLabelKey] = "kustomize-" + kustomizeRelease
		}
	}
	schemas := s.builder.schemas.WithDefinitions(objects)
	err := errors.Join(s.filler.Spoiled(), s.filler.Settle(objects, schemas))
	if err == nil {
		err = s.replaceHosts(objects)
	}
	if err == nil && s.ownNamespace != "" {
		objects, err = s.takeNamespace(objects, schemas)
	}
	if err != nil {
		return nil, err
	}
	draft := cache.Draft{Objects: objects, OldHosts: s.filler.OldHosts, Sorted: s.sorted}
	draft.Tokens, draft.Slots = s.filler.Slots()
	if draft.Checks, err = s.validate(objects, draft.Tokens); err != nil {
		return nil, err
	}
	built, err := cache.New(draft)
	if err != nil {
		return nil, err
	}
	manifests := built.Manifests()
	if built.HasTokens() {
		if manifests, err = built.Fill(s.filler.Scope(), s.job.Limits.ReplySize); err != nil {
			return nil, err
		}
	}
	if cache.ReplySize(manifests) > s.job.Limits.ReplySize {
		return nil, s.replyTooLarge()
	}
	return built, nil
}

func (s *session) replyTooLarge() error {
	return limit.Exceeded("the size of the manifests", s.job.Limits.ReplySize, limit.FlagReplySize)
}

// validate checks names, labels and hosts, and returns those that have to wait for their values.
// A plain kustomization is not ours to judge.
func (s *session) validate(objects []manifest.Object, tokens cache.Tokens) (later []manifest.Field, err error) {
	if _, slots := s.filler.Slots(); len(slots) == 0 && len(s.hosts) == 0 && len(s.job.Application.Variables.Only(placeholder.EnvPrefix)) == 0 {
		return nil, nil
	}
	var problems []string
	seen := map[string]bool{}
	check := func(subject string, field manifest.Field) {
		key := string(rune(field.Rule)) + field.Text
		if seen[key] {
			return
		}
		if seen[key] = true; tokens.In(field.Text) {
			later = append(later, manifest.Field{Rule: field.Rule, Text: field.Text})
		} else if problem := field.Rule.Problem(field.Text); problem != "" && len(problems) < mostProblemsShown {
			problems = append(problems, fmt.Sprintf("%s: %s: %q is not valid: %s", subject, field.Path, manifest.Shorten(s.filler.Redact(field.Text), 100), problem))
		}
	}
	for _, old := range s.filler.OldHosts {
		check("parameter hosts", manifest.Field{Path: manifest.Path{old}, Rule: manifest.HostName, Text: s.hosts[old]})
	}
	for _, object := range objects {
		subject := manifest.Identify(object).String()
		for _, field := range manifest.Fields(object) {
			check(subject, field)
		}
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	}
	return later, nil
}
