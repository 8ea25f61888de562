package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
)

// slot is a place in a structure. The index counts the tag.
type slot struct {
	structure string
	index     int
}

// slotUse is an accessor that was inlined: a test of the type, and then an index.
type slotUse struct {
	use
	slot slot
}

// record is a constructor that was inlined.
type record struct {
	use
	size int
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
			s.layouts[v.Arg(0).Symbol()] = slots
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
	case "record":
		if name := v.Arg(0).Symbol(); name != "" {
			s.records = append(s.records, record{s.use(name, step), len(v.Args)})
		}
	}
}

func (s *scanner) slotOf(access *flow.Value) (slot, bool) {
	if len(s.checked) == 0 || !access.Arg(1).Literal.IsNatural() {
		return slot{}, false
	}
	structure := s.checked[identityOf(access.Arg(0))]
	return slot{structure, access.Arg(1).Literal.Int()}, structure != ""
}

// noteAccessor notes the slot that a function returns, if it does nothing else.
func (s *scanner) noteAccessor(returned *flow.Value) {
	if slot, ok := s.slotOf(returned); ok && returned.Calls("aref") && strings.HasPrefix(s.function.Doc(), "Access slot") {
		s.self.slot = slot
	}
}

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
	const cure = "It was compiled against another layout of the structure. Recompile this file against the %s that is installed now."
	for _, r := range j.records {
		if slots, home := j.layoutOf(r.name); home != nil && r.size != len(slots) {
			j.report(place{in: r.in, pc: r.pc}, staleStruct, Error, "this makes a %s with %s, but %s now gives it %d. "+cure,
				r.name, counted(r.size-1, "slot"), home.name, len(slots)-1, home.name)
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
				x.slot.index, x.slot.structure, counted(len(slots)-1, "slot"), home.name)
		} else if meant := j.accessorMeant(x, home, used[x.in.family]); meant != nil {
			at.anchor = outline.Anchor{Symbol: meant.name}
			j.report(at, staleStruct, Warning.unless(j.outdated), "this uses slot %d of %s, which is now %s, where the source has %s. "+cure,
				x.slot.index, x.slot.structure, slots[x.slot.index], fmt.Sprintf("%s (slot %d)", meant.name, meant.slot.index), home.name)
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
			case d.slot == x.slot:
				return nil
			case !used[d.slot] && x.in.family.otherIndexes>>d.slot.index&1 == 0 && meant == nil:
				meant = d
			}
		}
	}
	return meant
}
