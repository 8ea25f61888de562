package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/session"
)

// Profile counts the instructions of a run.
type Profile struct {
	JSON     bool
	Top      int    // rows in each table of text; 0 for all
	Coverage bool   // list what never ran
	Pprof    string // a file to write
}

// tally is how often each instruction ran in one context.
type tally struct {
	*session.Context
	calls  int64
	counts []int64
}

// Do runs the expression, and prints its counts.
func (p *Profile) Do(s *session.Session, out Output) error {
	contexts, err := s.Profile()
	if err != nil || s.Stop().Loading {
		return err
	}
	var tallies []*tally
	for _, c := range contexts {
		tallies = append(tallies, &tally{c, c.Tally.Calls, c.Tally.Counts()})
	}
	sum := summarize(tallies, s.Routines())
	if p.JSON {
		_ = safetext.JSON(out).Encode(sum)
	} else {
		p.print(out, sum)
	}
	if p.Pprof == "" {
		return nil
	}
	return errors.Join(out.Flush(), writePprof(p.Pprof, tallies, s.Snapshot().File))
}

// summary is a whole profile, as it is in JSON.
type summary struct {
	Instructions int64           `json:"instructions"`
	Functions    []functionCount `json:"functions"`
	Opcodes      []opcodeCount   `json:"opcodes"`
	// Covered of the Size instructions in the file's functions ran.
	Covered int `json:"covered"`
	Size    int `json:"size"`
}

type functionCount struct {
	Name         string `json:"name"`
	Calls        int64  `json:"calls"`
	Instructions int64  `json:"instructions"` // in the function itself
	Total        int64  `json:"total"`        // with what it calls
	Covered      int    `json:"covered"`
	Size         int    `json:"size"`
	// Missed has the first and last pc of each stretch that never ran.
	Missed [][2]int32 `json:"missed"`
	Own    bool       `json:"own"`
}

type opcodeCount struct {
	Op    string `json:"op"`
	Count int64  `json:"count"`
}

func summarize(tallies []*tally, inFile []session.Routine) summary {
	sum := summary{Functions: []functionCount{}, Opcodes: []opcodeCount{}}
	merged, totals := mergeByRoutine(tallies)
	ran, byOp := map[string]bool{}, map[string]int64{}
	for _, t := range merged {
		f := countFunction(t)
		f.Total, ran[f.Name] = totals[t.Routine], ran[f.Name] || f.Own
		sum.Functions, sum.Instructions = append(sum.Functions, f), sum.Instructions+f.Instructions
		for i, n := range t.counts {
			byOp[t.Instructions[i].Op.String()] += n
		}
	}
	for _, routine := range inFile {
		if !ran[routine.Name] {
			idle := &tally{Context: &session.Context{Routine: &routine}, counts: make([]int64, len(routine.Instructions))}
			sum.Functions = append(sum.Functions, countFunction(idle))
		}
	}
	for _, f := range sum.Functions {
		if f.Own {
			sum.Covered, sum.Size = sum.Covered+f.Covered, sum.Size+f.Size
		}
	}
	for op, n := range byOp {
		if n > 0 {
			sum.Opcodes = append(sum.Opcodes, opcodeCount{op, n})
		}
	}
	slices.SortStableFunc(sum.Functions, func(a, b functionCount) int { return cmp.Compare(b.Instructions, a.Instructions) })
	slices.SortFunc(sum.Opcodes, func(a, b opcodeCount) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Op, b.Op)) })
	return sum
}

// mergeByRoutine adds up the contexts of each routine, and the instructions that
// ran while it was anywhere on the stack.
func mergeByRoutine(tallies []*tally) (merged []*tally, totals map[*session.Routine]int64) {
	byRoutine, counted := map[*session.Routine]*tally{}, map[*session.Routine]*tally{}
	totals = map[*session.Routine]int64{}
	for _, t := range tallies {
		into := byRoutine[t.Routine]
		if into == nil {
			into = &tally{Context: t.Context, counts: make([]int64, len(t.counts))}
			byRoutine[t.Routine], merged = into, append(merged, into)
		}
		into.calls += t.calls
		var own int64
		for i, n := range t.counts {
			into.counts[i], own = into.counts[i]+n, own+n
		}
		for c := t.Context; c != nil; c = c.Caller {
			if counted[c.Routine] != t { // A recursive function counts once.
				counted[c.Routine], totals[c.Routine] = t, totals[c.Routine]+own
			}
		}
	}
	return merged, totals
}

func countFunction(t *tally) functionCount {
	f := functionCount{Name: t.Name, Calls: t.calls, Size: len(t.counts), Missed: [][2]int32{}, Own: t.Own}
	for i, n := range t.counts {
		switch pc := t.Instructions[i].PC; {
		case n > 0:
			f.Instructions, f.Covered = f.Instructions+n, f.Covered+1
		case i > 0 && t.counts[i-1] == 0:
			f.Missed[len(f.Missed)-1][1] = pc
		default:
			f.Missed = append(f.Missed, [2]int32{pc, pc})
		}
	}
	return f
}

func percent[N int | int64](part, whole N) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func (p *Profile) print(out io.Writer, sum summary) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%d instructions\n\nself\tshare\ttotal\tcalls\tcovered\t  function\n", sum.Instructions)
	ran := slices.DeleteFunc(slices.Clone(sum.Functions), func(f functionCount) bool { return f.Instructions == 0 })
	printTop(table, ran, p.Top, func(f functionCount) string {
		return fmt.Sprintf("%d\t%s\t%d\t%d\t%d/%d\t  %s", f.Instructions, percent(f.Instructions, sum.Instructions),
			f.Total, f.Calls, f.Covered, f.Size, safetext.Line(f.Name))
	})
	fmt.Fprint(table, "\ncount\tshare\t  opcode\n")
	printTop(table, sum.Opcodes, p.Top, func(o opcodeCount) string {
		return fmt.Sprintf("%d\t%s\t  %s", o.Count, percent(o.Count, sum.Instructions), o.Op)
	})
	_ = table.Flush()
	if sum.Size > 0 {
		fmt.Fprintf(out, "\ncoverage: %s, %d of the %d instructions in the file's functions\n", percent(sum.Covered, sum.Size), sum.Covered, sum.Size)
	}
	for _, f := range sum.Functions {
		if p.Coverage && f.Own && f.Covered < f.Size {
			fmt.Fprintf(out, "  %s: %s\n", safetext.Line(f.Name), describeMissed(f))
		}
	}
}

func printTop[T any](table *tabwriter.Writer, rows []T, top int, spell func(T) string) {
	for i, row := range rows {
		if i == top && top > 0 {
			fmt.Fprintf(table, "(%d more; --top 0 shows all)\n", len(rows)-top)
			return
		}
		fmt.Fprintln(table, spell(row))
	}
}

func describeMissed(f functionCount) string {
	if f.Covered == 0 {
		return "never called"
	}
	stretches := make([]string, len(f.Missed))
	for i, pcs := range f.Missed {
		if stretches[i] = fmt.Sprint(pcs[0]); pcs[1] != pcs[0] {
			stretches[i] += fmt.Sprint("-", pcs[1])
		}
	}
	return "never ran pc " + strings.Join(stretches, ", ")
}
