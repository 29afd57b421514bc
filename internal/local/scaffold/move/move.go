// Package move puts an ApplicationSet that exists onto the plugin, by editing its YAML.
//
// Run first turns each source's options into parameters, and keeps that only if two made-up pull requests then render
// as before. It then adds each preview parameter that fits, and keeps that only if they still render.
package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// Input is a file, and the flags of these names.
type Input struct {
	File                        string
	Data                        []byte
	Domain, TLSSecret, Baseline string
	Against, AgainstNamespace   string
	Notifications               bool
	Version                     scaffold.Version
}

// mover is one call of Run.
type mover struct {
	Input
	ctx   context.Context
	files *workspace.Workspace
	// original and set are the file as it was given, and text has the edits that have been kept so far.
	original *document
	set      *appset.Set
	text     string
	// production are the namespaces that the flags give for it.
	production []string
	// owners counts the sources that got ownNamespace.
	owners int
	notes  []string
}

// Run moves the sources that can be moved. It returns the file, and the advice that goes with it.
func Run(ctx context.Context, w *workspace.Workspace, in Input) (text, advice string, err error) {
	m := &mover{Input: in, ctx: ctx, files: w, text: string(textfile.Clean(in.Data))}
	if err := m.read(); err != nil {
		return "", "", err
	}
	production, err := w.WithSet(m.set).Production(ctx, in.Against, in.AgainstNamespace)
	if err != nil {
		return "", "", err
	}
	if production != nil {
		m.production = check.Namespaces(production.Objects, production.Application.Destination)
	}
	if in.AgainstNamespace != "" {
		m.production = append(m.production, in.AgainstNamespace)
	}
	for _, step := range []func() error{m.moveSources, m.addBaseline, m.addNotifications} {
		if err := step(); err != nil {
			return "", "", err
		}
	}
	moved, err := appset.Parse(m.File, []byte(m.text))
	if err != nil {
		return "", "", err
	}
	input := check.MadeUp(ctx, w.WithSet(moved))
	input.Production, input.IsForInit = production, true
	return m.text, (&scaffold.Previews{Notes: m.notes}).Advice(input.Previews[0], check.Run(input)), ctx.Err()
}

func (m *mover) read() (err error) {
	m.set, err = appset.Parse(m.File, m.Data)
	if err != nil {
		return err
	}
	if m.set.IsApplication() {
		return workspace.Usagef("%s has an Application, and --from takes an ApplicationSet; to write one for its directory, run init DIR", m.File)
	}
	m.original, err = readDocument(m.text)
	if err != nil {
		return fmt.Errorf("%s: %w", m.File, err)
	}
	if at(m.original.spec(), "sourceHydrator") != nil {
		return workspace.Usagef("%s has a sourceHydrator, which --from does not move; put its drySource under source, or write the plugin into it by hand", m.File)
	}
	return nil
}

func (m *mover) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// describe names a source at the start of a sentence.
func (m *mover) describe(index int) string {
	if len(m.original.sources()) == 1 {
		return "The source"
	}
	return fmt.Sprintf("Source %d", index+1)
}

// edited returns the file as it would be after one more change.
func (m *mover) edited(change func(*document) error) (string, error) {
	d, err := readDocument(m.text)
	if err != nil {
		return "", err
	}
	if err := change(d); err != nil {
		return "", err
	}
	return d.text()
}

func (m *mover) moveSources() error {
	for index, source := range m.original.sources() {
		if textAt(source, "ref") != "" && textAt(source, "path") == "" && textAt(source, "chart") == "" {
			// It only lends its files.
			continue
		}
		err := m.moveSource(index)
		if stays, is := errors.AsType[*stayError](err); is {
			m.note("%s stays as it is: %s.", m.describe(index), strings.TrimSuffix(stays.Error(), "."))
		} else if err != nil {
			return err
		}
	}
	m.noteOwnNamespace()
	return nil
}

func (m *mover) moveSource(index int) error {
	if err := m.original.obstacle(m.original.sources()[index]); err != nil {
		return err
	}
	before, err := m.renderSource(m.text, index)
	if err != nil {
		return err
	}
	sourceType, err := typeOf(before)
	if err := cmp.Or(err, refuseOverrides(before)); err != nil {
		return err
	}
	text, err := m.edited(func(d *document) error {
		block, err := translate(d, d.sources()[index], sourceType)
		block.install(sourceType)
		return err
	})
	if err != nil {
		return err
	}
	outcome := "It does not render here, so it was not compared and gets no preview parameter; mend that, and run this again on the old file."
	if before.failure() == nil {
		if err := m.compare(index, before, text); err != nil {
			return err
		}
		outcome = "With its options as parameters, it renders the same resources."
	}
	m.text = text
	m.note("%s (%s) is now the plugin's. %s", m.describe(index), sourceType, outcome)
	if sourceType == application.SourceHelm {
		m.note("%s", scaffold.NeedsHelm)
	}
	if before.failure() != nil {
		return nil
	}
	return m.addPreviewParameters(index, before)
}
