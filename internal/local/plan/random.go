package plan

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// WithoutRandom takes out of a plan what differs between two renders of the same files, which noise holds as plans.
// It returns the steps that are left, and the resources that had such a difference.
func WithoutRandom(steps, noise []Step) (left []Step, random []manifest.ID) {
	for _, step := range steps {
		own := step
		var drawnFields []Field
		for _, drawn := range noise {
			if !isSameResource(drawn.ID, step.ID) {
				continue
			}
			if drawnFields = append(drawnFields, drawn.Fields...); len(drawn.Fields) == 0 {
				// Its very name is random.
				own = Step{}
			}
		}
		own.Fields = slices.DeleteFunc(slices.Clone(own.Fields), func(field Field) bool { return field.isOnly(drawnFields) })
		if own.Action == "" || len(own.Fields) < len(step.Fields) {
			random = append(random, step.ID)
		}
		if own.Action == "" || len(own.Fields) == 0 && len(step.Fields) > 0 {
			continue
		}
		if own.Action == Replace && !slices.ContainsFunc(own.Fields, func(field Field) bool { return field.Immutable }) {
			own.Action = Change
		}
		left = append(left, own)
	}
	return left, random
}

// isOnly is true when chance explains all of a field's change. In a file, it explains only the lines that it has changed.
func (f Field) isOnly(drawn []Field) bool {
	isDrawn, overlaps := map[string]bool{}, false
	for _, other := range drawn {
		if f.overlaps(other) {
			overlaps = true
			for _, line := range oneSidedLines(other) {
				isDrawn[line] = true
			}
		}
	}
	return overlaps && !slices.ContainsFunc(oneSidedLines(f), func(line string) bool { return !isDrawn[line] })
}

// oneSidedLines returns those that only one side has, where both are texts of several lines.
func oneSidedLines(f Field) (lines []string) {
	texts := [2]string{manifest.Text(f.Before), manifest.Text(f.After)}
	if f.Secret && f.Path[0] == "data" {
		texts = [2]string{manifest.DecodeData(texts[0]), manifest.DecodeData(texts[1])}
	}
	sides := map[string]int{}
	for side, text := range texts {
		if !strings.Contains(text, "\n") {
			return nil
		}
		for line := range strings.Lines(text) {
			sides[line] |= 1 << side
		}
	}
	for line, in := range sides {
		if in != 0b11 {
			lines = append(lines, line)
		}
	}
	return lines
}

// isSameResource overlooks the hash in a name, which a random value changes too.
func isSameResource(a, b manifest.ID) bool {
	a.Name, b.Name = manifest.WithoutHash(a.Name), manifest.WithoutHash(b.Name)
	return a == b
}
