package flow

import (
	"strings"

	"elcdbg/vm/lisp"
)

// Test is what a Guard asks.
type Test uint8

// The tests.
const (
	HasFunction Test = iota // fboundp and the like
	HasVariable             // boundp
	HasFeature              // featurep, or a require that may fail
	Environment             // the version, the system, the display or the major mode
	Flag                    // the value of the variable Name
	Predicate               // the result of the function Name
	Handled                 // no test: a handler would catch an error here
)

// Guard is a test that was passed, and leads to those passed before it. Guards
// never change, so paths share them.
type Guard struct {
	Test  Test
	Name  string
	Holds bool
	Outer *Guard
	depth int
}

// With returns g with one more test passed.
func (g *Guard) With(test Test, name string, holds bool) *Guard {
	return &Guard{Test: test, Name: name, Holds: holds, Outer: g, depth: g.count() + 1}
}

func (g *Guard) count() int {
	if g == nil {
		return 0
	}
	return g.depth
}

// Has reports whether a test of some kind was passed.
func (g *Guard) Has(test Test) bool {
	for g != nil && g.Test != test {
		g = g.Outer
	}
	return g != nil
}

// Probes reports whether the test asks outright what this Emacs has.
func (g *Guard) Probes() bool { return g.Test <= Environment }

// meet returns what holds where two paths join. If each has found something to be
// there, as after (or (featurep 'a) (featurep 'b)), the code is still guarded.
func meet(a, b *Guard) *Guard {
	var foundA, foundB bool
	for a != b {
		if a.count() >= b.count() {
			a, foundA = a.Outer, foundA || a.Probes() && a.Holds
		} else {
			b, foundB = b.Outer, foundB || b.Probes() && b.Holds
		}
	}
	if foundA && foundB {
		return a.With(Environment, "", true)
	}
	return a
}

var probes = map[string]Test{
	"fboundp": HasFunction, "functionp": HasFunction, "commandp": HasFunction, "macrop": HasFunction,
	"symbol-function": HasFunction, "indirect-function": HasFunction,
	"boundp": HasVariable, "default-boundp": HasVariable, "local-variable-p": HasVariable,
	"featurep": HasFeature, "require": HasFeature,
}

// environment holds the functions and variables that tell one session from another.
var environment = setOf(`emacs-version emacs-major-version emacs-minor-version system-type system-configuration
	system-configuration-features window-system initial-window-system framep framep-on-display terminal-live-p
	display-graphic-p display-images-p major-mode derived-mode-p provided-mode-derived-p features load
	file-remote-p locate-library package-installed-p func-arity version< version<= version= module-file-suffix`)

// comparisons hand on what their operands say of the environment.
var comparisons = setOf(`eq eql equal = < > <= >= /= memq member memql string-equal string-lessp string-match
	string-match-p string-prefix-p car cdr symbol-name`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// After returns g with what is learnt when test turns out true, or false.
func (g *Guard) After(test *Value, holds bool) *Guard {
	for test.Calls("null") {
		test, holds = test.Arg(0), !holds
	}
	for v := range test.Choices {
		kind, probing := probes[v.Name]
		switch {
		case v.Kind == Result && probing && v.Arg(0).Symbol() != "":
			g = g.With(kind, v.Arg(0).Symbol(), holds)
		case tellsEnvironment(v, 2):
			g = g.With(Environment, v.Name, holds)
		case v.Kind == Variable:
			g = g.With(Flag, v.Name, holds)
		case v.Kind == Result && v.Name != "" && len(v.Args) == 0:
			g = g.With(Predicate, v.Name, holds)
		}
	}
	return g
}

func tellsEnvironment(v *Value, reach int) bool {
	if environment[v.Name] || strings.Contains(v.Name, "-version") || v.Name == "version-to-list" || v.Kind == Result && strings.HasSuffix(v.Name, "-available-p") {
		return true
	}
	if reach > 0 && v.Kind == Result && comparisons[v.Name] {
		return tellsEnvironment(v.Arg(0), reach-1) || tellsEnvironment(v.Arg(1), reach-1)
	}
	return false
}

var catchAlls = setOf("t error void-function void-variable wrong-number-of-arguments file-error file-missing")

// catchesFaults reports whether a handler for these conditions would catch the
// errors that come of something missing.
func catchesFaults(conditions lisp.Value) bool {
	for condition := range conditions.Items {
		if catchAlls[condition.Name()] {
			return true
		}
	}
	return conditions == lisp.T
}

// IsProbe reports whether a symbol names something that asks what this Emacs has.
func IsProbe(symbol lisp.Value) bool {
	_, probing := probes[symbol.Name()]
	return probing || environment[symbol.Name()]
}
