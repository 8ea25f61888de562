package fuzz

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/analysis/lab/sexp"
)

// A generator writes one program. The program ends: its loops are counted, and a
// function can call only those that were made before it.
//
// Each program uses only a few of the templates, literals and shapes, and those often. That
// reaches rarer combinations, and keeps a common fault from hiding the others.
type generator struct {
	*rand.Rand
	templates, literals map[kind][]string
	shapes              []shape
	// fuel is how many more compound forms there may be.
	fuel   int
	serial int
}

// scope is what an expression may use.
type scope struct {
	variables []variable // the innermost last
	functions []function
	exits     []exit
	depth     int
	loops     int
}

type variable struct {
	name  string
	kind  kind
	fixed bool // the counter of a loop
}

type function struct {
	call   string // a template
	result kind
}

// An exit is a template that leaves for an enclosing catch or handler.
type exit string

// A shape writes a form that binds or jumps, which takes more than a template.
type shape func(g *generator, s scope, k kind) string

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }

func (s scope) with(v ...variable) scope {
	s.variables = slices.Concat(slices.DeleteFunc(slices.Clone(s.variables), func(old variable) bool {
		return slices.ContainsFunc(v, func(fresh variable) bool { return fresh.name == old.name })
	}), v)
	return s
}

// Generate returns the program that a seed and a number stand for. Its names end
// with the number, so that many can share a file.
func Generate(seed, index uint64) *rig.Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, index)), templates: map[kind][]string{}, literals: map[kind][]string{}} //nolint:gosec // it must repeat
	rarity := 2 + g.IntN(8)
	for _, k := range []kind{integer, number, list, text, symbol, anyKind, wanted} {
		g.templates[k] = slices.DeleteFunc(slices.Clone(templates[k]), func(string) bool { return !g.chance(rarity) })
		for range min(len(literals[k]), 2+g.IntN(6)) {
			g.literals[k] = append(g.literals[k], pick(g, literals[k]))
		}
	}
	g.shapes = slices.DeleteFunc([]shape{let, let, assign, assign, closure, call, direct, dispatch, loop, catch, leave, mutate}, func(shape) bool { return g.chance(2) })

	var forms []string
	var global scope
	if name := fmt.Sprint("special-", index); g.chance(4) {
		forms = append(forms, "(defvar "+name+" 1)", fmt.Sprintf("(defun peek-%d () %s)", index, name))
		global.variables = []variable{{name: name, kind: integer}}
		global.functions = []function{{fmt.Sprintf("(peek-%d)", index), integer}}
	}
	if name, k := fmt.Sprint("inline-", index), pick(g, valueKinds); g.chance(4) {
		g.fuel = 4
		params, inner, args := g.parameters(global)
		forms = append(forms, fmt.Sprintf("(defsubst %s (%s) %s)", name, params, g.expr(inner, k)))
		global.functions = append(global.functions, function{"(" + name + args + ")", k})
	}
	g.fuel = 3 + g.IntN(25)
	params := g.variables(scope{}, 3)
	name, inner := fmt.Sprint("main-", index), global.with(params...)
	body := g.expr(inner, pick(g, valueKinds))
	if g.chance(2) {
		body = "(list " + body + " " + names(inner.variables) + ")"
	}
	forms = append(forms, fmt.Sprintf("(defun %s (%s) %s)", name, names(params), body))

	p := &rig.Program{File: "/fuzzed.el", Lexical: !g.chance(16), Expr: "(list"}
	for range 3 {
		p.Expr += " (" + name
		for _, v := range params {
			p.Expr += " " + pick(g, g.literals[v.kind])
		}
		p.Expr += ")"
	}
	p.Expr += ")"
	for _, form := range forms {
		p.Forms = append(p.Forms, &rig.Form{Text: form, Value: sexp.Must(form)})
	}
	return p
}

func names(variables []variable) string {
	var list []string
	for _, v := range variables {
		list = append(list, v.name)
	}
	return strings.Join(list, " ")
}

// variables returns a few with distinct names, which may well hide others.
func (g *generator) variables(s scope, count int) (fresh []variable) {
	for _, i := range g.Perm(4)[:count] {
		fresh = append(fresh, variable{name: "xyzw"[i : i+1], kind: pick(g, valueKinds)})
	}
	if count > 0 && g.chance(4) {
		if i := slices.IndexFunc(s.variables, func(v variable) bool { return len(v.name) > 2 }); i >= 0 {
			fresh[0] = s.variables[i] // the special one
		}
	}
	return fresh
}

// parameters returns an argument list, the scope inside it, and a template for arguments that suit it.
func (g *generator) parameters(s scope) (params string, inner scope, args string) {
	all := g.variables(scope{}, g.IntN(4))
	required := g.IntN(len(all) + 1)
	given := required + g.IntN(len(all)-required+1)
	for i, v := range all {
		switch {
		case i >= required && i == len(all)-1 && g.chance(2):
			params, all[i].kind = params+" &rest", list
			if i < given {
				args += " $I*"
			}
		case i < given:
			args += " $" + string(v.kind)
		default:
			all[i].kind = anyKind
		}
		if i == required && !strings.HasSuffix(params, "&rest") {
			params += " &optional"
		}
		params += " " + v.name
	}
	return strings.TrimSpace(params), s.with(all...), args
}

