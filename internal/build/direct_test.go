package build

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// randomNode has any style and tag, since a patch or a replacement may leave one that does not fit the value.
func randomNode(random *rand.Rand, depth int) *yaml.Node {
	pieces := strings.Split("a|a|a|b|key| |\n|\n|\t|#|: |- |'|\"|\\|1|0|-|.|e|true|null|~|<<|é|\u0085|\r|\xff|{|[|,|*|&|!|%|?|yes|2020-01-01|---|=", "|")
	rarely := func() bool { return random.IntN(12) == 0 }
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString}
	if depth > 0 && random.IntN(3) > 0 {
		node = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.Style(random.IntN(4)/3) * yaml.FlowStyle}
		isMapping := depth == 3 || random.IntN(2) == 0
		for range random.IntN(3) {
			if isMapping {
				node.Content = append(node.Content, randomNode(random, 0))
			}
			node.Content = append(node.Content, randomNode(random, depth-1))
		}
		if isMapping {
			node.Kind = yaml.MappingNode
		}
	} else {
		for range random.IntN(1 + random.IntN(7)) {
			node.Value += pieces[random.IntN(len(pieces))]
		}
		node.Style = []yaml.Style{0, 0, 0, 0, yaml.LiteralStyle, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.FoldedStyle}[random.IntN(8)]
		if random.IntN(3) == 0 {
			node.Tag = []string{"", "", "", yaml.NodeTagInt, yaml.NodeTagBool, yaml.NodeTagNull, yaml.NodeTagFloat}[random.IntN(7)]
		}
	}
	if rarely() {
		*[]*string{&node.HeadComment, &node.LineComment, &node.FootComment}[random.IntN(3)] = "# a: b"
	}
	return node
}

func TestAResourceThatIsReadDirectlyIsWhatKustomizeWrites(t *testing.T) {
	const tries = 100_000
	random, read := rand.New(rand.NewPCG(3, 4)), 0 //nolint:gosec // It is seeded on purpose.
	for range tries {
		root := randomNode(random, 3)
		direct, isSure := directReader{strings.Clone}.resource(root)
		if !isSure {
			continue
		}
		read++
		text, err := yaml.NewRNode(root).MarshalJSON()
		if written, _ := manifest.Decode(string(text)); err != nil || !reflect.DeepEqual(written, direct) {
			t.Fatalf("%q gives %#v, and kustomize %s, %v", yaml.NewRNode(root).MustString(), direct, text, err)
		}
	}
	if read < tries/50 {
		t.Errorf("only %d were read directly", read)
	}
}
