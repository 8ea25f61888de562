package loader

import (
	"cmp"
	"slices"
)

// Primitive is a function that Emacs writes in C.
type Primitive struct {
	Name string
	// Family is the group that implements it here. If it is unsupported, it is the
	// C file that Emacs has it in, without the suffix.
	Family    string
	Supported bool
}

// Primitives returns the primitives of the chosen Emacs, in the order of their
// names. With no Emacs it returns those that are implemented.
func (s *Setup) Primitives() []Primitive {
	var all []Primitive
	families := map[string]string{}
	for _, family := range primitiveTable().Families() {
		for _, p := range family.Primitives {
			families[p.Name] = family.Name
			all = append(all, Primitive{p.Name, family.Name, true})
		}
	}
	if s.image != nil {
		all = nil
		for name, source := range s.image.Primitives() {
			family, supported := families[name]
			all = append(all, Primitive{name, cmp.Or(family, source, "other"), supported})
		}
	}
	slices.SortFunc(all, func(a, b Primitive) int { return cmp.Compare(a.Name, b.Name) })
	return all
}
