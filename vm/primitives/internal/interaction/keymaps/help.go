package keymaps

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// tableListing inserts a line for each run of equal items in a vector or char-table.
type tableListing struct {
	*script.Run
	table, prefix lisp.Value
	describe      func(def lisp.Value)
	// The rest is for the table of a keymap.
	partial       bool       // leave out commands that are marked as suppressed
	shadow        lisp.Value // keymaps that take precedence
	whole         lisp.Value // the keymap that the table is part of
	mentionShadow bool
	keyFace       bool
}

// lastRealChar is the last character that is no raw byte. No run goes past it.
const lastRealChar = lisp.MaxChar - 128

// runAt returns the definition at an index and the last index known to share it.
func (l tableListing) runAt(i, limit int) (lisp.Value, int) {
	if table := l.table.CharTable(); table != nil {
		run := table.RunAt(rune(i), rune(limit))
		return definition(l.Run, run.Value, false), int(run.To)
	}
	return definition(l.Run, l.table.Slots()[i], false), i
}

func (l tableListing) insert() {
	table := l.table.CharTable()
	if !l.Require(table != nil || l.table.Is(lisp.KindVector), "vector-or-char-table-p", l.table) {
		return
	}
	if table == nil {
		l.insertRuns(0, len(l.table.Slots())-1, true)
		return
	}
	l.insertRuns(lastRealChar+1, lisp.MaxChar, l.insertRuns(0, lastRealChar, true))
	if table.Default().IsTrue() {
		l.Prim("insert", lisp.Str("default"))
		l.describe(table.Default())
	}
}

// insertRuns lists the items up to limit, and reports whether the list is still empty.
func (l tableListing) insertRuns(from, limit int, empty bool) bool {
	var to int
	for ; from <= limit && l.Going(); from = to + 1 {
		var def lisp.Value
		if def, to = l.runAt(from, limit); def.IsNil() || l.partial && l.Get(def, l.Intern("suppress-keymap")).IsTrue() {
			continue
		}
		shadower := l.shadower(from)
		shadowed := shadower.IsTrue() && shadower != def
		if shadowed && !l.mentionShadow || l.whole.IsTrue() && Lookup(l.Run, l.whole, []lisp.Value{lisp.Int(from)}, true) != def {
			continue
		}
		for to < limit {
			next, end := l.runAt(to+1, limit)
			if !l.Same(next, def) {
				break
			}
			to = end
		}
		to = l.evenlyShadowed(from, to, shadower)
		if empty {
			l.Prim("insert", lisp.Str("\n"))
			empty = false
		}
		l.insertKey(from)
		if to > from {
			l.Prim("insert", lisp.Str(" .. "))
			l.insertKey(to)
		}
		if l.describe(def); shadowed {
			l.noteShadow(shadower)
		}
	}
	return empty
}

func (l tableListing) shadower(c int) lisp.Value {
	return bound(l.Run, l.shadow, []lisp.Value{lisp.Int(c)}, true)
}

// evenlyShadowed cuts a run where the keymaps before this one begin to differ.
func (l tableListing) evenlyShadowed(from, to int, shadower lisp.Value) int {
	check := l.Var("describe-bindings-check-shadowing-in-ranges")
	if def, _ := l.runAt(from, from); check.IsNil() || l.shadow.IsNil() ||
		check.Name() == "ignore-self-insert" && def.Name() == "self-insert-command" {
		return to
	}
	for c := from + 1; c <= to && l.OK(); c++ {
		if !l.Same(l.shadower(c), shadower) {
			return c - 1
		}
	}
	return to
}

func (l tableListing) insertKey(c int) {
	key := keyDescription(l.Run, []lisp.Value{lisp.Vector(lisp.Int(c)), l.prefix})
	if l.keyFace {
		key = l.Prim("propertize", key, l.Intern("font-lock-face"), l.Intern("help-key-binding"))
	}
	l.Prim("insert", key)
}

