package check

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/loader"
)

var damageCures = map[Rule]string{
	lineEnds:    "Loading may run the end of a doc string as code. Recompile, and keep .elc files binary: in .gitattributes, *.elc binary.",
	shiftedDocs: "Documentation comes out missing or wrong. Recompile, and leave the .elc as the compiler wrote it.",
	truncated:   "Loading stops there, with end-of-file. Recompile, or copy the file again.",
	badSyntax:   "Loading stops there. Recompile the file.",
	badHeader:   "Recompile the file.",
	unreadableObject: "Loading stops there, with invalid-read-syntax. A macro or eval-when-compile put a live object into the code: " +
		"have it return a form that makes the object, and recompile.",
}

var definitionStart = regexp.MustCompile(`^\(def(?:alias|var|const) #?'?([^ ()]+)`)

func (s *scanner) checkDamage() {
	for _, damage := range s.contents.Damage {
		rule, at, message := Rule(damage.Kind), place{}, damage.Message
		if rule == unreadableObject || rule == badSyntax || rule == truncated {
			s.partial = true
			if name := s.definitionAt(damage.Offset); name != "" {
				at.in = &routine{name: name, family: &family{owner: name}}
			}
			message += s.lostAfter(damage.Offset)
		}
		s.report(at, rule, Error, "at byte %d, %s. %s", damage.Offset, message, cmp.Or(damageCures[rule], "Recompile the file."))
		s.findings[len(s.findings)-1].Offset = damage.Offset
	}
}

// definitionAt names what the form around an offset defines, or is "".
func (s *scanner) definitionAt(offset int) string {
	text := s.contents.Data
	if s.contents.HasCRLF() {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	start := bytes.LastIndex(text[:min(offset+1, len(text))], []byte("\n(")) + 1
	if match := definitionStart.FindSubmatch(text[start:min(start+200, len(text))]); match != nil {
		return string(match[1])
	}
	return ""
}

func (s *scanner) lostAfter(offset int) string {
	var names []string
	for _, f := range s.contents.Functions {
		if f.Offset > offset && f.Symbol.IsTrue() {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; what follows is never defined: " + some(names)
}

// some lists the first few names.
func some(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// checkAgainstSource looks for signs that the source has changed since it was compiled.
func (s *scanner) checkAgainstSource() {
	source := sourceOf(s.path)
	if source == s.path {
		return
	}
	const cure = "Emacs loads the compiled file all the same. Recompile it, or delete it."
	owner, change := s.changeInSource()
	at := place{anchor: outline.Anchor{Owner: owner}}
	compiled, err := os.Stat(s.path)
	written, err2 := os.Stat(source)
	switch newer := err == nil && err2 == nil && written.ModTime().After(compiled.ModTime()); {
	case newer && change != "":
		s.report(at, stale, Warning, "the source is newer than the compiled file, and %s. %s", change, cure)
	case newer:
		s.report(at, stale, Warning, "the source is newer than the compiled file. %s", cure)
	case change != "":
		s.report(at, stale, Warning, "the source is not what was compiled, whatever the file times say: %s. %s", change, cure)
	default:
		return
	}
	s.outdated = change != ""
}

// changeInSource returns a definition that the compiled file has otherwise, and how.
func (s *scanner) changeInSource() (owner, change string) {
	if s.partial || !s.source.Whole {
		return "", ""
	}
	counts := map[string]int{}
	for _, d := range s.source.Definitions {
		if d.Kind != outline.Variable {
			counts[d.Name]++
		}
	}
	compiled := map[string]bool{}
	for _, d := range s.offers {
		compiled[d.name] = true
	}
	for _, d := range s.source.Definitions {
		f := s.contents.Named(d.Name)
		switch {
		case !d.Plain || counts[d.Name] > 1:
		case !compiled[d.Name]:
			return d.Name, "the compiled file lacks " + d.Name
		case f == nil || s.contents.Named(d.Name+"~2") != nil:
		case signatureOf(f.Object).arity != d.Arity:
			return d.Name, "the arguments of " + d.Name + " have changed"
		case len(s.contents.Damage) == 0 && !sameDoc(d.Doc, f):
			return d.Name, "the doc string of " + d.Name + " has changed"
		}
	}
	return "", ""
}

// sameDoc compares only plain text, which no coding system can have changed.
func sameDoc(written string, f *loader.Function) bool {
	written, _, _ = strings.Cut(written, "\n\n(fn")
	return strings.ContainsFunc(written, func(c rune) bool { return c > '~' }) || strings.HasPrefix(f.Doc(), strings.TrimSpace(written)) ||
		strings.HasPrefix(f.Doc(), written)
}

// checkVersion holds the compiler's version against the user's Emacs or, without
// one, against the newest among the files.
func (j *judge) checkVersion(newest *unit) {
	release := cmp.Or(j.release, fmt.Sprint(j.version))
	switch ours := j.emacs.m.Version; {
	case j.emacs.release == "" && j.version < newest.version:
		j.report(place{}, otherVersion, Hint, "compiled by Emacs %s, but %s by Emacs %d. Recompile all with the Emacs that runs them.",
			release, newest.name, newest.version)
	case j.emacs.release == "":
	case j.version > ours:
		j.report(place{}, otherVersion, Warning, "compiled by Emacs %s, which is newer than Emacs %s. It loads without complaint, "+
			"but macros such as cl-defmethod expanded to code that only the newer Emacs can run. Recompile with Emacs %[2]s.", release, j.emacs.release)
	case j.version < ours:
		j.report(place{}, otherVersion, Hint, "compiled by Emacs %s, which is older than Emacs %s. That mostly works, "+
			"but its macros and version tests are those of the older Emacs. Recompile with Emacs %[2]s.", release, j.emacs.release)
	}
}

func (j *judge) checkRequires() {
	for _, x := range j.hard {
		if j.features[x.name] || j.providers[x.name] != nil || j.locate(x.name, j.library) != "" {
			continue
		}
		j.report(x.place(outline.Named, 0), missingLibrary, Warning.unless(j.emacs.release == "" || j.source != nil && slices.Contains(j.source.Conditional, x.name)),
			"%s is required, but is not on the load path (file-missing), so its names cannot be checked. Install it, or give its folder with -L or --elpa.", x.name).because(x.name)
	}
}
