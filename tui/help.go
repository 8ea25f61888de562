package tui

import (
	"strings"

	"elcdbg/internal/debug/command"
)

const helpTitle = "Help"

var legend = []hint{
	{"▶", "the instruction that runs next"},
	{"● ○", "a breakpoint, on or off"},
	{"▸", "what that instruction uses: operands, a constant, a jump"},
	{"*", "changed by the last motion"},
	{"✖ !", "an error or a warning that check finds; put the cursor on it to read it"},
	{"›", "the cursor"},
	{"▮ ▯", "point and the mark"},
	{"⟦ ⟧ ⟨ ⟩", "the limits of narrowing, and of an overlay; text with properties is underlined"},
	{"‸", "where the last motion deleted text"},
}

var mouseHelp = []hint{
	{"click", "select a row; click again to open it"},
	{"margin", "a click at the left of the code toggles a breakpoint"},
	{"timeline", "a click on the bar at the top goes to that moment"},
	{"wheel", "scroll the pane under the pointer"},
}

// helpTable is made from the table of commands.
func helpTable(_ *scene, width int) table {
	const keyWidth, commandWidth = 9, 24
	var rows []row
	details := map[int]command.Command{}
	heading := func(title string) {
		rows = append(append(rows, choose(len(rows) > 0, []row{nil}, nil)...), row{{title, strong}})
	}
	entry := func(keys string, width int, rest ...span) {
		rows = append(rows, join(row{gap}, column(span{keys, accent}, width), rest))
	}
	for _, g := range command.Groups() {
		heading(g.Title)
		for _, c := range g.Commands {
			synopsis := column(span{":" + strings.TrimSpace(c.Name+" "+c.Args), flow}, min(commandWidth, width/3))
			for _, k := range choose(len(c.Keys) > 0, c.Keys, []command.Key{{}}) {
				details[len(rows)] = c
				entry(strings.Join(k.Labels(), " "), keyWidth, append(synopsis, span{text: choose(k.Action == command.Run, c.Help, k.Help)})...)
			}
		}
	}
	heading("Moving about")
	for _, k := range command.ScreenKeys() {
		entry(strings.Join(k.Labels(), " "), 2*keyWidth, span{text: k.Help})
	}
	entry("0-9", 2*keyWidth, span{text: "a count for the next key: 20s steps twenty times"})
	for i, section := range [][]hint{mouseHelp, legend} {
		heading(choose(i == 0, "The mouse", "Marks"))
		for _, h := range section {
			entry(h.key, keyWidth, span{text: h.does})
		}
	}
	return table{
		title: helpTitle, length: len(rows), anchor: 1, row: func(i int) row { return rows[i] },
		hints:   []hint{{"enter", "more on a command"}},
		caption: func(i int) row { return row{{details[i].Detail, plain}} },
		open: func(m *model, i int) {
			if c, ok := details[i]; ok {
				m.execute("help " + c.Name)
			}
		},
	}
}