var hole = regexp.MustCompile(`\$[A-Z][*+]?`)

// fill writes an expression for each hole in a template.
func (g *generator) fill(s scope, k kind, template string) string {
	return hole.ReplaceAllStringFunc(template, func(hole string) string {
		count, of := 1, kind(hole[1])
		if of == wanted {
			of = k
		}
		if strings.HasSuffix(hole, "*") {
			count = pick(g, []int{0, 1, 1, 2, 2, 3, 5})
		} else if strings.HasSuffix(hole, "+") {
			count = pick(g, []int{1, 1, 2, 2, 3, 4})
		}
		parts := make([]string, count)
		for i := range parts {
			parts[i] = g.expr(s, of)
		}
		return strings.Join(parts, " ")
	})
}

func (g *generator) expr(s scope, k kind) string {
	const deepest = 7
	s.depth++
	for try := 0; try < 4 && g.fuel > 0 && s.depth < deepest && (s.depth < 3 || !g.chance(4)); try++ {
		g.fuel--
		of := k
		if k == effect || k == anyKind && g.chance(2) || k == number && g.chance(4) {
			if of = pick(g, valueKinds); !of.fits(k) {
				of = integer
			}
		}
		switch choice := g.IntN(10); {
		case choice < 4 && len(g.shapes) > 0:
			if form := pick(g, g.shapes)(g, s, of); form != "" {
				return form
			}
		case choice < 6 && len(g.templates[wanted]) > 0:
			return g.fill(s, of, pick(g, g.templates[wanted]))
		case len(g.templates[of]) > 0:
			return g.fill(s, of, pick(g, g.templates[of]))
		}
		g.fuel++
	}
	if v, ok := g.variable(s, k, false); ok && !g.chance(3) {
		return v.name
	} else if k == effect {
		k = anyKind
	}
	return pick(g, g.literals[k])
}

func (g *generator) variable(s scope, k kind, toSet bool) (v variable, ok bool) {
	usable := slices.DeleteFunc(slices.Clone(s.variables), func(v variable) bool { return !v.kind.fits(k) || toSet && v.fixed })
	if len(usable) == 0 {
		return v, false
	}
	return pick(g, usable), true
}

func let(g *generator, s scope, k kind) string {
	head, inner, bindings := pick(g, []string{"let", "let*"}), s, ""
	for _, v := range g.variables(s, 1+g.IntN(3)) {
		if head == "let*" {
			s = inner
		}
		value := g.expr(s, v.kind)
		if other, ok := g.variable(s, anyKind, false); ok && len(v.name) == 1 && g.chance(3) {
			v.kind, value = other.kind, other.name
		} else if ok && len(v.name) == 1 && !other.fixed && g.chance(4) {
			v.kind, value = other.kind, g.fill(s, other.kind, "(setq "+other.name+" $T)")
		}
		bindings, inner = bindings+"("+v.name+" "+value+")", inner.with(v)
	}
	return "(" + head + " (" + bindings + ") " + g.fill(inner, k, pick(g, []string{"$T", "$E $T", "$E+ $T"})) + ")"
}

func assign(g *generator, s scope, k kind) string {
	v, ok := g.variable(s, anyKind, true)
	if !ok {
		return ""
	}
	form := g.fill(s, v.kind, "(setq "+v.name+" $T)")
	if v.kind == list && g.chance(2) {
		form = g.fill(s, k, "(push $I "+v.name+")")
	}
	if v.kind.fits(k) {
		return form
	}
	return "(progn " + form + " " + g.expr(s, k) + ")"
}

// closure binds a function. One that is only ever called can be lifted out.
func closure(g *generator, s scope, k kind) string {
	g.serial++
	name, result := fmt.Sprint("f", g.serial), pick(g, []kind{k, pick(g, valueKinds)})
	params, inner, args := g.parameters(s)
	lambda := "(lambda (" + params + ") " + g.fill(inner, result, pick(g, []string{"$T", "$E $T"})) + ")"
	f := function{pick(g, []string{"(funcall ", "(funcall ", "(apply "}) + name + args, result}
	if strings.HasPrefix(f.call, "(apply") {
		f.call += " nil"
	}
	f.call += ")"
	s.functions = append(slices.Clip(s.functions), f)
	use := g.fill(s, k, pick(g, []string{"$T", "$E $T"}))
	if hiding := g.variables(scope{}, 1)[0]; g.chance(2) {
		use = g.fill(s, hiding.kind, "("+pick(g, []string{"let", "let*"})+" (("+hiding.name+" $T)) ")
		s = s.with(hiding)
		use += g.fill(s, k, pick(g, []string{"(car (list $T " + f.call + "))", "(funcall (lambda () $E " + f.call + " $T))"})) + ")"
	}
	return "(let ((" + name + " " + lambda + ")) " + use + ")"
}

