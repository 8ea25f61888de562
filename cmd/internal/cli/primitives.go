package cli

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"

	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
)

const lineWidth = 80

// PrimitiveList is the work of "elcdbg primitives".
type PrimitiveList struct {
	OnlyUnsupported, JSON bool
}

// Write lists the primitives of a setup's Emacs.
func (l PrimitiveList) Write(w io.Writer, setup *loader.Setup) error {
	out := bufio.NewWriter(w)
	all := setup.Primitives()
	lacking := slices.DeleteFunc(slices.Clone(all), func(p loader.Primitive) bool { return p.Supported })
	shown := all
	if l.OnlyUnsupported {
		shown = lacking
	}
	if l.JSON {
		encoder := safetext.JSON(out)
		for _, p := range shown {
			if err := encoder.Encode(map[string]any{"name": p.Name, "family": p.Family, "supported": p.Supported}); err != nil {
				return err
			}
		}
		return out.Flush()
	}

	writeFamilies(out, shown)
	if setup.Release() == "" {
		fmt.Fprintf(out, "%d primitives are supported. Name an Emacs to see which of its own are not.\n", len(all))
	} else {
		fmt.Fprintf(out, "%d of the %d primitives of Emacs %s are supported.\n", len(all)-len(lacking), len(all), setup.Release())
	}
	return out.Flush()
}

func writeFamilies(w io.Writer, primitives []loader.Primitive) {
	groups := map[string][]string{}
	for _, p := range primitives {
		heading := "unsupported: " + p.Family
		if p.Supported {
			heading = "supported: " + p.Family
		}
		groups[heading] = append(groups[heading], p.Name)
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(w, "%s (%d)\n", heading, len(groups[heading]))
		line := " "
		for _, name := range groups[heading] {
			if len(line)+len(name) >= lineWidth {
				fmt.Fprintln(w, line)
				line = " "
			}
			line += " " + name
		}
		fmt.Fprint(w, line, "\n\n")
	}
}
