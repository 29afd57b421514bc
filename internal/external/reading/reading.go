// Package reading names what a build has read outside its repository, so that a later request can ask the same again.
package reading

// Kind is a kind of thing outside the repository.
type Kind byte

// The kinds, with what a Question's Name and Detail are for each.
const (
	// Variable is a variable of the request that a chart gets without a placeholder.
	Variable Kind = iota
	// File is a URL. FileOrBase is one that kustomize takes for a git base if it gives a web page.
	File
	FileOrBase
	// Archive is a URL whose bytes are taken as they are stored, whatever encoding the server names.
	Archive
	// Registry is a URL of an OCI registry, and the media types to accept.
	Registry
	// Ref is a git URL and a branch or tag. Commit is a git URL and a commit's hash.
	Ref
	Commit
)

// IsRemote reports whether the answer comes over the network.
func (k Kind) IsRemote() bool { return k != Variable }

// Question is what a build asked. A URL in it may hold a password.
type Question struct {
	Kind         Kind
	Name, Detail string
}

// Reading is a question with a short text that differs whenever the answer does. That is "" if it cannot be asked again.
type Reading struct {
	Question
	Answer string
}
