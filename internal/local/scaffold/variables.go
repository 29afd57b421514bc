package scaffold

import "regexp"

// NumberVariable carries the pull request's number.
const NumberVariable = "PR_NUMBER"

// Guess returns the generator's parameter that a variable's name asks for, as a template, or "".
func (p *Previews) Guess(name string) string {
	guesses := [][2]string{
		{"number", `PR|MR|(\w+_)?NUMBER|(PR|MR)_(ID|NUM)`},
		{"target_branch_slug", `(\w+_)?(TARGET|BASE)_BRANCH_SLUG`},
		{"branch_slug", `\w*BRANCH_SLUG`},
		{"target_branch", `(\w+_)?(TARGET|BASE)_BRANCH(_NAME)?`},
		{"branch", `\w*BRANCH(_NAME)?`},
		{"head_short_sha", `\w*SHORT_SHA|\w*SHA_SHORT`},
		{"head_sha", `\w*(SHA|COMMIT|REVISION)|(IMAGE_)?TAG`},
	}
	if p.Version.AtLeast(2, 13) {
		guesses = append(guesses, [2]string{"title", `\w*TITLE`}, [2]string{"author", `\w*AUTHOR`})
	}
	for _, guess := range guesses {
		if regexp.MustCompile(`(?i)^(?:` + guess[1] + `)$`).MatchString(name) {
			return "{{." + guess[0] + "}}"
		}
	}
	return ""
}
