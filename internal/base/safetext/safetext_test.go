package safetext

import "testing"

func TestEscapes(t *testing.T) {
	const text = "é\x1b[2J\xff\u009b\u202e\n"
	if got, want := Line(text), `é\033[2J\377\u009b\u202e\012`; got != want {
		t.Errorf("Line gave %s, want %s", got, want)
	}
	if got, want := Lines("a\tb\r\n"), "a\tb\\015\n"; got != want {
		t.Errorf("Lines gave %q, want %q", got, want)
	}
}
