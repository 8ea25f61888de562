package elc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
)

func definitions(t *testing.T, version int) *File {
	t.Helper()
	file, err := Open(oracle.Program(version, "definitions"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func names(x *Index) (all []string) {
	for _, f := range x.Functions {
		all = append(all, f.Name)
	}
	return all
}

func TestIndexNamesEveryKindOfCode(t *testing.T) {
	want := map[string]string{
		"def-plain":                "function (first &optional second &rest others)",
		"def-twice":                "macro (&rest body)",
		"def-command/lambda-1":     "lambda (a) in def-command",
		"def-command/lambda-2":     "lambda (b) in def-command/lambda-1",
		"def-command/interactive":  "form () in def-command",
		"def-command/lambda-3":     "lambda (x) in def-command/interactive",
		"def-counter":              "function ()",
		"def-either~2":             "function ()",
		"def-area/integer":         "method (shape &optional scale)",
		"def-area/around/eql-unit": "method (shape &optional scale)",
		"def-keys":                 "function (item &rest rest)",
		"def-table/value":          "form ()",
		"def-table/lambda-1":       "lambda () in def-table/value",
		"def-plain/def-hook":       "lambda () in top-level",
	}
	for _, version := range oracle.Versions {
		c := definitions(t, version).Scan()
		for name, description := range want {
			f := c.Named(name)
			if f == nil {
				t.Errorf("%d: no %s in %v", version, name, names(c.Index))
				continue
			}
			got := fmt.Sprint(f.Kind, " ", f.Signature(f.Doc()))
			if f.Parent != nil {
				got += " in " + f.Parent.Name
			}
			if !strings.HasPrefix(got, description) || c.WithCode(f.Text) != f {
				t.Errorf("%d: %s is %s, want %s", version, name, got, description)
			}
		}
		got := fmt.Sprint(c.Version, c.Requires, c.Provides, c.Damage, c.Named("def-inline").Inline)
		if want := fmt.Sprint(version, " [cl-lib] [definitions] [] true"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if doc := c.Named("def-plain").Doc(); !strings.Contains(doc, "OTHERS.\nDéjà vu.") {
			t.Errorf("%d: doc is %q", version, doc)
		}
	}
}

func TestFormsReadElsewhereGetTheSameNames(t *testing.T) {
	file := definitions(t, 30)
	scanned, live := file.Scan(), NewIndex(nil)
	for r := file.Reader(scanned.Heap); r.More(); {
		form, err := r.Read()
		if err != nil {
			t.Fatal(err)
		}
		live.Add(form, 0)
	}
	if !slices.Equal(names(live), names(scanned.Index)) {
		t.Errorf("got %v, want %v", names(live), names(scanned.Index))
	}
}

func TestDamageIsNamedAndTheRestListed(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	}
	cutAt := func(text string) func([]byte) []byte {
		return func(data []byte) []byte { return data[:bytes.Index(data, []byte(text))] }
	}
	cases := []struct {
		damage    func([]byte) []byte
		kind      DamageKind
		at        string // the text at the offset
		remaining string
	}{
		{func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }, LineEnds, "\r\n", "def-keys"},
		{replace("\n", "\n;;; Repackaged.\n"), ShiftedDocs, "(defalias 'def-plain", "def-keys"},
		{replace("Return FIRST", "Give FIRST"), ShiftedDocs, "#@", "def-keys"},
		{cutAt("make-vector"), Truncated, "(defvar def-table", "def-keys"},
		{cutAt("from the user"), Truncated, "#@", "def-plain"},
		{replace("format", "#<car>"), UnreadableObject, "#<car>", "def-keys"},
		{replace("format", "forma)"), BadSyntax, ")", "def-keys"},
		{replace("'def-twice", "(def-twice"), BadSyntax, "(defalias (def-twice", "def-keys"},
		{replace("in Emacs version", "by Emacs version"), BadHeader, ";ELC", "def-keys"},
	}
	for _, version := range oracle.Versions {
		for i, c := range cases {
			data := c.damage(definitions(t, version).Data)
			file, err := Parse("damaged.elc", data)
			if err != nil {
				t.Fatal(err)
			}
			got := file.Scan()
			if len(got.Damage) != 1 || got.Damage[0].Kind != c.kind || got.Named(c.remaining) == nil ||
				!bytes.HasPrefix(data[got.Damage[0].Offset:], []byte(c.at)) {
				t.Errorf("%d: case %d: got %#v and %v", version, i, got.Damage, names(got.Index))
			}
		}
	}
}

func TestOtherKindsOfFileAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                 "empty",
		"\n(defun f ())":   "Lisp source",
		"\x7fELF\x02":      "ELF",
		"\xca\xfe\xba\xbe": "Java",
		"\x1bLuaT":         "Lua",
		"\x1f\x8b\x08 cut": "damaged gzip",
		"\x00\x01":         "unknown kind",
		"\xcb\x0d\r\n" + strings.Repeat("\x00", 12): "Python",
	} {
		if _, err := Open("-", strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestSharedAndCircularDataIsWalkedOnce(t *testing.T) {
	text := `(a #0=(#[0 "\300\207" [#0#] 1] . #0#)`
	for i := 1; i < 200; i++ {
		text += fmt.Sprintf(" #%d=[(#%d#) #%[2]d# #%[1]d#]", i, i-1)
	}
	file := &File{Data: []byte(text + ")"), Version: 30}
	if got := names(file.Scan().Index); !slices.Equal(got, []string{"top-level/lambda-1"}) {
		t.Errorf("got %v", got)
	}
}
