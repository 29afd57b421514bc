package remote

// One request of git's protocol version 2, as in gitprotocol-v2(5). Every hit with a remote base asks this. git ls-remote
// takes three processes, two requests and a worker's turn, so such hits would wait for builds and for each other.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

const (
	// A packet starts with its length, in this many hex digits.
	lengthDigits = 4
	// These stand in place of a length.
	endOfMessage, endOfSection = "0000", "0001"
	// Git's own limit on a packet leaves room for a ref of this length.
	longestRef = 60_000
)

var errRedirected = errors.New("it has moved")

// resolveOverHTTP returns ErrNeedsGit for any answer that it is not sure of, such as that of an older protocol.
func (c *Client) resolveOverHTTP(ctx context.Context, address, ref, header string) (string, error) {
	refs := newCandidates(ref)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(address, "/")+"/git-upload-pack", listRefs(refs.names))
	if err != nil || len(ref) > longestRef {
		return "", ErrNeedsGit
	}
	request.Header.Set("Git-Protocol", "version=2")
	request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	// Some servers speak to nothing else.
	request.Header.Set("User-Agent", "git/2 (kustomize-preview)")
	if name, value, has := strings.Cut(header, ":"); has {
		request.Header.Set(name, strings.TrimSpace(value))
	}
	response, err := c.send(request)
	if err != nil {
		return "", errors.Join(ErrNeedsGit, err)
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return "", errors.New("the server refuses the credentials")
	case response.StatusCode/100 == 3:
		return "", errRedirected
	case response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != "application/x-git-upload-pack-result":
		return "", ErrNeedsGit
	}
	if err := refs.read(bufio.NewReader(io.LimitReader(response.Body, int64(c.Limits.FileSize)))); err != nil {
		return "", errors.Join(ErrNeedsGit, err)
	}
	return refs.best(), nil
}

func listRefs(prefixes []string) io.Reader {
	packet := func(line string) string { return fmt.Sprintf("%04x%s\n", lengthDigits+len(line)+1, line) }
	message := packet("command=ls-refs") + endOfSection + packet("peel")
	for _, prefix := range prefixes {
		message += packet("ref-prefix " + prefix)
	}
	return strings.NewReader(message + endOfMessage)
}

// read takes lines such as "ID refs/tags/v1 peeled:COMMIT", up to the end of the message.
func (c candidates) read(in io.Reader) error {
	for {
		line, err := readPacket(in)
		if err != nil || line == "" {
			return err
		}
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if len(fields) < 2 || !commitForm.MatchString(fields[0]) {
			return errors.New("the answer is no list of refs")
		}
		c.note(fields[1], fields[0])
		for _, attribute := range fields[2:] {
			if commit, isTag := strings.CutPrefix(attribute, "peeled:"); isTag {
				c.note(fields[1], commit)
			}
		}
	}
}

// readPacket returns "" at the end of the message.
func readPacket(in io.Reader) (string, error) {
	head := make([]byte, lengthDigits)
	if _, err := io.ReadFull(in, head); err != nil || string(head) == endOfMessage {
		return "", err
	}
	length, err := strconv.ParseUint(string(head), 16, 16)
	if err != nil || length <= lengthDigits {
		return "", errors.New("the answer is not in git's packets")
	}
	line := make([]byte, length-lengthDigits)
	_, err = io.ReadFull(in, line)
	return string(line), err
}
