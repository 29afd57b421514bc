package build

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
)

// runProgram has the host run a function or a legacy plugin, and checks what it printed.
func (h hook) runProgram(call external.Call, items []*yaml.RNode) ([]byte, error) {
	s := h.listingFile.session
	if s.filler.HasUnset() {
		// Nobody can tell what a program makes of a missing value.
		if objects, err := toObjects(items); err != nil || s.filler.RequireResources(objects) != nil {
			return nil, fill.ErrUnset
		}
	}
	s.filler.NoteUse(fill.Use{Variable: fill.AnyVariable, Place: fill.Place{File: call.String()}})
	call.Dir = h.listingFile.dir
	if inRepository, inside := below(s.workspace.repo, call.Dir); inside {
		call.Dir = inRepository
	}
	out, err := s.builder.host.Run(call)
	if err != nil {
		return nil, h.explainFailure(call, err, out)
	}
	if h.stage == generating {
		given := string(call.Stdin) + string(call.Config) + strings.Join(slices.Concat(call.Args, call.Env), " ") + s.filler.Values()
		out, err = s.filler.Output(call.String(), out, given)
	} else {
		err = s.filler.Inspect(call.String(), out)
	}
	if err != nil {
		return nil, err
	}
	return h.checkOutput(call, items, out)
}

func (h hook) checkOutput(call external.Call, items []*yaml.RNode, out []byte) ([]byte, error) {
	printed, list, err := readList(out)
	h.listingFile.session.filler.NoteSecrets(printed)
	for _, item := range printed {
		if err == nil {
			_, err = item.GetValidatedMetadata()
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s printed something other than resources (messages belong on stderr): %w", call, h.listingFile.session.messages.explain(err))
	case h.stage == validating && len(printed) == 0:
		return resourceList(items, nil)
	case h.stage == validating:
		return out, checkUnchanged(call, items, printed)
	case h.stage != generating && len(printed) == 0 && list.WrappingKind == "":
		return nil, fmt.Errorf("%s printed nothing, which would delete every resource; make it print the resources that it reads", call)
	}
	return out, nil
}

func (h hook) explainFailure(call external.Call, failure error, out []byte) error {
	s := h.listingFile.session
	if errors.Is(failure, external.ErrNoProgram) {
		for _, dir := range s.plugins.dirs {
			if found := s.workspace.resolve(filepath.Join(dir, call.Path)); found.err == nil && !found.dir {
				relative, _ := filepath.Rel(h.listingFile.dir, found.path) // Both are absolute.
				return fmt.Errorf("%s: %w in %s, but the base %s has one; a path is relative to the kustomization that lists the function, so write %s",
					call, external.ErrNoProgram, s.workspace.display(h.listingFile.dir), s.workspace.display(dir), relative)
			}
		}
	}
	message := failure.Error()
	if printed, list, err := readList(out); err == nil && list.Results != nil {
		s.filler.NoteSecrets(printed)
		results, _ := list.Results.Elements() // Results that are no list have no messages.
		for _, result := range results {
			text, _ := result.GetString("message")
			message += "\n" + text
		}
	}
	return errors.New(s.messages.shorten(message))
}
