package limple

import "strconv"

// mostParameters is the most arguments that native code takes one by one. More,
// or any number with &rest, come in an array.
const mostParameters = 8

// entry writes the blocks that put the arguments in their slots.
func (t *translator) entry() {
	t.current = t.add("entry")
	if t.Rest || t.Positional > mostParameters {
		t.takeFromArray()
	} else {
		for n := range t.Positional {
			t.emit("set-par-to-local", slot(n), strconv.Itoa(n))
		}
	}
	t.branch("jump", t.blockAt(0))
}

// takeFromArray tests for each optional argument in turn. The first that is
// missing leads into a chain of blocks that set it and the later ones to nil.
func (t *translator) takeFromArray() {
	var given, missing []*block
	for n := t.Required; n < t.Positional; n++ {
		given = append(given, t.add("entry_"+strconv.Itoa(n)))
	}
	for n := t.Required; n < t.Positional; n++ {
		missing = append(missing, t.add("entry_fallback_"+strconv.Itoa(n)))
	}
	rest := t.add("entry_rest_args")
	missing = append(missing, rest)

	for n := range t.Positional {
		if i := n - t.Required; i >= 0 {
			t.branch("cond-jump-narg-leq "+strconv.Itoa(n), missing[i], given[i])
			t.current = missing[i]
			t.emit("setimm", slot(n), "nil")
			t.branch("jump", missing[i+1])
			t.current = given[i]
		}
		t.emit("set-args-to-local", slot(n))
		t.emit("inc-args")
	}
	t.branch("jump", rest)
	t.current = rest
	t.emit("set-rest-args-to-local", slot(t.Positional))
}
