package diff

import (
	"cmp"
	"regexp"
	"slices"
)

// serialNumbers finds the parts of a name that only count code objects, and so
// shift when one is added.
var serialNumbers = regexp.MustCompile(`(^top-level|/lambda|/form)-[0-9]+|~[0-9]+`)

// family returns what a routine's name has in common with that of any partner.
func family(r *routine) string {
	if r.Symbol.IsTrue() && r.Symbol.Name() == r.Name {
		return r.Name
	}
	return serialNumbers.ReplaceAllString(r.Name, "$1")
}

// pairUp gives the routines of two builds their partners.
func pairUp(before, after *build) {
	families := map[string]*[2][]*routine{}
	for side, b := range []*build{before, after} {
		for _, r := range b.routines {
			name := family(r)
			if families[name] == nil {
				families[name] = new([2][]*routine)
			}
			families[name][side] = append(families[name][side], r)
			b.digest(r)
		}
	}
	for _, members := range families {
		pairAlike(members[0], members[1])
		pairSimilar(before, after, single(members[0]), single(members[1]))
	}
	// A lambda moves to another family when the code around it is regrouped.
	pairAlike(nameless(before), nameless(after))
}

func join(a, b *routine) { a.partner, b.partner = b, a }

func single(routines []*routine) []*routine {
	return slices.DeleteFunc(slices.Clone(routines), func(r *routine) bool { return r.partner != nil })
}

func nameless(b *build) []*routine {
	return slices.DeleteFunc(single(b.routines), func(r *routine) bool { return r.Symbol.IsTrue() })
}

// pairAlike pairs the routines that have not changed.
func pairAlike(olds, news []*routine) {
	waiting := map[string][]*routine{}
	for _, r := range olds {
		waiting[r.digest] = append(waiting[r.digest], r)
	}
	for _, r := range news {
		if queue := waiting[r.digest]; len(queue) > 0 {
			join(queue[0], r)
			waiting[r.digest] = queue[1:]
		}
	}
}

const (
	// reach is how far from its own place in its family a partner is looked for.
	reach = 50
	// leastShared is the share of their lines that two routines must have in common.
	leastShared = 0.3
)

// pairSimilar pairs the routines that share the most lines, the best pairs first.
func pairSimilar(before, after *build, olds, news []*routine) {
	if len(olds) == 1 && len(news) == 1 {
		join(olds[0], news[0])
		return
	}
	type candidate struct {
		a, b     *routine
		shared   float64
		distance int
	}
	var candidates []candidate
	for i, a := range olds {
		place := i * len(news) / len(olds)
		for j := max(0, place-reach); j < min(len(news), place+reach); j++ {
			if shared := likeness(before.features(a), after.features(news[j])); shared >= leastShared {
				candidates = append(candidates, candidate{a, news[j], shared, max(place-j, j-place)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(y.shared, x.shared), x.distance-y.distance)
	})
	for _, c := range candidates {
		if c.a.partner == nil && c.b.partner == nil {
			join(c.a, c.b)
		}
	}
}

// likeness returns the share of two sorted lists that is common to both.
func likeness(a, b []string) float64 {
	common, total := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0], b[0]) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+2
		}
	}
	return float64(common) / float64(max(total, 1))
}
