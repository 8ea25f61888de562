package regex

import "unicode/utf8"

// maxVariants bounds a walk round the case variants of a character, which a
// handmade case table need not close.
const maxVariants = 16

// Fold is a case table, prepared for matching.
type Fold struct {
	ascii     [utf8.RuneSelf]rune
	canonical func(rune) rune
	next      func(rune) rune
}

// NewFold makes a Fold. The function canonical maps the variants of a letter to
// one of them, and next permutes them in a cycle.
func NewFold(canonical, next func(rune) rune) *Fold {
	f := &Fold{canonical: canonical, next: next}
	for c := range f.ascii {
		f.ascii[c] = canonical(rune(c))
	}
	return f
}

func (f *Fold) apply(c rune) rune {
	if c < utf8.RuneSelf {
		return f.ascii[c]
	}
	return f.canonical(c)
}

// variants yields c, and unless f is nil the other cases of c.
func (f *Fold) variants(c rune, yield func(rune)) {
	yield(c)
	if f == nil {
		return
	}
	for v, n := f.next(c), 0; v != c && n < maxVariants; v, n = f.next(v), n+1 {
		yield(v)
	}
}
