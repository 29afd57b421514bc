package worker

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"io"
	"reflect"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Decoding holds a message, the buffer that grew to it, and what it says.
const gobCopies = 3

// packed is an Outcome on its way. The manifests follow it as plain bytes, which the server reads without a copy.
type packed struct {
	Outcome Outcome
	Lengths []int
	// CutObjects are JSON, since gob cannot carry a null. One may have thousands of cuts, so each cut has an index in ObjectOfCut.
	CutObjects  []string
	ObjectOfCut []int
	Failure     *failure
}

func pack(outcome Outcome, cause error) (packed, error) {
	p := packed{Outcome: outcome, Failure: newFailure(cause)}
	p.Outcome.Preview.Manifests = nil
	p.Outcome.Preview.Cuts = nil
	for _, text := range outcome.Preview.Manifests {
		p.Lengths = append(p.Lengths, len(text))
	}
	indexes := map[uintptr]int{}
	for _, cut := range outcome.Preview.Cuts {
		identity := reflect.ValueOf(cut.Object).Pointer()
		if _, isPacked := indexes[identity]; !isPacked {
			text, err := manifest.Encode(cut.Object)
			if err != nil {
				return p, err
			}
			indexes[identity] = len(p.CutObjects)
			p.CutObjects = append(p.CutObjects, text)
		}
		cut.Object = nil
		p.ObjectOfCut = append(p.ObjectOfCut, indexes[identity])
		p.Outcome.Preview.Cuts = append(p.Outcome.Preview.Cuts, cut)
	}
	return p, nil
}

// sendOutcome ends a task.
func (c channel) sendOutcome(outcome Outcome, cause error, tainted bool) error {
	p, err := pack(outcome, cause)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(p); err != nil {
		return err
	}
	memory := limit.Size(gobCopies*encoded.Len()) + limit.ReplyMemory(outcome.Preview.Manifests)
	if outcome.Build != nil {
		memory += limit.Size(outcome.Build.Size())
	}
	if err := c.Encode(call{Follows: int64(encoded.Len()), Memory: memory, Tainted: tainted}); err != nil {
		return err
	}
	out := bufio.NewWriterSize(c.out, partSize)
	// Flush reports any error.
	_, _ = out.Write(encoded.Bytes())
	for _, text := range outcome.Preview.Manifests {
		_, _ = out.WriteString(text)
	}
	return out.Flush()
}

// receiveOutcome reads what the call done has announced.
func (c channel) receiveOutcome(done call) (Outcome, *failure, error) {
	var p packed
	if err := gob.NewDecoder(io.LimitReader(c.in, done.Follows)).Decode(&p); err != nil {
		return Outcome{}, nil, err
	}
	var err error
	p.Outcome.Preview.Manifests, err = readTexts(c.in, p.Lengths)
	if err == nil {
		err = p.unpackCuts()
	}
	return p.Outcome, p.Failure, err
}

func readTexts(in io.Reader, lengths []int) ([]string, error) {
	total := 0
	for _, length := range lengths {
		total += length
	}
	var all strings.Builder
	all.Grow(total)
	if _, err := io.CopyN(&all, in, int64(total)); err != nil {
		return nil, err
	}
	rest := all.String()
	var texts []string
	for _, length := range lengths {
		texts = append(texts, rest[:length])
		rest = rest[length:]
	}
	return texts, nil
}

func (p packed) unpackCuts() error {
	objects, err := manifest.DecodeAll(p.CutObjects)
	if err != nil {
		return err
	}
	for i, index := range p.ObjectOfCut {
		p.Outcome.Preview.Cuts[i].Object = objects[index]
	}
	return nil
}
