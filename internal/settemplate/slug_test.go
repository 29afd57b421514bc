package settemplate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gosimple/slug"
)

// argoCDSlug sets the library's variables as Argo CD does. The product reads them too, so no test here is parallel.
func argoCDSlug(text string, length int, atWord bool) string {
	oldSub, oldLength, oldAtWord := slug.CustomSub, slug.MaxLength, slug.EnableSmartTruncate
	defer func() { slug.CustomSub, slug.MaxLength, slug.EnableSmartTruncate = oldSub, oldLength, oldAtWord }()
	slug.CustomSub = map[string]string{"_": "-"}
	slug.MaxLength = length
	slug.EnableSmartTruncate = atWord
	return slug.Make(text)
}

func randomBranch(random *rand.Rand) string {
	pieces := []string{"a", "Fix", "JIRA-123", "averyveryverylongword", "-", "--", "_", "/", ".", " ", "&", "@", "'", "é", "ß", "日本", "🎉"}
	var branch strings.Builder
	for range random.IntN(30) {
		branch.WriteString(pieces[random.IntN(len(pieces))])
	}
	return branch.String()
}

func TestBranchSlugsAreArgoCDs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		branch := randomBranch(random)
		if got, want := Slug(branch, 50, true), argoCDSlug(branch, 50, true); got != want {
			t.Fatalf("%q gave %q, want %q", branch, got, want)
		}
	}
}

func TestSlugifyIsArgoCDs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		branch, length := randomBranch(random), random.IntN(70)
		for _, atWord := range []bool{true, false} {
			want := argoCDSlug(Normalize(branch), length, atWord)
			if got, err := slugify(length, atWord, branch); err != nil || got != want {
				t.Fatalf("slugify %d %v %q gave %q, %v; want %q", length, atWord, branch, got, err, want)
			}
		}
	}
}

func TestSlugifyArguments(t *testing.T) {
	for want, args := range map[string][]any{
		"feat-a-b-caf":          {"Feat/a_b.Café"},
		strings.Repeat("a", 50): {strings.Repeat("a", 51)},
		"feat":                  {7, "feat/login"},
		"feat-lo":               {7, false, "feat/login"},
	} {
		if got, err := slugify(args...); err != nil || got != want {
			t.Errorf("%v gave %q, %v", args, got, err)
		}
	}
	for _, args := range [][]any{{}, {7}, {"7", "a"}, {7, "true", "a"}} {
		if got, err := slugify(args...); err == nil {
			t.Errorf("%v gave %q", args, got)
		}
	}
}
