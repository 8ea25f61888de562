package paste

import (
	"bytes"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

var sample = flag.String("elc", oracle.Program(30, "kernels"), "the compiled `file` whose functions are pasted")

// printed returns a function as prin1 prints it in a terminal: with raw control
// characters, and other bytes raw or in octal.
func printed(h *lisp.Heap, f *loader.Function, octal bool) []byte {
	options := lisp.DefaultPrintOptions()
	options.EscapeNonASCII, options.Gensym, options.Circle = octal, true, true
	text, _ := h.Print(nil, f.Object, &options)
	return lisp.AppendEncoded(nil, text)
}

func wrap(width int, end string) func([]byte) []byte {
	return func(text []byte) []byte { return bytes.Join(slices.Collect(slices.Chunk(text, width)), []byte(end)) }
}

func replace(pattern string, with func([]byte) []byte) func([]byte) []byte {
	return func(text []byte) []byte { return regexp.MustCompile(pattern).ReplaceAllFunc(text, with) }
}

func decode(code *charmap.Charmap) func([]byte) []byte {
	return func(text []byte) []byte {
		var out []byte
		for _, b := range text {
			c := code.DecodeByte(b)
			if c == '\uFFFD' { // as browsers do
				c = rune(b)
			}
			out = append(out, string(c)...)
		}
		return out
	}
}

type journey struct {
	name string
	// form is escaped, octal or raw.
	form   string
	change func([]byte) []byte
}

func (j journey) paste(h *lisp.Heap, f *loader.Function) []byte {
	text := printed(h, f, j.form == "octal")
	if j.form == "escaped" {
		text = []byte(h.Inspect(f.Object))
	}
	return j.change(slices.Concat([]byte("Lisp error: (void-variable "), text, []byte(" 2)")))
}

func functions(t *testing.T) (*lisp.Heap, []*loader.Function) {
	file, err := loader.OpenFile(*sample, nil)
	if err != nil {
		t.Fatal(err)
	}
	contents := file.Scan()
	return contents.Heap, contents.Functions
}

func TestHarmlessJourneys(t *testing.T) {
	h, all := functions(t)
	for _, j := range []journey{
		{"escaped", "escaped", bytes.Clone},
		{"octal", "octal", bytes.Clone},
		{"raw", "raw", bytes.Clone},
		{"carets", "octal", replace("[\x00-\x08\x0b-\x1f\x7f]", func(c []byte) []byte { return []byte{'^', c[0] ^ 0x40} })},
		{"Latin-1", "raw", decode(charmap.ISO8859_1)},
		{"Windows-1252", "raw", decode(charmap.Windows1252)},
		{"Emacs's own encoding", "raw", func(text []byte) []byte { return lisp.AppendRawBytes(nil, text) }},
		{"CR LF", "octal", replace("\n", func([]byte) []byte { return []byte("\r\n") })},
		{"wrapped", "escaped", wrap(80, "\n")},
		{"wrapped with CR LF", "escaped", wrap(72, "\r\n")},
		{"continued", "escaped", wrap(79, "\\\n")},
		{"filled and quoted", "escaped", replace(`.{40,70} `, func(line []byte) []byte { return slices.Concat(line[:len(line)-1], []byte("\n> ")) })},
		{"in a string", "escaped", replace(`["\\]`, func(c []byte) []byte { return []byte{'\\', c[0]} })},
	} {
		t.Run(j.name, func(t *testing.T) {
			for _, f := range all {
				text := j.paste(h, f)
				pieces, err := Find(lisp.NewHeap(version), text)
				if err != nil || len(pieces) != 1 {
					t.Errorf("%s: %d pieces and error %v in %q", f.Name, len(pieces), err, text)
				} else if p := pieces[0]; p.Loss != "" || !bytes.Equal(p.Bytes(), f.Bytes()) || p.likeness(h, f.Code) != alike {
					t.Errorf("%s: %q came back as %q %s, with %v", f.Name, text, p.Bytes(), h.Inspect(lisp.Vector(p.Constants...)), p.Notes())
				}
			}
		})
	}
}

func TestLossyJourneys(t *testing.T) {
	h, all := functions(t)
	drop := func([]byte) []byte { return nil }
	for _, j := range []journey{
		{"control characters dropped", "octal", replace("[\x00-\x08\x0b-\x1f\x7f]", drop)},
		{"replacement characters", "raw", func(text []byte) []byte { return bytes.ToValidUTF8(text, []byte("\uFFFD")) }},
		{"question marks", "raw", func(text []byte) []byte { return bytes.ToValidUTF8(text, []byte("?")) }},
		{"elided", "escaped", replace(`\\207" `, func([]byte) []byte { return []byte(`..." `) })},
	} {
		t.Run(j.name, func(t *testing.T) {
			for _, f := range all {
				pieces, _ := Find(lisp.NewHeap(version), j.paste(h, f))
				if len(pieces) == 0 {
					t.Errorf("%s was not found", f.Name)
					continue
				}
				p := pieces[0]
				if p.Loss == "" && !p.looksStripped() && !bytes.Equal(p.Bytes(), f.Bytes()) {
					t.Errorf("%s lost bytes unnoticed: %q", f.Name, j.paste(h, f))
				}
				if p.isTelling() && p.likeness(h, f.Code) == unlike {
					t.Errorf("%s does not fit what is left of it: %q", f.Name, j.paste(h, f))
				}
			}
		})
	}
}

func TestTextThatOnlyLooksLikeCode(t *testing.T) {
	for _, unit := range []string{"#[", `#[0 "`, `(byte-code "`, "#[0 \"\\300\" [\n", "#[(", "#[0 '", `#[0 "" [#s(`} {
		pieces, _ := Find(lisp.NewHeap(version), []byte(strings.Repeat(unit, 500)))
		if slices.ContainsFunc(pieces, func(p *Piece) bool { return p.Loss == "" }) {
			t.Errorf("%q, repeated, passes for whole code", unit)
		}
	}
	if _, err := Find(lisp.NewHeap(version), make([]byte, MaxSize+1)); err == nil {
		t.Error("a text past the limit was taken")
	}
}

func FuzzFind(f *testing.F) {
	f.Add([]byte(`x #[(a) "^H\302V^L" [a #<buffer b> #1=(1 . #1#) #s(r ...)] 2](1 loud) byte-code("\300\207" [1] 1)`))
	f.Fuzz(func(t *testing.T, text []byte) {
		pieces, _ := Find(lisp.NewHeap(version), text)
		for _, p := range pieces {
			if p.start >= p.end || p.end > len(text) {
				t.Errorf("a piece lies at %d-%d of %d bytes", p.start, p.end, len(text))
			}
		}
	})
}
