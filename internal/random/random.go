// Package random derives each preview's passwords from the operator's key, so that they hold with nothing stored.
//
// Live previews depend on every byte of the derivation. It must never change.
package random

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// Flag names the file with the key.
const Flag = "secret-key-file"

// MakeKey is the command that makes the key where deploy/ mounts it from.
const MakeKey = `kubectl --namespace argocd create secret generic kustomize-preview-key --from-literal=key="$(openssl rand -hex 32)"`

const shortestKey = 32

// Key is the operator's. It stays in the server.
type Key []byte

// DrawKey returns a key for one run.
func DrawKey() Key { return Key(rand.Text() + rand.Text()) }

// ReadKey ignores the line end that most ways to make a file add. File may be "".
func ReadKey(file string) (Key, error) {
	const remedy = "; make one for the sidecar with\n  " + MakeKey + "\nor, for a local command, with\n  openssl rand -hex 32 >~/preview.key\nand give --" + Flag + " ~/preview.key"
	data, err := os.ReadFile(file)
	key := bytes.TrimSpace(textfile.Clean(data))
	switch {
	case file == "":
		return nil, errors.New("no --" + Flag + " is given" + remedy)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("--%s %s does not exist%s", Flag, file, remedy)
	case err != nil:
		return nil, fmt.Errorf("--%s: %w", Flag, err)
	// Raw bytes may happen to look like white space.
	case len(data) < shortestKey || len(key) < shortestKey && utf8.Valid(data):
		return nil, fmt.Errorf("--%s %s has fewer than %d bytes%s", Flag, file, shortestKey, remedy)
	}
	return key, nil
}

// Source gives one preview's values, and tells nothing of another's. The zero Source has no key.
type Source struct {
	Seed []byte
	// Problem says why there is no seed.
	Problem string
}

// For returns the source of the Application with that name and destination namespace.
func (k Key) For(application, namespace string) Source {
	return Source{Seed: sum(k, "kustomize-preview/v1", application, namespace)}
}

// Bytes returns the 32 bytes of the value with that name.
func (s Source) Bytes(name ...string) []byte { return sum(s.Seed, name...) }

// Value returns 32 hex digits, which are safe in a URL, in SQL and in a shell.
func (s Source) Value(name ...string) string { return hex.EncodeToString(s.Bytes(name...)[:16]) }

// Err returns the error for something that needs values, or nil if there is a key.
func (s Source) Err(what string) error {
	if len(s.Seed) > 0 {
		return nil
	}
	return fmt.Errorf("%s needs the operator's key, so that its random values stay the same for every push, but %s", what, s.Problem)
}

// sum puts each part's length before it, so that no two lists give one message.
func sum(key []byte, parts ...string) []byte {
	mac := hmac.New(sha256.New, key)
	for _, part := range parts {
		_, _ = fmt.Fprintf(mac, "%d:%s", len(part), part) // A hash takes everything.
	}
	return mac.Sum(nil)
}
