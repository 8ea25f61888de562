package libraries

import (
	"strings"
	"testing"
)

func TestSummaryGroupsByCause(t *testing.T) {
	var got strings.Builder
	err := WriteSummary(&got, []Outcome{
		{"both", true, true, ""},
		{"neither", false, false, "error: (void-function f)"},
		{"only-here", false, true, ""},
		{"socket", true, false, "unsupported: make-network-process"},
		{"wire", true, false, "unsupported: make-network-process"},
		{"wrong", true, false, "error: (void-variable v)"},
	})
	const want = `unsupported: make-network-process (2)
  socket wire

error: (void-variable v) (1)
  wrong

loads here, but not in Emacs (1)
  only-here

Of 6 libraries, 4 load in Emacs, and 1 of those load here (25.0%).
`
	if err != nil || got.String() != want {
		t.Errorf("error %v; got:\n%s", err, &got)
	}
}
