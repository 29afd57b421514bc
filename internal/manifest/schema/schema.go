// Package schema knows the type of each field of a resource.
package schema

import (
	"strings"
)

// Type is what a field holds. Each is the letter that stands for it in the table.
type Type byte

// The field types.
const (
	Unknown     Type = '?'
	String      Type = 's'
	Base64      Type = 'y'
	Integer     Type = 'i'
	Number      Type = 'n'
	Boolean     Type = 'b'
	IntOrString Type = 'x'
	Collection  Type = 'c'
)

// Node describes a field. A nil Node is a field that has no schema.
type Node struct {
	Type   Type
	Fields map[string]*Node
	// Elem describes the items of a list or the values of a map.
	Elem *Node
}

// At returns the type of the field at path, whose list indexes may be any text.
func (n *Node) At(path []string) Type {
	for _, key := range path {
		if n == nil {
			break
		}
		if field, found := n.Fields[key]; found {
			n = field
		} else {
			n = n.Elem
		}
	}
	if n == nil {
		return Unknown
	}
	return n.Type
}

// Group returns the API group of an apiVersion.
func Group(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}
