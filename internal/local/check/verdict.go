package check

import "slices"

// effect is what a finding means for a preview's start.
type effect int

const (
	harmless effect = iota
	// mayStop is for what only the application, or the cluster, can tell.
	mayStop
	stops
)

func (r Report) withEffect(wanted effect) (lines []string) {
	for _, finding := range r.Findings {
		if line := finding.Code + " " + finding.Subject; finding.effect == wanted && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Starts is true when nothing in the manifests stops a preview from starting.
func (r Report) Starts() bool { return !r.IsEmpty && len(r.withEffect(stops)) == 0 }

// Verdict is the report's last line.
func (r Report) Verdict() string {
	if blocking := r.withEffect(stops); len(blocking) > 0 {
		return "Verdict: a preview does not start, because of " + Listed(blocking) + "."
	}
	if r.IsEmpty {
		return "Verdict: none, since there was nothing to check."
	}
	verdict := "Verdict: nothing in the manifests stops a preview from starting."
	if doubts := r.withEffect(mayStop); len(doubts) > 0 {
		verdict += " If one does not, look first at " + Listed(doubts) + "."
	}
	if r.Errors() > 0 {
		verdict += " Mend the errors before you apply it."
	}
	return verdict
}
