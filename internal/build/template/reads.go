package template

import (
	gotemplate "text/template"
	"text/template/parse"
)

// reads are the fields that a template can read. An empty key is the whole group, and an empty group is everything.
type reads map[field]bool

// readsOf goes by the text alone. The data can be reached only through the dot and $, so it follows those.
func readsOf(parsed *gotemplate.Template) reads {
	found := reads{}
	// A defined template has only what its caller passes, and that counts as read.
	found.list(parsed.Root, true)
	return found
}

func (r reads) of(variables map[string]string) map[string]string {
	values := map[string]string{}
	for at, name := range fields(variables) {
		if r[at] || r[field{group: at.group}] || r[field{}] {
			values[name] = variables[name]
		}
	}
	return values
}

// list visits nodes. Inside range and with, the dot is something that has been read, and not the data.
func (r reads) list(list *parse.ListNode, dotIsData bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		r.node(node, dotIsData)
	}
}

func (r reads) node(node parse.Node, dotIsData bool) {
	switch node := node.(type) {
	case *parse.ActionNode:
		r.pipe(node.Pipe, dotIsData)
	case *parse.TemplateNode:
		r.pipe(node.Pipe, dotIsData)
	case *parse.PipeNode:
		r.pipe(node, dotIsData)
	case *parse.ChainNode:
		r.node(node.Node, dotIsData)
	case *parse.IfNode:
		r.branch(node.BranchNode, dotIsData, dotIsData)
	case *parse.RangeNode:
		r.branch(node.BranchNode, dotIsData, false)
	case *parse.WithNode:
		r.branch(node.BranchNode, dotIsData, false)
	default:
		if path, isData := pathInData(node, dotIsData); isData {
			r.add(path)
		}
	}
}

func (r reads) branch(branch parse.BranchNode, dotIsData, dotInsideIsData bool) {
	r.pipe(branch.Pipe, dotIsData)
	r.list(branch.List, dotInsideIsData)
	r.list(branch.ElseList, dotIsData)
}

func (r reads) pipe(pipe *parse.PipeNode, dotIsData bool) {
	if pipe == nil {
		return
	}
	for _, command := range pipe.Cmds {
		if path, picks := pickedByName(command, dotIsData); picks {
			r.add(path)
			continue
		}
		for _, argument := range command.Args {
			r.node(argument, dotIsData)
		}
	}
}

func (r reads) add(path []string) {
	padded := append(path[:len(path):len(path)], "", "")
	r[field{padded[0], padded[1]}] = true
}

func pathInData(node parse.Node, dotIsData bool) (path []string, isData bool) {
	switch node := node.(type) {
	case *parse.DotNode:
		return nil, dotIsData
	case *parse.FieldNode:
		return node.Ident, dotIsData
	case *parse.VariableNode:
		return node.Ident[1:], node.Ident[0] == "$"
	}
	return nil, false
}

// pickedByName recognises hasKey .Env "NAME" and its like, which read one field of the group that they are given.
func pickedByName(command *parse.CommandNode, dotIsData bool) (path []string, picks bool) {
	if len(command.Args) != 3 {
		return nil, false
	}
	function := command.Args[0].String()
	group, isData := pathInData(command.Args[1], dotIsData)
	key, isText := command.Args[2].(*parse.StringNode)
	if !isData || !isText || len(group) != 1 || function != "hasKey" && function != "index" && function != "get" {
		return nil, false
	}
	return []string{group[0], key.Text}, true
}
