// Package suggest finds the name that a typo was meant to be.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 256

// Nearest returns the candidate closest to name, and whether it is close enough to be a typo.
func Nearest(name string, candidates []string) (nearest string, likely bool) {
	if len(name) > longestName {
		return "", false
	}
	least := 0
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest, nearest != "" && least <= max(2, len(name)/4)
}
