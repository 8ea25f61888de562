package diff

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"elcdbg/internal/analysis/listing"
	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
)

// printer writes a report for a reader. Write errors wait in the bufio.Writer.
type printer struct {
	out     *bufio.Writer
	context int
	colour  bool
}

// line prints one line, coloured by the mark that it starts with.
func (p printer) line(format string, args ...any) {
	text := strings.TrimRight(safetext.Line(fmt.Sprintf(format, args...)), " ")
	switch {
	case p.colour && strings.HasPrefix(text, "-"):
		text = "\x1b[31m" + text + "\x1b[m"
	case p.colour && strings.HasPrefix(text, "+"):
		text = "\x1b[32m" + text + "\x1b[m"
	}
	_, _ = p.out.WriteString(text + "\n")
}

func (p printer) header(titles [2]string) {
	p.line("--- %s", titles[0])
	p.line("+++ %s", titles[1])
}

func (p printer) result(r *Result) {
	for _, pair := range r.Pairs {
		p.pair(pair)
	}
	if r.Forms != nil {
		p.line("")
		p.line("top-level forms that are not compiled")
		p.forms(r.Forms)
	}
	p.line("")
	if r.Differs() {
		p.sizes(r)
		p.line("")
	}
	p.line("%s", r.tally())
}

func heading(f *loader.Function) string {
	kind, signature := listing.Heading(f)
	return kind + " " + signature
}

func (p printer) pair(pair *Pair) {
	if !pair.Changed() || pair.Rows == nil && len(pair.Traits) == 1 && pair.Traits[0].Name == stackTrait {
		return // a changed depth is in the table of sizes
	}
	p.line("")
	switch {
	case pair.New == nil:
		p.line("- %s: only in the old build", heading(pair.Old))
	case pair.Old == nil:
		p.line("+ %s: only in the new build", heading(pair.New))
	case pair.Old.Name != pair.New.Name:
		p.line("%s, which was %s", heading(pair.New), pair.Old.Name)
	default:
		p.line("%s", heading(pair.New))
	}
	for _, t := range pair.Traits {
		if t.Name != stackTrait {
			before, after := abridgeBoth(t.Old, t.New)
			p.line("- %s: %s", t.Name, before)
			p.line("+ %s: %s", t.Name, after)
		}
	}
	for i, hunk := range hunks(pair.Rows, p.context) {
		if i > 0 {
			p.line("%12s", "...")
		}
		for j, operand := range abridgeOperands(hunk) {
			p.row(hunk[j], operand)
		}
	}
}

func (r Row) mark() string {
	switch {
	case r.NewPC == none:
		return "-"
	case r.OldPC == none:
		return "+"
	}
	return " "
}

func (p printer) row(r Row, operand string) {
	pcs := [2]string{}
	for side, pc := range []int{r.OldPC, r.NewPC} {
		if pc != none && r.Op != caseOp {
			pcs[side] = strconv.Itoa(pc)
		}
	}
	switch {
	case r.Label != "":
		p.line("%s %s:", r.mark(), r.Label)
	case r.Note != "":
		p.line("%s %5s %5s  %-15s %-3s ; %s", r.mark(), pcs[0], pcs[1], r.Op, operand, r.Note)
	default:
		p.line("%s %5s %5s  %-15s %s", r.mark(), pcs[0], pcs[1], r.Op, operand)
	}
}

func (p printer) forms(rows []Row) {
	for _, hunk := range hunks(rows, 0) {
		for i, form := range abridgeOperands(hunk) {
			p.line("%s %s", hunk[i].mark(), form)
		}
	}
}

// hunks returns the runs of changed rows, each with some rows of context.
func hunks(rows []Row, context int) (list [][]Row) {
	context = min(context, len(rows))
	start, end := 0, 0
	for i, row := range rows {
		if !row.Changed() {
			continue
		}
		if end == 0 || i-context > end {
			if end > 0 {
				list = append(list, rows[start:end])
			}
			start = max(0, i-context)
		}
		end = min(len(rows), i+context+1)
	}
	if end > 0 {
		list = append(list, rows[start:end])
	}
	return list
}

const (
	// longestValue is where the text of a value is cut. JSON has it whole.
	longestValue = 120
	// lead is the text that is kept before the place where two long values differ.
	lead = 30
)

