package preview

import (
	"errors"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
)

const (
	mostProblemsShown = 10
	longestTextShown  = 100
	// Masking takes time in proportion to a message, so messages are cut. A Secret's value that is cut short is still masked.
	longestMessage = 8 << 10
	longestPart    = manifest.LongestName
	deepestShown   = 16
)

// problemList returns one error with a line for each of the first problems, or nil for none.
func problemList(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems[:min(len(problems), mostProblemsShown)], "\n"))
}

// mask hides the Secrets' content in an error. Every error of a step passes here, so no step has to think of it.
func (d *draft) mask(err error) error {
	if err == nil {
		return nil
	}
	if invalid, isInvalid := errors.AsType[*InvalidNamesError](err); isInvalid {
		d.maskNames(invalid.Names)
		return invalid
	}
	message := manifest.Shorten(err.Error(), longestMessage)
	return secret.WithMessage(err, d.built.Secrets.RedactAll(d.ctx, []string{message})[0])
}

// maskNames works on the fields, since check makes its findings of them.
func (d *draft) maskNames(names []InvalidName) {
	var fields []*string
	for i := range names {
		name := &names[i]
		fields = append(fields, &name.Subject, &name.Text)
		for level := range name.Path {
			fields = append(fields, &name.Path[level])
		}
	}
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = manifest.Shorten(*field, longestPart)
	}
	for i, text := range d.built.Secrets.RedactAll(d.ctx, texts) {
		*fields[i] = text
	}
	for i := range names {
		names[i].Text = manifest.Shorten(names[i].Text, longestTextShown)
	}
}

// shownPath returns a copy of a path, without the middle of a very deep one.
func shownPath(path manifest.Path) manifest.Path {
	shown := append(manifest.Path{}, path[:min(len(path), deepestShown)]...)
	if len(path) > deepestShown {
		shown[deepestShown-2] = "[...]"
		shown[deepestShown-1] = path.Last()
	}
	return shown
}