func call(g *generator, s scope, k kind) string {
	usable := slices.DeleteFunc(slices.Clone(s.functions), func(f function) bool { return !f.result.fits(k) })
	if len(usable) == 0 {
		return ""
	}
	return g.fill(s, k, pick(g, usable).call)
}

// direct calls a lambda where it stands.
func direct(g *generator, s scope, k kind) string {
	if k == list && s.loops < 2 && g.chance(2) {
		inner := s.with(variable{name: "x", kind: integer})
		inner.loops++
		return "(mapcar (lambda (x) " + g.expr(inner, integer) + ") " + g.fill(s, k, "(list $I*))")
	}
	params, inner, args := g.parameters(s)
	lambda := "(lambda (" + params + ") " + g.expr(inner, k) + ")"
	around := pick(g, [][2]string{{"(funcall ", ")"}, {"(", ")"}, {"(apply ", " nil)"}})
	if strings.HasSuffix(args, "$I*") && g.chance(2) {
		around = [2]string{"(apply ", " $L)"}
	}
	return around[0] + lambda + g.fill(s, k, args+around[1])
}

// dispatch tests one variable against constants, which can become a jump table.
func dispatch(g *generator, s scope, k kind) string {
	v, ok := g.variable(s, anyKind, false)
	if !ok {
		return ""
	}
	tests := []string{
		"(eq % 'p)", "(eq % 1)", "(eq 0 %)", "(null %)", "(not %)", "(eql % 1.0)", "(eql % 1)", "(eql % 0.0)", "(equal % \"a\")", "(equal % '(1))", "(equal % 1)",
		"(memq % '(q 2 nil))", "(memq % '(p t))", "(memql % '(0 -0.0))", "(member % '(\"b\" 1 (1 2)))", "(memq % nil)", "$A",
	}
	form := "(cond"
	if g.chance(3) {
		form, tests = "(pcase %", []string{"'p", "1", "0", "'nil", `"a"`, "(or 'q 2)", "(pred consp)", "`(,_ . ,_)", "(pred floatp)", "(guard $A)"}
	}
	for range 2 + g.IntN(4) {
		if test := pick(g, tests); k == anyKind && form[1] == 'c' && g.chance(4) {
			form += " (" + test + ")"
		} else {
			form += " (" + test + " $T)"
		}
	}
	if form[1] == 'p' {
		form += " (_ $T)"
	} else if k != anyKind || g.chance(2) {
		form += " (t $T)"
	}
	return g.fill(s, k, strings.ReplaceAll(form, "%", v.name)+")")
}

func loop(g *generator, s scope, k kind) string {
	if s.loops >= 2 {
		return ""
	}
	g.serial++
	name := fmt.Sprint("i", g.serial%10)
	inner := s.with(variable{name, integer, true})
	inner.loops++
	body := g.fill(inner, k, "$E+")
	return "(progn " + pick(g, []func() string{
		func() string { return "(dotimes (" + name + " 3) " + body + ")" },
		func() string { return "(dolist (" + name + g.fill(s, k, " (list $I*)) ") + body + ")" },
		func() string {
			return fmt.Sprintf("(let ((%s 0)) (while (< %[1]s 2) %s (setq %[1]s (1+ %[1]s))))", name, body)
		},
		func() string {
			return fmt.Sprintf("(let ((%s 3)) (while (and (> (setq %[1]s (1- %[1]s)) 0) %s) %s))", name, g.expr(inner, anyKind), body)
		},
	})() + " " + g.expr(s, k) + ")"
}

func catch(g *generator, s scope, k kind) string {
	inner := s
	if g.serial++; g.chance(2) {
		inner.exits = append(slices.Clip(s.exits), exit(fmt.Sprintf("(throw 'k%d $%c)", g.serial, k)))
		return fmt.Sprintf("(catch 'k%d ", g.serial) + g.fill(inner, k, "$E* $T)")
	}
	inner.exits = append(slices.Clip(s.exits), "(signal 'user-error (list $I))")
	v := variable{name: pick(g, []string{"x", "y", "e"}), kind: anyKind}
	form := "(condition-case " + v.name + " " + g.expr(inner, k) + g.fill(s.with(v), k, " (user-error $E* $T)")
	if v.kind = k; g.chance(3) {
		form += g.fill(s.with(v), k, " (:success $E* $T)")
	}
	return form + ")"
}

func leave(g *generator, s scope, k kind) string {
	if len(s.exits) == 0 {
		return ""
	}
	return g.fill(s, k, "(if $A "+string(pick(g, s.exits))+" $T)")
}

// mutate changes an object that it has made itself.
func mutate(g *generator, s scope, k kind) string {
	return g.fill(s, k, pick(g, []string{
		"(let ((cell (list $T))) (setcar cell $T) $E* (car cell))",
		"(let ((cell (cons $A $T))) (prog1 (cdr cell) (setcdr cell $A)))",
		"(let ((cell (vector $A $T))) (aset cell 0 $T) (if $A (aref cell 0) (aref cell 1)))",
	}))
}
