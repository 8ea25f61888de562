package libraries

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"elcdbg/internal/base/safetext"
)

// WriteJSON writes a line for each outcome.
func WriteJSON(w io.Writer, outcomes []Outcome) error {
	encoder := safetext.JSON(w)
	for _, o := range outcomes {
		if err := encoder.Encode(o); err != nil {
			return err
		}
	}
	return nil
}

// WriteSummary writes the libraries on which the two differ, by cause with the
// commonest first, and then the count.
func WriteSummary(w io.Writer, outcomes []Outcome) error {
	inEmacs, inBoth := 0, 0
	groups := map[string][]string{}
	for _, o := range outcomes {
		if o.InEmacs {
			inEmacs++
		}
		if o.InEmacs != o.Here {
			cause := cmp.Or(o.Cause, "loads here, but not in Emacs")
			groups[cause] = append(groups[cause], o.Library)
		} else if o.Here {
			inBoth++
		}
	}
	out := bufio.NewWriter(w)
	for _, cause := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
		return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(a, b))
	}) {
		fmt.Fprintf(out, "%s (%d)\n  %s\n\n", safetext.Line(cause), len(groups[cause]), safetext.Line(strings.Join(groups[cause], " ")))
	}
	fmt.Fprintf(out, "Of %d libraries, %d load in Emacs, and %d of those load here (%.1f%%).\n",
		len(outcomes), inEmacs, inBoth, 100*float64(inBoth)/float64(max(inEmacs, 1)))
	return out.Flush()
}
