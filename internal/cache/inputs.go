package cache

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// question is something that a build asked of the repository.
type question struct {
	verb byte
	name string
}

const (
	verbResolve = iota
	verbReadFile
	verbReadDir
)

// input is a question with a digest of its answer. A failure, such as a missing file, is an answer too.
type input struct {
	question
	answer [sha256.Size]byte
}

func digest(answer []byte, err error) [sha256.Size]byte {
	if err != nil {
		sum := sha256.Sum256([]byte(err.Error()))
		sum[0] ^= 1 // No file's content may pass for a failure.
		return sum
	}
	return sha256.Sum256(answer)
}

// recorder is a tree that reports each answer it gives.
type recorder struct {
	tree   source.Reader
	record func(input)
}

func (r recorder) Resolve(name string) (source.Entry, error) {
	entry, err := r.tree.Resolve(name)
	r.record(input{question{verbResolve, name}, digest(fmt.Append(nil, entry.Dir, entry.Path), err)})
	return entry, err
}

func (r recorder) ReadFile(name string) ([]byte, error) {
	data, err := r.tree.ReadFile(name)
	r.record(input{question{verbReadFile, name}, digest(data, err)})
	return data, err
}

func (r recorder) ReadDir(name string) ([]string, error) {
	names, err := r.tree.ReadDir(name)
	r.record(input{question{verbReadDir, name}, digest([]byte(strings.Join(names, "/")), err)})
	return names, err
}

// replay asks a tree what earlier builds asked of theirs, each question once.
type replay struct {
	tree    source.Reader
	answers map[question][sha256.Size]byte
}

func newReplay(tree source.Reader) *replay {
	return &replay{tree: tree, answers: map[question][sha256.Size]byte{}}
}

func (r *replay) agrees(inputs []input) bool {
	asker := recorder{r.tree, func(got input) { r.answers[got.question] = got.answer }}
	for _, want := range inputs {
		if _, asked := r.answers[want.question]; !asked {
			switch want.verb {
			case verbResolve:
				_, _ = asker.Resolve(want.name)
			case verbReadFile:
				_, _ = asker.ReadFile(want.name)
			case verbReadDir:
				_, _ = asker.ReadDir(want.name)
			}
		}
		if r.answers[want.question] != want.answer {
			return false
		}
	}
	return true
}
