package check

import (
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
)

// slot is a place in a structure. The index counts the tag.
type slot struct {
	structure string
	index     int
	// kept is "vector" or "list" for a structure with a :type, whose accessors may check nothing.
	kept string
}

// slotUse is an accessor that was inlined: a test of the type, and then an index.
type slotUse struct {
	use
	slot slot
}

// record is a constructor that was inlined.
type record struct {
	use
	size  int
	plain bool // it is made with vector
}

// identityOf makes one thing of all reads of a dynamic variable.
func identityOf(v *flow.Value) any {
	if v.Kind == flow.Variable {
		return v.Name
	}
	return v
}

func (s *scanner) noteStructure(step flow.Step) {
	switch v := step.Value; v.Name {
	case "cl-struct-define":
		var slots []string
		for description := range v.Arg(5).Literal.Items {
			slots = append(slots, description.Car().Name())
		}
		if len(slots) > 0 && slots[0] == "cl-tag-slot" {
			s.layouts[v.Arg(0).Symbol()], s.vectors[v.Arg(0).Symbol()] = slots, v.Arg(3).Symbol() == "vector"
		}
		s.uses[v.Arg(6).Symbol()] |= defines
	case "memq":
		if name, ok := strings.CutPrefix(v.Arg(1).Name, "cl-struct-"); ok && v.Arg(0).Calls("type-of") && v.Arg(0).Arg(0).Kind != flow.Unknown {
			s.checked[identityOf(v.Arg(0).Arg(0))] = strings.TrimSuffix(name, "-tags")
		}
	case "aref", "aset":
		if slot, ok := s.slotOf(v); ok {
			s.slots = append(s.slots, slotUse{s.use("", step), slot})
			if f := s.in.family; f.names == nil && s.outline != nil {
				f.names = s.outline.Names(f.owner)
			}
		} else if index := v.Arg(1).Literal; index.IsNatural() && index.Int() < 64 {
			s.in.family.otherIndexes |= 1 << index.Int()
		}
	case "car", "setcar", "car-safe":
		s.in.family.listIndexes |= indexesInto(v.Arg(0), 0)
	case "nth":
		if index := v.Arg(0).Literal; index.IsNatural() {
			s.in.family.listIndexes |= indexesInto(v.Arg(1), index.Int())
		}
	case "record", "vector":
		if name := v.Arg(0).Symbol(); name != "" {
			s.records = append(s.records, record{s.use(name, step), len(v.Args), v.Name == "vector"})
		}
	}
}

func (s *scanner) slotOf(access *flow.Value) (slot, bool) {
	if len(s.checked) == 0 || !access.Arg(1).Literal.IsNatural() {
		return slot{}, false
	}
	structure := s.checked[identityOf(access.Arg(0))]
	return slot{structure: structure, index: access.Arg(1).Literal.Int()}, structure != ""
}

// noteAccessor notes the slot that a function returns, if it does nothing else.
func (s *scanner) noteAccessor(returned *flow.Value) {
	if !returned.Calls("aref") && !returned.Calls("nth") && !returned.Calls("car") {
		return
	}
	said := accessorDoc.FindStringSubmatch(s.function.Doc())
	switch checked, ok := s.slotOf(returned); {
	case said == nil:
	case ok:
		s.self.slot = checked
	case returned.Calls("aref") && returned.Arg(1).Literal.IsNatural():
		s.self.slot = slot{said[1], returned.Arg(1).Literal.Int(), "vector"}
	case returned.Calls("nth") && returned.Arg(0).Literal.IsNatural():
		s.self.slot = slot{said[1], returned.Arg(0).Literal.Int(), "list"}
	case returned.Calls("car"):
		s.self.slot = slot{said[1], bits.Len64(indexesInto(returned.Arg(0), 0)) - 1, "list"}
	}
}

var accessorDoc = regexp.MustCompile("^Access slot \\S+\\s+of\\s+[`‘]\\(?([^\\s'’]+)")

// indexesInto has a bit for the index that an element of tail has in each list that it is a tail of.
func indexesInto(tail *flow.Value, index int) (indexes uint64) {
	for index < 64 {
		indexes |= 1 << index
		switch {
		case tail.Calls("cdr"):
			tail, index = tail.Arg(0), index+1
		case tail.Calls("nthcdr") && tail.Arg(0).Literal.IsNatural() && tail.Arg(0).Literal.Int() > 0:
			tail, index = tail.Arg(1), index+tail.Arg(0).Literal.Int()
		default:
			return indexes
		}
	}
	return indexes
}

