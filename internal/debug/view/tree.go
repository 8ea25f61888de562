package view

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm/lisp"
)

const (
	treePage = 100     // elements shown before a row that stands for the rest
	treeRows = 100_000 // at most, however much is unfolded
	treeDeep = 200
)

// Tree returns the rows of a value, unfolded where open says so. It looks no
// further into the value than that, so any value is cheap, circular or huge.
func (w Viewer) Tree(v lisp.Value, open func(Node) bool) []Node {
	t := tree{Viewer: w, open: open, rows: map[lisp.Value][]int{}}
	t.add(Node{}, v)
	same := 0
	for _, v := range t.order {
		if rows := t.rows[v]; len(rows) > 1 {
			same++
			for _, row := range rows {
				t.nodes[row].Same = same
			}
		}
	}
	return t.nodes
}

type tree struct {
	Viewer
	open  func(Node) bool
	nodes []Node
	rows  map[lisp.Value][]int // of each object that has an identity
	order []lisp.Value
}

func (t *tree) add(n Node, v lisp.Value) {
	var parts iter.Seq2[string, lisp.Value]
	n.Value = t.Preview(v)
	n.Type, parts = t.partsOf(v)
	n.Foldable = parts != nil && n.Depth < treeDeep
	n.Open = n.Foldable && t.open(n)
	if inspect.IsMutable(v) || v.Is(lisp.KindObject) {
		if t.rows[v] == nil {
			t.order = append(t.order, v)
		}
		t.rows[v] = append(t.rows[v], len(t.nodes))
	}
	if t.nodes = append(t.nodes, n); !n.Open {
		return
	}
	i := 0
	for label, part := range parts {
		path := n.Path + "/" + strconv.Itoa(i)
		if i > 0 && i%treePage == 0 {
			more := Node{Path: path + "+", Depth: n.Depth + 1, Value: "…", Type: "more", Foldable: true, More: true}
			more.Open = t.open(more)
			if t.nodes = append(t.nodes, more); !more.Open {
				return
			}
		}
		if i++; len(t.nodes) >= treeRows {
			return
		}
		t.add(Node{Path: path, Depth: n.Depth + 1, Label: label}, part)
	}
}

// PartAt returns the part of a value that the Node with a path shows.
func (w Viewer) PartAt(v lisp.Value, path string) lisp.Value {
	for _, step := range strings.Split(path, "/")[1:] {
		skip, _ := strconv.Atoi(step)
		if _, parts := w.partsOf(v); parts != nil {
			for _, v = range parts {
				if skip--; skip < 0 {
					break
				}
			}
		}
	}
	return v
}

// partsOf describes a value, and lists its parts if it has any.
func (w Viewer) partsOf(v lisp.Value) (string, iter.Seq2[string, lisp.Value]) {
	switch v.Kind() {
	case lisp.KindCons:
		if isKeymap(v) {
			return "keymap", func(yield func(string, lisp.Value) bool) {
				keymapParts(v)(func(event, binding lisp.Value) bool { return yield(w.keyName(event), binding) })
			}
		}
		return describeList(v), listParts(v)
	case lisp.KindVector, lisp.KindCharTable, lisp.KindSubCharTable:
		if len(v.Slots()) > 0 {
			return fmt.Sprintf("vector of %d", len(v.Slots())), slotParts(v.Slots(), nil)
		}
	case lisp.KindRecord:
		typeName, slots := w.SlotNames(v)
		return "record " + typeName, slotParts(v.Slots(), slots)
	case lisp.KindFunc:
		return w.functionParts(v.Func())
	case lisp.KindHashTable:
		table := v.HashTable()
		return fmt.Sprintf("%s hash table of %d", table.Test().Name(), table.Count()), func(yield func(string, lisp.Value) bool) {
			table.All(func(key, value lisp.Value) bool { return yield(w.PreviewUpTo(key, inspect.BriefPreview), value) })
		}
	case lisp.KindString:
		return fmt.Sprintf("string of %d", v.Str().Len()), nil
	}
	return "", nil
}

// describeList counts only so far, to stay cheap.
func describeList(list lisp.Value) string {
	const most = 10_000
	var cycle lisp.Cycle
	n := 0
	for ; list.IsCons(); list, n = list.Cdr(), n+1 {
		if cycle.Meets(list) {
			return "circular list"
		} else if n == most {
			return fmt.Sprintf("list of over %d", most)
		}
	}
	return fmt.Sprintf("%slist of %d", phrase.Unless(list.IsNil(), "dotted "), n)
}

// listParts ends with the tail, if that is no list or has been seen.
func listParts(list lisp.Value) iter.Seq2[string, lisp.Value] {
	return func(yield func(string, lisp.Value) bool) {
		seen := map[lisp.Value]bool{}
		tail := list
		for ; tail.IsCons() && !seen[tail]; tail = tail.Cdr() {
			if seen[tail] = true; !yield(strconv.Itoa(len(seen)-1), tail.Car()) {
				return
			}
		}
		if tail.IsTrue() {
			yield("tail", tail)
		}
	}
}

func slotParts(slots []lisp.Value, names []string) iter.Seq2[string, lisp.Value] {
	return func(yield func(string, lisp.Value) bool) {
		for i, v := range slots {
			label := strconv.Itoa(i)
			if i < len(names) {
				label += " " + names[i]
			}
			if !yield(label, v) {
				return
			}
		}
	}
}

func (w Viewer) functionParts(f *lisp.Func) (string, iter.Seq2[string, lisp.Value]) {
	if f.Interpreted() {
		return "interpreted function", slotParts(f.Slots(), []string{"arguments", "body", "captured"})
	}
	code, ok := disasm.CodeOf(f.Value())
	if !ok {
		return "function", slotParts(f.Slots(), nil)
	}
	kind, names := "function", []string{}
	for _, c := range w.viewConstants(code) {
		if c.Captured {
			kind, names = "closure", append(names, "captured")
		} else {
			names = append(names, "constant")
		}
	}
	return kind + " " + w.Preview(f.Value()), slotParts(code.Constants, names)
}
