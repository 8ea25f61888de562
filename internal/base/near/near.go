// Package near finds the names that a misspelt one may have meant.
package near

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggestion returns "; did you mean a or b?" for the names closest to name,
// or "" if none is close.
func Suggestion(name string, names []string) string {
	const most = 3
	limit := min(3, 1+len(name)/4)
	distance := map[string]int{}
	var found []string
	for _, other := range names {
		if _, seen := distance[other]; seen || other == name || max(len(other)-len(name), len(name)-len(other)) > limit {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), other); d <= limit {
			distance[other], found = d, append(found, other)
		}
	}
	if len(found) == 0 {
		return ""
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(distance[a]-distance[b], cmp.Compare(a, b)) })
	best := distance[found[0]]
	found = slices.DeleteFunc(found, func(other string) bool { return distance[other] > best })
	return "; did you mean " + strings.Join(found[:min(most, len(found))], " or ") + "?"
}
