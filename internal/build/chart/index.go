package chart

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
)

// Memory keeps what a build has worked out, for later builds. A key has to hold all that the content depends on.
type Memory interface {
	// Recall has other builds wait after it has found nothing, until the next call of either method.
	Recall(store.Key) (content []byte, found bool)
	Keep(key store.Key, content []byte)
}

// indexEntry is one version of a chart in a repository's index.
type indexEntry struct {
	Version, Digest string
	URLs            []string
}

// entriesOf returns the versions of a chart that have a URL. A large index takes seconds to parse, so they are kept.
func (p Puller) entriesOf(index []byte, name string) ([]indexEntry, error) {
	digest := sha256.Sum256(index)
	key := store.KeyOf("index", string(digest[:]), name)
	var entries []indexEntry
	if kept, found := p.Memory.Recall(key); found {
		err := json.Unmarshal(kept, &entries)
		return entries, err
	}
	var parsed struct{ Entries map[string][]indexEntry }
	if yaml.Unmarshal(index, &parsed) != nil {
		return nil, errors.New("its repository's index.yaml is not a chart index; check the repo URL")
	}
	entries = slices.DeleteFunc(parsed.Entries[name], func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	text, _ := json.Marshal(entries) // Texts always encode.
	p.Memory.Keep(key, text)
	return entries, nil
}
