package cache

import (
	"errors"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
)

// readingSize is the memory that a reading takes, without its texts.
const readingSize = 64

// Read is told of each thing outside the repository that the build reads. A lookup asks about each again.
func (f *InFlightBuild) Read(got reading.Reading) {
	if got.Answer == "" {
		f.Abandon(changeOf(got.Kind))
		return
	}
	f.update(func() {
		f.readings = append(f.readings, got)
		f.remote = f.remote || got.Kind.IsRemote()
		f.count(readingSize + len(got.Name) + len(got.Detail) + len(got.Answer))
	})
}

// confirm returns a *Refusal unless this render would read outside the repository what the cached build did.
func (l *lookup) confirm(cached *entry) error {
	if len(cached.readings) == 0 {
		return nil
	}
	// A URL may have a value in it. Only a render that would fetch the same URL may send its credentials there.
	if err := l.query.Fits(cached.build); err != nil {
		return blameChart(err, cached.readings)
	}
	// This stops at the first difference, and so asks nothing that follows from an old answer.
	for _, want := range cached.readings {
		answer, err := l.ask(want.Question)
		if err != nil {
			return err
		}
		if answer != want.Answer {
			return &Refusal{changeOf(want.Kind)}
		}
	}
	return nil
}

// blameChart gives the chart as the reason for another value, since a build that has one takes tokens in no field.
func blameChart(err error, readings []reading.Reading) error {
	isHelm := func(got reading.Reading) bool { return got.Kind == reading.Variable }
	if refusal, refused := errors.AsType[*Refusal](err); refused && refusal.Reason != TooLarge && slices.ContainsFunc(readings, isHelm) {
		return &Refusal{Chart}
	}
	return err
}

// ask asks each question once, however many builds have it.
func (l *lookup) ask(question reading.Question) (string, error) {
	if answer, known := l.answers[question]; known {
		return answer, nil
	}
	answer, err := l.query.Ask(question)
	if l.answers == nil {
		l.answers = map[reading.Question]string{}
	}
	l.answers[question] = answer
	return answer, err
}
