package inspect

import (
	"math"

	"elcdbg/vm/lisp"
)

// A Pattern is a copy of a value, to hold later ones against. It sees them as equal does,
// and inside hash tables too. It keeps none of the run's objects, so it stays good
// through a replay, which makes them anew.
type Pattern struct {
	root  *shape
	size  int
	round int // of matching
	steps int // left in this round
}

type shape struct {
	sign  Sign
	text  string
	parts []*shape
	// The object that this shape was last held against, which ends a cycle.
	against lisp.Value
	round   int
}

// A Sign is what a glance at a value tells. Equal values have the same one, in any replay.
type Sign struct {
	Kind   lisp.Kind
	Number int64 // the number, or the length of a name, a string or an array
}

// SignOf returns the sign of v.
func SignOf(v lisp.Value) Sign {
	s := Sign{Kind: v.Kind()}
	switch s.Kind {
	case lisp.KindFixnum:
		s.Number = v.Int64()
	case lisp.KindFloat:
		s.Number = int64(math.Float64bits(v.Float()))
	case lisp.KindString:
		s.Number = int64(v.Str().Len())
	case lisp.KindSymbol:
		if name := v.Name(); name != "" {
			s.Number = int64(len(name))<<24 | int64(name[0])<<16 | int64(name[len(name)/2])<<8 | int64(name[len(name)-1])
		}
	case lisp.KindCons, lisp.KindHashTable:
	default:
		s.Number = int64(len(v.Slots()))
	}
	return s
}

// textOf returns what tells a value from others of its sign, short of its parts.
func textOf(v lisp.Value) []byte {
	switch v.Kind() {
	case lisp.KindString:
		return v.Str().MultibyteBytes()
	case lisp.KindBoolVector:
		return v.BoolVector().Bytes()
	case lisp.KindBignum:
		return v.Bignum().Append(nil, 16)
	case lisp.KindSubr:
		return []byte(v.Subr().Name)
	case lisp.KindPositioned:
		return []byte(v.Positioned().Symbol.Name())
	case lisp.KindObject:
		return []byte(v.Object().String())
	}
	return nil
}

// partsOf appends the values that v holds.
func partsOf(parts []lisp.Value, v lisp.Value) []lisp.Value {
	switch v.Kind() {
	case lisp.KindCons:
		return append(parts, v.Car(), v.Cdr())
	case lisp.KindHashTable:
		for key, value := range v.HashTable().All {
			parts = append(parts, key, value)
		}
	case lisp.KindObject:
		if c, ok := v.Object().(lisp.Comparable); ok {
			return append(parts, c.Parts()...)
		}
	}
	return append(parts, v.Slots()...)
}

// PatternOf returns the pattern of v.
func PatternOf(v lisp.Value) *Pattern {
	p := new(Pattern)
	made, todo := map[lisp.Value]*shape{}, []lisp.Value(nil)
	shapeOf := func(v lisp.Value) *shape {
		s := made[v]
		if s == nil {
			s = &shape{sign: SignOf(v), text: v.Name() + string(textOf(v))}
			made[v], todo = s, append(todo, v)
		}
		p.size++
		return s
	}
	var parts []lisp.Value
	for p.root = shapeOf(v); len(todo) > 0; {
		v, todo = todo[len(todo)-1], todo[:len(todo)-1]
		parts = partsOf(parts[:0], v)
		s := made[v]
		for _, part := range parts {
			s.parts = append(s.parts, shapeOf(part))
		}
	}
	return p
}

// Matches reports whether v is like the value that p was made from.
func (p *Pattern) Matches(v lisp.Value) bool {
	if SignOf(v) != p.root.sign {
		return false
	}
	// Only cycles of different lengths take more.
	const stepsPerPart = 64
	p.round, p.steps = p.round+1, stepsPerPart*p.size
	return p.holds(p.root, v)
}

func (p *Pattern) holds(s *shape, v lisp.Value) bool {
	for ; s.round != p.round || s.against != v; s, v = s.parts[1], v.Cdr() {
		if p.steps--; p.steps < 0 || SignOf(v) != s.sign {
			return false
		}
		if s.round, s.against = p.round, v; !v.IsCons() {
			return p.holdsWhole(s, v)
		} else if !p.holds(s.parts[0], v.Car()) {
			return false
		}
	}
	return true
}

func (p *Pattern) holdsWhole(s *shape, v lisp.Value) bool {
	if v.IsSymbol() {
		return v.Name() == s.text
	}
	parts := v.Slots()
	if parts == nil {
		parts = partsOf(nil, v)
	}
	if string(textOf(v)) != s.text || len(parts) != len(s.parts) {
		return false
	}
	for i, part := range parts {
		if !p.holds(s.parts[i], part) {
			return false
		}
	}
	return true
}
