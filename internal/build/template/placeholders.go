package template

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	gotemplate "text/template"
	"text/template/parse"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// ownPlaceholders tells the placeholders that a template spells out from text in a value that only looks like one.
type ownPlaceholders struct {
	scope  placeholder.Scope
	source string
	// standIn replaces each $ of the template's own text while it runs.
	standIn []byte
}

func newDollars(scope placeholder.Scope, source string) ownPlaceholders {
	return ownPlaceholders{scope, source, []byte(rand.Text())}
}

func (d ownPlaceholders) hide(parsed *gotemplate.Template) error {
	var errs []error
	for _, defined := range parsed.Templates() {
		errs = append(errs, d.hideIn(defined.Root))
	}
	return errors.Join(errs...)
}

func (d ownPlaceholders) hideIn(list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			node.Text = bytes.ReplaceAll(node.Text, []byte("$"), d.standIn)
		case *parse.ActionNode:
			branch.Pipe = node.Pipe
		case *parse.TemplateNode:
			branch.Pipe = node.Pipe
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		if branch.Pipe != nil && len(d.scope.Mentions(branch.Pipe.String())) > 0 {
			return fmt.Errorf("line %d: a placeholder inside {{ }} would be taken as text; write .Env.NAME there, or move it outside",
				1+strings.Count(d.source[:node.Position()], "\n"))
		}
		if err := errors.Join(d.hideIn(branch.List), d.hideIn(branch.ElseList)); err != nil {
			return err
		}
	}
	return nil
}

func (d ownPlaceholders) restore(output []byte) ([]byte, error) {
	if echoed := d.scope.Mentions(string(output)); len(echoed) > 0 {
		return nil, fmt.Errorf("an action printed a value that holds a placeholder for %s; a value is never expanded again, "+
			"so print a placeholder in place of that value", echoed[0])
	}
	return bytes.ReplaceAll(output, d.standIn, []byte("$")), nil
}
