package inspect

import (
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Constants knows which objects belong to the constants of code that has run.
type Constants struct {
	owners  map[lisp.Value]Owner
	scanned int        // sightings
	changed lisp.Value // the last one to change, which may have gained parts
}

// An Owner is the constant that an object is part of.
type Owner struct {
	Function *loader.Function
	Index    int
}

func (o Owner) Constant() lisp.Value { return o.Function.Constants[o.Index] }

// Touch notes that an object is about to change, and returns its owner if it has one.
func (c *Constants) Touch(n *Program, object lisp.Value) (Owner, bool) {
	if c.owners == nil {
		c.owners = map[lisp.Value]Owner{}
	}
	if o, ok := c.owners[c.changed]; ok {
		delete(c.owners, c.changed)
		c.claim(c.changed, o)
	}
	for ; c.scanned < len(n.sighted); c.scanned++ {
		// The index has the prototype of a closure, free of captured variables.
		// Libraries set up their tables from constants of top-level forms.
		f := n.sighted[c.scanned].f
		if entry := n.Function(f); entry != nil && (entry.Kind != loader.Expression || n.IsOwn(f)) {
			for i, constant := range entry.Constants {
				c.claim(constant, Owner{entry, i})
			}
		}
	}
	o, ok := c.owners[object]
	c.changed = object
	return o, ok
}

// claim gives an owner all that can be reached from root and has none.
func (c *Constants) claim(root lisp.Value, o Owner) {
	for todo := []lisp.Value{root}; len(todo) > 0; {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if _, claimed := c.owners[v]; claimed || !IsMutable(v) || v.Is(lisp.KindFunc) {
			continue
		}
		c.owners[v] = o
		todo = append(append(todo, v.Car(), v.Cdr()), v.Slots()...)
		if table := v.HashTable(); table != nil {
			for key, value := range table.All {
				todo = append(todo, key, value)
			}
		}
	}
}

func IsMutable(v lisp.Value) bool {
	return v.IsCons() || v.IsString() || len(v.Slots()) > 0 || v.Is(lisp.KindHashTable) || v.Is(lisp.KindBoolVector)
}
