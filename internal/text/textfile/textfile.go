// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// IsUTF16 reports whether data starts with a UTF-16 byte order mark, as files from Windows PowerShell do.
func IsUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
}

// Clean returns data as UTF-8, with no byte order mark and with LF line ends.
func Clean(data []byte) []byte {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // These decoders replace what they cannot read.
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// Read returns the cleaned content of a file.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return Clean(data), err
}
