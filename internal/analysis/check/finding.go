// Package check finds faults in compiled files without running any of their code.
//
// Each file is scanned once, for what it defines and what it uses. The libraries
// that it leads to are scanned for their definitions. The rules then hold the uses
// against the definitions.
package check

import (
	"fmt"

	"elcdbg/internal/analysis/check/outline"
)

// Severity says how sure a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // certain
	Warning Severity = "warning" // very likely
	Hint    Severity = "hint"    // possible, but often intended
)

// Rule is the stable name of a kind of finding.
type Rule string

// The rules.
const (
	macroAsFunction   Rule = "macro-as-function"
	boundLexically    Rule = "special-bound-lexically"
	stale             Rule = "stale"
	otherVersion      Rule = "other-version"
	undefinedFunction Rule = "undefined-function"
	missingRequire    Rule = "missing-require"
	compileTimeOnly   Rule = "compile-time-only"
	missingLibrary    Rule = "missing-library"
	unknownSetter     Rule = "unknown-setf"
	wrongArgCount     Rule = "wrong-arg-count"
	mutatedConstant   Rule = "mutated-constant"
	eqOnLiteral       Rule = "eq-on-literal"
	quotedLambda      Rule = "quoted-lambda"
	freeVariable      Rule = "free-variable"
	buildPath         Rule = "build-path"
	staleStruct       Rule = "stale-struct"
	redefinedOpcode   Rule = "redefined-opcode"
	frozenOption      Rule = "frozen-option"
	frozenEnvironment Rule = "frozen-environment"
	lostEffect        Rule = "lost-side-effect"
	staleMacro        Rule = "stale-macro"
	shadowed          Rule = "shadowed"
	closureAsList     Rule = "closure-as-list"
	needsLexical      Rule = "needs-lexical-binding"
	lexicalByName     Rule = "lexical-by-name"
	ownFileName       Rule = "own-file-name"
	uninternedName    Rule = "uninterned-name"
	compilerFault     Rule = "compiler-fault"
	loadsOtherwise    Rule = "loads-otherwise"
	differsFromSource Rule = "differs-from-source"
	unreadableObject  Rule = "unreadable-object"
	lineEnds          Rule = "crlf"
	shiftedDocs       Rule = "shifted-docs"
	truncated         Rule = "truncated"
	badSyntax         Rule = "bad-syntax"
	badHeader         Rule = "bad-header"
	invalidCode       Rule = "invalid-code"
)

// Rules lists every rule with what it finds, the most frequent first.
var Rules = []struct {
	Name    Rule
	Summary string
}{
	{macroAsFunction, "a macro that was compiled as a function call"},
	{boundLexically, "a let of a special variable that was compiled as lexical"},
	{stale, "a compiled file that is behind its source"},
	{otherVersion, "a file that another version of Emacs compiled"},
	{undefinedFunction, "a call of a function that nothing defines"},
	{missingRequire, "a use of a library that nothing loads"},
	{compileTimeOnly, "a use of something that was there only while compiling"},
	{missingLibrary, "a required library that is not on the load path"},
	{unknownSetter, "setf of a place that the compiler did not know"},
	{wrongArgCount, "a call with too few or too many arguments"},
	{mutatedConstant, "a change to a constant of the code"},
	{eqOnLiteral, "a literal that is compared by identity"},
	{quotedLambda, "a lambda that was quoted, and so captures nothing"},
	{freeVariable, "a variable that nothing defines or binds"},
	{buildPath, "a file name that was worked out while compiling"},
	{staleStruct, "code that was compiled against another layout of a structure"},
	{redefinedOpcode, "advice on a primitive that compiled code runs as an opcode"},
	{frozenOption, "a macro whose expansion depends on a variable"},
	{frozenEnvironment, "code that keeps what the Emacs that compiled it had or saw"},
	{lostEffect, "a change that was made while compiling, and is not made on loading"},
	{staleMacro, "an earlier expansion of a macro from another file"},
	{shadowed, "a library that hides another copy on the load path"},
	{closureAsList, "a compiled function that is taken apart as a list"},
	{needsLexical, "a lambda that outlives a dynamic binding which it uses"},
	{lexicalByName, "a lexical variable that is reached by its quoted name"},
	{ownFileName, "code that is wrong about the name of its own file"},
	{uninternedName, "an uninterned symbol that two top-level forms were to share"},
	{compilerFault, "a shape of code that this version of the compiler gets wrong"},
	{loadsOtherwise, "a file that fails to load, or leaves other values than its source (with --recompile)"},
	{differsFromSource, "code that a fresh build does not give (with --recompile)"},
	{unreadableObject, "a buffer, marker or the like that was printed into the file"},
	{lineEnds, "line ends that were converted to CR LF"},
	{shiftedDocs, "doc strings that are not at their offsets"},
	{truncated, "a file that was cut short"},
	{badSyntax, "text that Emacs cannot read"},
	{badHeader, "a header that Emacs refuses"},
	{invalidCode, "byte-code that fails verification"},
}

// NoPC is the PC of a finding that is not about one instruction.
const NoPC = -1

// Finding is one fault.
type Finding struct {
	Rule     Rule
	Severity Severity
	// Message names the cause and then the cure.
	Message string

	// Function is the name of the code object in the file's index, or "".
	Function string
	PC       int
	// Offset is the byte in the compiled file at which the damage or the top-level
	// form is.
	Offset int
	// Line and Column are in the source, from 1. They are 0 if the place is unknown.
	Line, Column int

	// cause, if set, is shared by the findings of a rule that one cure mends.
	cause string
	// also holds the others of that cause, once they are merged into this.
	also   []Finding
	anchor outline.Anchor
	lost   []string // the lexical variables that quoted code cannot see
}

// report adds a finding at a place in u. The result is valid until the next.
func (u *unit) report(at place, rule Rule, severity Severity, format string, args ...any) *Finding {
	f := Finding{Rule: rule, Severity: severity, Message: fmt.Sprintf(format, args...), PC: NoPC, anchor: at.anchor}
	if at.in != nil {
		f.Function, f.Offset, f.anchor.Owner = at.in.name, at.in.offset, at.in.family.owner
		if at.in.compiled {
			f.PC, f.anchor.Inner = at.pc, at.in != at.in.family.root
		}
	}
	u.findings = append(u.findings, f)
	return &u.findings[len(u.findings)-1]
}

// IsOfBuild reports whether a finding is of something that was done or read only while compiling.
func (f Finding) IsOfBuild() bool {
	return f.Rule == lostEffect || f.Rule == frozenEnvironment || f.Rule == frozenOption || f.Rule == loadsOtherwise || f.Rule == ownFileName
}

// IsOfCompiler reports whether a finding lays the blame on the compiler itself.
func (f Finding) IsOfCompiler() bool { return f.Rule == compilerFault || f.Rule == invalidCode }

// IsOfLoading reports whether a finding holds once the file is loaded, whichever of its functions run.
func (f Finding) IsOfLoading() bool {
	return f.Rule == lostEffect || f.Rule == loadsOtherwise || f.Rule == frozenOption || f.Rule == shadowed
}

// because sets the cause.
func (f *Finding) because(cause string) { f.cause = cause }

// unless returns a hint if there is doubt, else the severity.
func (s Severity) unless(doubt bool) Severity {
	if doubt {
		return Hint
	}
	return s
}