// abridgeOperands cuts the long operands of a hunk. Those that are cut before the
// place where they differ from a counterpart show that place instead.
func abridgeOperands(hunk []Row) []string {
	operands, waiting := make([]string, len(hunk)), map[string][]int{}
	for i, row := range hunk {
		operands[i] = abridge(row.Operand, 0)
		if len(row.Operand) <= longestValue {
			continue
		}
		opening := row.Operand[:longestValue-lead]
		if queue := waiting[opening]; row.NewPC == none {
			waiting[opening] = append(queue, i)
		} else if row.OldPC == none && len(queue) > 0 {
			operands[queue[0]], operands[i] = abridgeBoth(hunk[queue[0]].Operand, row.Operand)
			waiting[opening] = queue[1:]
		}
	}
	return operands
}

// Abridge cuts long texts to fit a line, and keeps in view where they first differ.
func Abridge(texts ...string) []string {
	// What the least and the greatest have in common, all have.
	a, b, common := slices.Min(texts), slices.Max(texts), 0
	for a != b && common < len(a) && a[common] == b[common] {
		common++
	}
	short := make([]string, len(texts))
	for i, text := range texts {
		short[i] = abridge(text, common)
	}
	return short
}

func abridgeBoth(a, b string) (string, string) {
	short := Abridge(a, b)
	return short[0], short[1]
}

// abridge cuts a long text, and keeps the byte at an offset in view.
func abridge(text string, offset int) string {
	boundary := func(i int) int {
		for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
			i--
		}
		return i
	}
	if len(text) > longestValue && offset > longestValue-lead {
		text = text[:boundary(lead)] + "…" + text[boundary(offset-lead):]
	}
	if len(text) > longestValue {
		text = text[:boundary(longestValue)] + "…"
	}
	return text
}

// size is what a function, or a whole build, takes.
type size struct {
	Bytes        int `json:"bytes"`
	Instructions int `json:"instructions"`
	Constants    int `json:"constants"`
	MaxDepth     int `json:"max_depth"`
}

func sizeOf(f *loader.Function) *size {
	if f == nil {
		return nil
	}
	return &size{len(f.Bytes()), bytecode.Count(f.Bytes()), len(f.Constants), f.MaxDepth}
}

func (s *size) add(more *size) {
	if more != nil {
		*s = size{s.Bytes + more.Bytes, s.Instructions + more.Instructions, s.Constants + more.Constants, max(s.MaxDepth, more.MaxDepth)}
	}
}

func (s *size) cells() [4]string {
	if s == nil {
		return [4]string{"none", "none", "none", "none"}
	}
	return [4]string{strconv.Itoa(s.Bytes), strconv.Itoa(s.Instructions), strconv.Itoa(s.Constants), strconv.Itoa(s.MaxDepth)}
}

func (p printer) sizes(r *Result) {
	const layout = "%15s %15s %13s %11s  %s"
	row := func(before, after *size, name string) {
		cells, others := before.cells(), after.cells()
		for i, other := range others {
			if cells[i] != other {
				cells[i] += " → " + other
			}
		}
		p.line(layout, cells[0], cells[1], cells[2], cells[3], name)
	}
	p.line(layout, "bytes", "instructions", "constants", "stack", "")
	for _, pair := range r.Pairs {
		if pair.Changed() {
			row(sizeOf(pair.Old), sizeOf(pair.New), pair.Function().Name)
		}
	}
	t := r.tally()
	row(&t.Old, &t.New, "in all")
}

// tally sums up a Result.
type tally struct {
	Same    int  `json:"same"`
	Changed int  `json:"changed"`
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Forms   bool `json:"forms_changed"`
	Old     size `json:"old"`
	New     size `json:"new"`
}

func (r *Result) tally() (t tally) {
	t.Forms = r.Forms != nil
	for _, pair := range r.Pairs {
		t.Old.add(sizeOf(pair.Old))
		t.New.add(sizeOf(pair.New))
		switch {
		case pair.Old == nil:
			t.Added++
		case pair.New == nil:
			t.Removed++
		case pair.Changed():
			t.Changed++
		default:
			t.Same++
		}
	}
	return t
}

// Differs reports whether the builds differ at all.
func (r *Result) Differs() bool {
	t := r.tally()
	return t.Forms || t.Same < len(r.Pairs)
}

func (t tally) String() string {
	text := fmt.Sprintf("Code objects: %d changed, %d added, %d removed, %d the same.", t.Changed, t.Added, t.Removed, t.Same)
	if t.Forms {
		text += " Top-level forms differ."
	}
	return text
}