func (l tableListing) noteShadow(shadower lisp.Value) {
	note := lisp.Str("  (currently shadowed)")
	if shadower.IsSymbol() {
		note = l.Prim("format-message", lisp.Str("  (currently shadowed by `%s')"), shadower)
	}
	l.Prim("backward-char")
	l.Prim("insert", note)
	l.Prim("forward-char")
}

func describeVector(r *script.Run, a []lisp.Value) lisp.Value {
	r.Let("standard-output", r.Buffer().Value())
	tableListing{Run: r, table: a[0], describe: func(def lisp.Value) {
		r.Prim("indent-to", lisp.Int(16), lisp.Int(1))
		r.Funcall(script.Or(a[1], r.Intern("princ")), def)
		r.Prim("terpri")
	}}.insert()
	return lisp.Nil
}

func helpDescribeVector(r *script.Run, a []lisp.Value) lisp.Value {
	r.Let("standard-output", r.Buffer().Value())
	tableListing{
		Run: r, table: a[0], prefix: a[1], describe: func(def lisp.Value) { r.Funcall(a[2], def) },
		partial: a[3].IsTrue(), shadow: a[4], whole: a[5], mentionShadow: a[6].IsTrue(), keyFace: true,
	}.insert()
	return lisp.Nil
}

type section struct {
	title  string
	keymap lisp.Value
}

// localSections returns the current buffer's keymaps, strongest first.
func localSections(r *script.Run) []section {
	terminal := r.Var("overriding-terminal-local-map")
	sections := []section{{"Overriding", script.Or(terminal, r.Var("overriding-local-map"))}}
	if terminal.IsNil() && sections[0].keymap.IsTrue() {
		return sections
	}
	point := r.Buffer().Point()
	sections = append(sections, section{"`keymap' Property", propertyMap(r, point, "keymap")})
	for _, minor := range minorMaps(r) {
		sections = append(sections, section{"`" + minor.mode.Name() + "' Minor Mode", minor.keymap})
	}
	local := section{"Major Mode", currentLocalMap(r, nil)}
	if keymap := propertyMap(r, point, "local-map"); keymap.IsTrue() && keymap != local.keymap {
		local = section{"`local-map' Property", keymap}
	} else if r.Version >= since.BindingsNameTheMode {
		local.title = "`" + r.Var("major-mode").Name() + "' Major Mode"
	}
	return append(sections, local)
}

func describeBufferBindings(r *script.Run, a []lisp.Value) lisp.Value {
	if r.Version < since.BindingsListedInLisp {
		return r.Fail(vm.Unsupported("describe-buffer-bindings", "under Emacs 27"))
	}
	buffer, prefix, noMenus := a[0], a[1], lisp.Bool(a[2].IsNil())
	list := func(title string, keymap, shadow lisp.Value, translations, alwaysTitle bool) {
		args := []lisp.Value{
			keymap, lisp.Bool(!translations), shadow, prefix, lisp.Str(title),
			noMenus, lisp.Bool(translations), lisp.Bool(alwaysTitle), lisp.Nil,
		}
		if r.Version >= since.BindingsNameTheMode {
			args = append(args, buffer)
		}
		switch {
		case keymap.IsNil():
		case r.Defined("help--describe-map-tree"):
			r.Lisp("help--describe-map-tree", args...)
		default:
			r.Lisp("describe-map-tree", args...)
		}
	}
	var sections []section
	r.Scope(func() {
		r.SaveCurrentBuffer()
		r.Prim("set-buffer", buffer)
		sections = localSections(r)
	})
	list("Key translations", r.Var("key-translation-map"), lisp.Nil, true, false)
	shadow := lisp.Nil
	for _, s := range sections {
		if s.keymap.IsTrue() {
			list("\f\n"+s.title+" Bindings", s.keymap, shadow, false, false)
			shadow = lisp.Cons(s.keymap, shadow)
		}
	}
	list("\f\nGlobal Bindings", currentGlobalMap(r, nil), shadow, false, true)
	list("\f\nFunction key map translations", r.Var("local-function-key-map"), lisp.Nil, true, false)
	list("\f\nInput decoding map translations", r.Var("input-decode-map"), lisp.Nil, true, false)
	return lisp.Nil
}