// checkPlainStructures reports the accessors of a structure with a :type that the source
// names, where the code has another index than theirs.
func (j *judge) checkPlainStructures() {
	named := map[*family][]*definition{}
	var order []*family
	for _, head := range j.heads() {
		for _, d := range j.functions[head] {
			if d.slot.kept == "" || d.slot.index >= 64 || d.library == j.library || !j.seenByCompiler(d.library) {
				continue
			}
			for _, form := range j.source.Heads[head] {
				if f := j.families[j.source.Owners[form-1]]; f != nil && !j.callsFrom(f.owner)[head] {
					if named[f] = append(named[f], d); len(named[f]) == 1 {
						order = append(order, f)
					}
				}
			}
		}
	}
	for _, f := range order {
		for _, d := range named[f] {
			has := f.otherIndexes
			if d.slot.kept == "list" {
				has = f.listIndexes
			}
			for _, x := range j.slots { // a library built with no safety has plain accessors for what its callers check
				if x.in.family == f {
					has |= 1 << x.slot.index
				}
			}
			others := has
			for _, other := range named[f] {
				others &^= 1 << other.slot.index
			}
			if slots := d.library.layouts[d.slot.structure]; slots != nil {
				others &^= 1 // the tag
			}
			if has>>d.slot.index&1 == 0 && others != 0 {
				j.report(place{f.root, NoPC, outline.Anchor{Symbol: d.name}}, staleStruct, Warning.unless(j.outdated),
					"the source has %s, which is at index %d, but the code uses %s. "+layoutCure,
					d.name, d.slot.index, j.describeIndex(d, bits.Len64(others)-1), d.library.name).because(d.slot.structure)
			}
		}
	}
}

// describeIndex names what the structure of an accessor has at an index.
func (j *judge) describeIndex(accessor *definition, index int) string {
	for _, d := range accessor.library.offers {
		if d.slot.structure == accessor.slot.structure && d.slot.index == index {
			return fmt.Sprintf("index %d (%s)", index, d.name)
		}
	}
	return fmt.Sprint("index ", index)
}

const layoutCure = "It was compiled against another layout of the structure. Recompile this file against the %s that is installed now."

// layoutOf returns the slots of a structure and the library that defines it,
// unless that is the unit, which cannot be behind itself.
func (j *judge) layoutOf(structure string) ([]string, *library) {
	if j.layouts[structure] == nil {
		for _, l := range j.librariesThat(defines, "cl-struct-"+structure+"-tags") {
			if slots := l.layouts[structure]; slots != nil && (j.reached[l] || j.compiling[l]) {
				return slots, l
			}
		}
	}
	return nil, nil
}

func (j *judge) checkStructures() {
	const cure = layoutCure
	for _, r := range j.records {
		if slots, home := j.layoutOf(r.name); home != nil && r.size != len(slots) && r.plain == home.vectors[r.name] {
			// Emacs adds slots at the end of its own structures, and bears with records that lack them.
			severity := Error.unless(j.isBundled(home) && j.version < j.emacs.m.Version && r.size < len(slots))
			j.report(place{in: r.in, pc: r.pc}, staleStruct, severity, "this makes a %s with %s, but %s now gives it %d. "+cure,
				r.name, counted(r.size-1, "slot"), home.name, len(slots)-1, home.name).because(r.name)
		}
	}
	used := map[*family]map[slot]bool{}
	for _, x := range j.slots {
		if used[x.in.family] == nil {
			used[x.in.family] = map[slot]bool{}
		}
		used[x.in.family][x.slot] = true
	}
	for _, x := range j.slots {
		slots, home := j.layoutOf(x.slot.structure)
		if home == nil {
			continue
		}
		at := place{in: x.in, pc: x.pc}
		if x.slot.index >= len(slots) {
			j.report(at, staleStruct, Error, "this uses slot %d of %s, which now has only %s. "+cure,
				x.slot.index, x.slot.structure, counted(len(slots)-1, "slot"), home.name).because(x.slot.structure)
		} else if meant := j.accessorMeant(x, home, used[x.in.family]); meant != nil {
			at.anchor = outline.Anchor{Symbol: meant.name}
			j.report(at, staleStruct, Warning.unless(j.outdated), "this uses slot %d of %s, which is now %s, where the source has %s. "+cure,
				x.slot.index, x.slot.structure, slots[x.slot.index], fmt.Sprintf("%s (slot %d)", meant.name, meant.slot.index), home.name).because(x.slot.structure)
		}
	}
}

// accessorMeant returns an accessor that the source names and whose slot the code
// leaves alone, if the source names none for the slot that the code does use.
func (j *judge) accessorMeant(x slotUse, home *library, used map[slot]bool) (meant *definition) {
	for _, name := range slices.Sorted(maps.Keys(x.in.family.names)) {
		for _, d := range j.functions[name] {
			switch {
			case d.library != home || d.slot.structure != x.slot.structure:
			case d.slot.index == x.slot.index:
				return nil
			case !used[slot{structure: d.slot.structure, index: d.slot.index}] && x.in.family.otherIndexes>>d.slot.index&1 == 0 && meant == nil &&
				j.isWrittenIn(x.in.family.owner, name) && !j.callsFrom(x.in.family.owner)[name]:
				meant = d
			}
		}
	}
	return meant
}
