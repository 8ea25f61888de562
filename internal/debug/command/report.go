package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// lines makes a Result of text that may come from the program.
func lines(list ...string) Result {
	safe := make([]string, len(list))
	for i, line := range list {
		safe[i] = strings.TrimRight(safetext.Line(line), " ")
	}
	return Result{Text: strings.Join(safe, "\n")}
}

// columns aligns rows of cells; with no rows it says none.
func columns(rows [][]string, none string) []string {
	if len(rows) == 0 {
		return []string{none}
	}
	const widest = 40 // one long value should not push every row apart
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(widest, len([]rune(cell))))
		}
	}
	list := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			if widths[i] > 0 {
				list[n] += fmt.Sprintf("%-*s  ", widths[i], cell)
			}
		}
	}
	return list
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Describe says in a few lines where and why the run is paused.
func Describe(s *session.Session) string {
	snap := s.Snapshot()
	head := snap.Stop.Summary
	if snap.Stop.Reason != view.Ready {
		head = fmt.Sprintf("[%d] %s", snap.Progress.Clock, head)
	}
	report := []string{head + when(snap.Stop.Within != "", ", in "+snap.Stop.Within)}
	if len(snap.Frames) > 0 {
		report = append(report, "  "+place(snap.Frames[snap.Selected])+"  "+snap.Explanation)
	}
	if line := currentLine(snap.Code, snap.Stop.Form); line != "" {
		report = append(report, "  "+line)
	}
	for _, note := range snap.Stop.Notes {
		report = append(report, "  "+note)
	}
	report = append(report, findingsHere(snap)...)
	for _, d := range snap.Displays {
		report = append(report, "  "+describeDisplay(d))
	}
	return lines(report...).Text
}

func place(f view.Frame) string {
	return f.Name + when(f.Kind == view.Compiled, "+"+strconv.Itoa(f.PC))
}

func describeDisplay(d view.Display) string {
	if d.Failed {
		return fmt.Sprintf("%d: %s fails: %s", d.ID, d.Expr, d.Value)
	}
	return fmt.Sprintf("%d: %s = %s", d.ID, d.Expr, d.Value)
}

func describeBreakpoint(b view.Breakpoint) string {
	return fmt.Sprintf("breakpoint %d: %s", b.ID, b.Spec) +
		when(b.Once, ", once") + when(b.Log, ", logging") + when(b.Disabled, ", disabled") +
		when(b.Hits > 0, fmt.Sprintf(", hit %d×", b.Hits))
}

func listBreakpoints(snap *view.Snapshot) []string {
	var rows [][]string
	for _, b := range snap.Breakpoints {
		rows = append(rows, []string{describeBreakpoint(b), b.Warning})
	}
	return columns(rows, "no breakpoints")
}

func listFrames(snap *view.Snapshot) []string {
	var rows [][]string
	for i, f := range snap.Frames {
		rows = append(rows, []string{when(i == snap.Selected, ">"), strconv.Itoa(i), place(f), f.Line, f.Args})
	}
	return columns(rows, "no frames")
}

func listStack(snap *view.Snapshot) []string {
	var rows [][]string
	for i, slot := range slices.Backward(snap.Stack) {
		rows = append(rows, []string{"$" + strconv.Itoa(i), slot.Name, slot.Value + when(slot.Boxed, " (boxed)"), when(slot.Role != "", "← "+slot.Role)})
	}
	return columns(rows, "the stack is empty")
}

var markSigns = map[view.Mark]string{view.MarkEnabled: "*", view.MarkDisabled: "o"}

const noCode = "no byte-code is running here"

func listCode(code *view.Code) []string {
	if code == nil {
		return []string{noCode}
	}
	if code.Limple != nil {
		return append([]string{code.Name + " " + code.Signature}, listLimple(code.Limple)...)
	}
	var rows [][]string
	for i, line := range code.Lines {
		count := "-"
		if line.Count > 0 {
			count = fmt.Sprintf("%d×", line.Count)
		}
		rows = append(rows, []string{
			markSigns[line.Breakpoint] + when(i == code.Current, ">"), when(code.Counted, count),
			fmt.Sprintf("%3d", line.PC), line.Label, line.Op, line.Operand + rulesOf(line),
		})
	}
	return append([]string{code.Name + " " + code.Signature}, columns(rows, "")...)
}

func listConstants(snap *view.Snapshot) []string {
	if snap.Code == nil {
		return []string{noCode}
	}
	var rows [][]string
	for i, c := range snap.Code.Constants {
		rows = append(rows, []string{when(c.InUse, ">"), strconv.Itoa(i), c.Value, when(c.Captured, "captured "+c.Name)})
	}
	return columns(rows, "no constants")
}

func listJumps(snap *view.Snapshot) []string {
	if snap.Code == nil {
		return []string{noCode}
	}
	var rows [][]string
	for _, j := range snap.Code.Jumps {
		rows = append(rows, []string{
			when(j.Next, ">"), j.Label, fmt.Sprintf("pc %d", j.To), fmt.Sprintf("from %d", j.From),
			j.Via + when(j.Key != "", " "+j.Key), fmt.Sprintf("taken %d×", j.Taken),
		})
	}
	return columns(rows, "no jumps")
}

func listBindings(snap *view.Snapshot) []string {
	var rows [][]string
	for _, b := range snap.Bindings {
		value := b.Value + when(b.Kind == view.Variable, " (was "+b.Shadows+")") + when(b.Buffer != "", " local to "+b.Buffer)
		rows = append(rows, []string{b.Name, value, when(b.Frame != "", "in "+b.Frame)})
	}
	for _, h := range snap.Handlers {
		rows = append(rows, []string{h.Kind, h.Tag, when(h.Frame != "", "→ "+h.Frame) + when(h.Target >= 0, "+"+strconv.Itoa(h.Target))})
	}
	return columns(rows, "no bindings or handlers")
}

func showBuffer(snap *view.Snapshot) []string {
	b := snap.Buffer
	if b == nil {
		return []string{"the code has not worked on text"}
	}
	head := fmt.Sprintf("%s: point %d, size %d", b.Name, b.Point, b.Size) +
		when(b.End-b.Begin < b.Size, fmt.Sprintf(", narrowed to %d-%d", b.Begin, b.End))
	head += when(b.Mark > 0, fmt.Sprintf(", mark %d", b.Mark)) + when(b.Mark > 0 && b.Active, " (active)")
	text := []rune(b.Text)
	point := b.Point - b.Start
	list := append([]string{head}, strings.Split(string(text[:point])+"▮"+string(text[point:]), "\n")...)
	const most = 20
	layers, distance := slices.Clone(b.Layers), func(l view.Layer) int { return max(0, l.From-b.Point, b.Point-l.To) }
	slices.SortStableFunc(layers, func(x, y view.Layer) int { return distance(x) - distance(y) })
	layers = layers[:min(len(layers), most)]
	slices.SortStableFunc(layers, func(x, y view.Layer) int { return x.From - y.From })
	for _, l := range layers {
		list = append(list, l.String())
	}
	if more := len(b.Layers) - most; more > 0 {
		list = append(list, fmt.Sprintf("… and %d more, further from point", more))
	}
	return list
}

func listTree(nodes []view.Node) []string {
	var list []string
	for _, n := range nodes {
		value := n.Value
		if n.Open {
			value = n.Type
		}
		list = append(list, strings.Repeat("  ", n.Depth)+when(n.Label != "", n.Label+": ")+value+
			when(n.Same > 0, "  #"+strconv.Itoa(n.Same)))
	}
	return list
}
