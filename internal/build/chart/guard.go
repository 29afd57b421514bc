package chart

// Reading a chart does not show whether it draws a random value: libraries hold such calls that are never reached, and
// tpl runs text that is put together at run time. So helm gets a guarded copy, which fails where the chart would call
// an impure function. If that run succeeds, it has done just what the chart does, and would always print the same.

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

const (
	// trap stands in an impure function's place. It fails with arguments too, since it is no function.
	trap = `(fail "impure")`

	// namesFunction finds a word in an action that is no field, variable or number, and not in a string. An action that
	// holds a } or a / outside of a string has ended, is a comment or does not parse.
	namesFunction = `\{\{(?:(?:[^"'\x60}/]|` + quoted + `)*(?:[^\w.$"'\x60}/]|` + quoted + `))?[A-Za-z_]`
	quoted        = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\x60[^\x60]*\x60`

	// checker defines a template that prints its text, unless that names a function which is not pure.
	checker = `{{define %q}}{{if contains "{{" .}}{{if mustRegexMatch %q (mustRegexReplaceAllLiteral %q . "0")}}{{` + trap + `}}{{end}}{{end}}{{.}}{{end}}`
)

// guard rewrites the templates of one chart.
type guard struct {
	loader       *Loader
	pure, impure map[string]bool
	// name is the checker's. It is random, so that no chart can define one of its own.
	name string
}

// Guards has the files in which a chart's guarded copy differs from it, by name.
type Guards map[string][]byte

// Guards works out the guarded copy. After an error there is no proof.
func (c Chart) Guards(limits limit.Limits) (Guards, error) {
	g := guard{loader: &Loader{Limits: limits}, pure: setOf(pureFunctions), impure: setOf(impureFunctions), name: rand.Text()}
	guards := Guards{}
	for _, f := range c.files {
		guarded, err := g.file(f, 0)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		if !bytes.Equal(guarded, f.data) {
			guards[f.name] = guarded
		}
	}
	return guards, nil
}

// With returns the guarded copy.
func (c Chart) With(guards Guards) Chart {
	c.files = slices.Clone(c.files)
	for i, f := range c.files {
		if guarded, differs := guards[f.name]; differs {
			c.files[i].data = guarded
		}
	}
	return c
}

// file goes by helm's rules for names. It must leave alone whatever a template can read as a file.
func (g guard) file(f file, depth int) ([]byte, error) {
	if strings.HasPrefix(f.name, "templates/") {
		text, err := g.template(string(f.data))
		return []byte(text), err
	}
	below, inCharts := strings.CutPrefix(f.name, "charts/")
	subchart, inner, isUnpacked := strings.Cut(below, "/")
	switch {
	case !inCharts || path.Ext(f.name) == ".prov":
		return f.data, nil
	case depth > deepest:
		return nil, errors.New("its subcharts are nested too deep")
	case isUnpacked && path.Ext(subchart) == ".tgz":
		return nil, errors.New("helm takes that directory for an archive")
	case isUnpacked:
		return g.file(file{inner, f.data}, depth+1)
	case path.Ext(subchart) == ".tgz":
		return g.loader.repack(f.data, func(packed file) ([]byte, error) { return g.file(packed, depth+1) })
	}
	return f.data, nil
}

// edit replaces a part of a template's text.
type edit struct {
	start, end int
	text       string
}

func (g guard) template(text string) (string, error) {
	edits, err := g.edits(text)
	if err != nil || len(edits) == 0 {
		return text, err
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for _, next := range edits {
		if next.start < done {
			return "", errors.New("two calls overlap")
		}
		out.WriteString(text[done:next.start] + next.text)
		done = next.end
	}
	out.WriteString(text[done:])
	pure := `\b(?:` + strings.Join(slices.Sorted(maps.Keys(g.pure)), "|") + `)\b`
	fmt.Fprintf(&out, checker, g.name, namesFunction, pure)
	// The proof rests on the parser's view of the result, and not on the edits.
	if left, err := g.edits(out.String()); err != nil || len(left) > 0 {
		return "", errors.Join(errors.New("it could not be guarded"), err)
	}
	return out.String(), nil
}

// edits returns what a template needs in order to be guarded.
func (g guard) edits(text string) ([]edit, error) {
	trees := map[string]*parse.Tree{}
	// A tree that has the name of another would replace it.
	tree := parse.New(g.name + "-file")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, err
	}
	s := survey{guard: g, text: text}
	for _, tree := range trees {
		s.visit(tree.Root)
	}
	return s.edits, s.err
}

// survey walks the parse trees of one text.
type survey struct {
	guard
	text  string
	edits []edit
	err   error
}

func (s *survey) visit(node parse.Node) {
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			s.visitAll(n.Nodes...)
		}
	case *parse.IfNode:
		s.visitAll(n.Pipe, n.List, n.ElseList)
	case *parse.RangeNode:
		s.visitAll(n.Pipe, n.List, n.ElseList)
	case *parse.WithNode:
		s.visitAll(n.Pipe, n.List, n.ElseList)
	case *parse.ActionNode:
		s.visit(n.Pipe)
	case *parse.TemplateNode:
		s.visit(n.Pipe)
	case *parse.ChainNode:
		s.visit(n.Node)
	case *parse.PipeNode:
		if n != nil {
			s.pipeline(n.Cmds)
		}
	case *parse.IdentifierNode:
		s.function(n)
	case *parse.TextNode, *parse.StringNode, *parse.NumberNode, *parse.BoolNode, *parse.NilNode, *parse.DotNode,
		*parse.FieldNode, *parse.VariableNode, *parse.BreakNode, *parse.ContinueNode:
	default:
		s.err = fmt.Errorf("it has a %T", node)
	}
}

func (s *survey) visitAll(nodes ...parse.Node) {
	for _, node := range nodes {
		s.visit(node)
	}
}

func (s *survey) function(n *parse.IdentifierNode) {
	switch {
	case s.pure[n.Ident]:
	case s.impure[n.Ident] || n.Ident == "tpl":
		s.edits = append(s.edits, edit{int(n.Pos), int(n.Pos) + len(n.Ident), trap})
	default:
		s.err = fmt.Errorf("the function %s is unknown", n.Ident)
	}
}

func (s *survey) pipeline(commands []*parse.CommandNode) {
	for i, command := range commands {
		switch {
		case calls(command, "keys") && startsWithSort(commands[i+1:]):
			s.visitAll(command.Args[1:]...)
		case calls(command, "tpl") && len(command.Args) > 1:
			s.checkText(command)
			s.visitAll(command.Args[1:]...)
		default:
			s.visitAll(command.Args...)
		}
	}
}

func calls(command *parse.CommandNode, function string) bool {
	name, isFunction := command.Args[0].(*parse.IdentifierNode)
	return isFunction && name.Ident == function
}

// startsWithSort is true for "sortAlpha" and "uniq | sortAlpha", which hide the order of what they get.
func startsWithSort(commands []*parse.CommandNode) bool {
	if len(commands) > 1 && calls(commands[0], "uniq") {
		commands = commands[1:]
	}
	return len(commands) > 0 && calls(commands[0], "sortAlpha")
}

// checkText has the first argument of tpl go through the checker.
func (s *survey) checkText(command *parse.CommandNode) {
	if s.isChecked(command.Args[1]) {
		return
	}
	afterName := int(command.Args[0].Position()) + len("tpl")
	start := len(s.text) - len(strings.TrimLeft(s.text[afterName:], spaces))
	end := start + operandLength(s.text[start:])
	s.edits = append(s.edits, edit{start, start, fmt.Sprintf("(include %q ", s.name)}, edit{end, end, ")"})
}

func (s *survey) isChecked(argument parse.Node) bool {
	pipe, isPipe := argument.(*parse.PipeNode)
	if !isPipe || len(pipe.Cmds) != 1 || !calls(pipe.Cmds[0], "include") || len(pipe.Cmds[0].Args) != 3 {
		return false
	}
	name, isText := pipe.Cmds[0].Args[1].(*parse.StringNode)
	return isText && name.Text == s.name
}

// spaces are those of Go's templates.
const spaces = " \t\r\n"

// operandLength measures the operand at the start of text. The parser gives no ends.
func operandLength(text string) int {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"' || c == '`' || c == '\'':
			literal, _ := strconv.QuotedPrefix(text[at:]) // The parser has taken it.
			at += max(len(literal)-1, 0)
		case depth == 0 && strings.IndexByte(spaces+"|)}", c) >= 0:
			return at
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return len(text)
}
