package listing

import (
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func scan(t *testing.T, path string) *loader.Contents {
	t.Helper()
	file, err := loader.OpenFile(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	return file.Scan()
}

func scanText(t testing.TB, forms string) *loader.Contents {
	t.Helper()
	file, err := loader.ParseFile("made.elc", []byte(";ELC\x1e\x00\x00\x00\n;;; in Emacs version 30.2\n"+forms))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scan()
}

func list(t *testing.T, contents *loader.Contents, format string, names ...string) string {
	t.Helper()
	var out, messages strings.Builder
	if level, err := Write(&out, &messages, contents, Options{Format: format, Functions: names}); err != nil || level != problem.None {
		t.Fatal(err, messages.String())
	}
	return out.String()
}

func mustMatch(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%s", pattern, text)
		}
	}
}

func TestText(t *testing.T) {
	for _, version := range oracle.Versions {
		contents := scan(t, oracle.Program(version, "definitions"))
		mustMatch(t, list(t, contents, "text", "def-dispatch", "def-command"),
			`^function def-dispatch \(key\)$`,
			`table equal \{one L1, "two" L2, 3 L\d\}$`,
			`^  L2: +\d+ +1  constant +format$`,
			`call +2 +; format$`,
			`dup +; key$`,
			`constant +"\\33\[2J"$`,
			`^command def-command \(n\)\n  doc: Take N from the user.\n  interactive: <def-command/interactive>$`,
			`^lambda def-command/lambda-2 \(b\)$`)
	}
}

func TestDot(t *testing.T) {
	graph := list(t, scan(t, oracle.Program(30, "definitions")), "dot", "def-dispatch")
	mustMatch(t, graph, `\A(?s)digraph .*\}\n\z`,
		`f0_pc0 -> f0_pc\d+ \[label="error", style=dashed\]`, `label="throw"`, `label="no match"`, `label="nil"`,
		regexp.QuoteMeta(`[label="\"two\""]`), regexp.QuoteMeta(`\"a \\\"quoted\\\" &amp; \\\\ line\\n\"\l`))
	for _, edge := range regexp.MustCompile(`-> (\w+)`).FindAllStringSubmatch(graph, -1) {
		mustMatch(t, graph, `^ +`+edge[1]+` \[label=`)
	}
}

func TestJSON(t *testing.T) {
	got := list(t, scanText(t, `(defalias 'f #[257 "\211\203\5\0\207\300\207" ["<\377"] 2])`), "json")
	want := `{"name":"f","kind":"function","args":"(arg1)","max_depth":2,"instructions":[` +
		`{"pc":0,"op":"dup","operand":null,"depth":1},{"pc":1,"op":"goto-if-nil","operand":5,"depth":2,"targets":[5]},` +
		`{"pc":4,"op":"return","operand":null,"depth":1},{"pc":5,"op":"constant","operand":0,"depth":1,"value":"\"<\\377\""},` +
		`{"pc":6,"op":"return","operand":null,"depth":2}]}` + "\n"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestFaultsAreMarked(t *testing.T) {
	var out, messages strings.Builder
	contents := scanText(t, `(defalias 'f #[0 "\300\134\207" [1] 1]) (defalias 'g #[0 "\300\202" [1] 1])`)
	if level, err := Write(&out, &messages, contents, Options{Format: "text"}); level != problem.Fault {
		t.Errorf("got %v, %v", level, err)
	}
	mustMatch(t, out.String(), `plus\n +\^ FAULT: plus needs a stack of 2`, `1 +FAULT: the code ends inside`)
	mustMatch(t, messages.String(), `made.elc: f: pc 1: plus needs`)
}

func FuzzWrite(f *testing.F) {
	f.Add(`(defalias 'f\` + "\x1b" + ` #1=#[257 "\211\300\267\301\207\302\207" [#s(hash-table data (a 5)) #1# (byte-code "\63" [] 1)] 3 "\e"])`)
	f.Add(`(byte-code "\300\301\302\42\207" [defalias g #[(a) "\10\202\0" [a] 1 (#$ . 3) [x]]] 3)`)
	f.Fuzz(func(t *testing.T, forms string) {
		contents := scanText(t, forms)
		for _, format := range []string{"text", "emacs", "limple", "dot", "json"} {
			var out strings.Builder
			_, _ = Write(&out, io.Discard, contents, Options{Format: format, Terminal: true})
			if strings.Contains(out.String(), "\x1b") {
				t.Errorf("%s lets an escape through", format)
			}
			for line := range strings.Lines(out.String()) {
				if format == "json" && !json.Valid([]byte(line)) {
					t.Errorf("bad JSON: %s", line)
				}
			}
		}
	})
}
