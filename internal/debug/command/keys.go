package command

import (
	"slices"
	"strconv"
	"strings"
)

// Key is what a key does on the screen.
type Key struct {
	Names  []string // as Bubble Tea spells them
	Help   string
	Action Action
	Line   string // for Run, the command; for Prompt, the text to start with
}

// Action is the part of a key's work that only the screen can do.
type Action int

// The actions.
const (
	Run Action = iota // execute Key.Counted
	Prompt
	UntilCursor
	BreakAtCursor
	BreakOnOpcode
	BlameAtCursor // blame what the cursor is on, or go further back
	OriginAtCursor
	ListBreakpoints
	ToggleSource
	ToggleStages
	Pick
	ShowHelp
	Search
	SearchAgain
	NextPane
	PreviousPane
	Open
	Close
	CursorUp
	CursorDown
	ScrollLeft
	ScrollRight
	PageUp
	PageDown
	CursorFirst
	CursorLast
	Zoom
	HidePane
	ListPanes
	Taller
	Shorter
	Wider
	Narrower
	ResetPanes
	ListNotices
	Interrupt
	Suspend
	Redraw
)

// ScreenKeys returns the keys that belong to no command. Digits, which make
// a count, are not among them.
func ScreenKeys() []Key {
	return []Key{
		{Names: []string{":"}, Help: "type a command", Action: Prompt},
		{Names: []string{"/"}, Help: "search", Action: Search},
		{Names: []string{"ctrl+s"}, Help: "find the next match", Action: SearchAgain},
		{Names: []string{"tab"}, Help: "next pane", Action: NextPane},
		{Names: []string{"shift+tab"}, Help: "previous pane", Action: PreviousPane},
		{Names: []string{"z"}, Help: "give the pane the whole screen", Action: Zoom},
		{Names: []string{"H"}, Help: "hide the pane", Action: HidePane},
		{Names: []string{"P"}, Help: "choose which panes are shown", Action: ListPanes},
		{Names: []string{"+"}, Help: "make the pane taller", Action: Taller},
		{Names: []string{"-"}, Help: "make it shorter", Action: Shorter},
		{Names: []string{">"}, Help: "make it wider", Action: Wider},
		{Names: []string{"<"}, Help: "make it narrower", Action: Narrower},
		{Names: []string{"="}, Help: "show all panes, at their usual sizes", Action: ResetPanes},
		{Names: []string{"!"}, Help: "list the notices so far", Action: ListNotices},
		{Names: []string{"enter"}, Help: "open or follow", Action: Open},
		{Names: []string{"esc", "ctrl+g"}, Help: "close or go back", Action: Close},
		{Names: []string{"j", "down", "ctrl+n"}, Help: "move down", Action: CursorDown},
		{Names: []string{"k", "up", "ctrl+p"}, Help: "move up", Action: CursorUp},
		{Names: []string{"right", "ctrl+f"}, Help: "scroll right", Action: ScrollRight},
		{Names: []string{"left", "ctrl+b"}, Help: "scroll left", Action: ScrollLeft},
		{Names: []string{"pgdown", "ctrl+v"}, Help: "a page down", Action: PageDown},
		{Names: []string{"pgup", "alt+v"}, Help: "a page up", Action: PageUp},
		{Names: []string{"g", "home"}, Help: "to the first row", Action: CursorFirst},
		{Names: []string{"G", "end"}, Help: "to the last row", Action: CursorLast},
		{Names: []string{"ctrl+c"}, Help: "interrupt a run", Action: Interrupt},
		{Names: []string{"ctrl+z"}, Help: "suspend", Action: Suspend},
		{Names: []string{"ctrl+l"}, Help: "redraw", Action: Redraw},
	}
}

// KeyFor finds what the key of that name does.
func KeyFor(name string) (Key, bool) {
	keys := ScreenKeys()
	for _, c := range all() {
		keys = append(keys, c.Keys...)
	}
	for _, k := range keys {
		if slices.Contains(k.Names, name) {
			return k, true
		}
	}
	return Key{}, false
}

// Counted returns the line that a Run key executes after the user typed
// count, which is 0 for none. A command that takes no count ignores it.
func (k Key) Counted(count int) string {
	if c, err := lookup(k.Line); err != nil || c.Args != "[N]" || count == 0 {
		return k.Line
	}
	return k.Line + " " + strconv.Itoa(count)
}

// Labels spells the key's names for the user.
func (k Key) Labels() []string {
	spell := strings.NewReplacer(" ", "space", "ctrl+", "C-", "alt+", "M-", "shift+", "S-")
	labels := make([]string, len(k.Names))
	for i, name := range k.Names {
		labels[i] = spell.Replace(name)
	}
	return labels
}

func runs(line string, names ...string) []Key {
	return []Key{{Names: names, Help: line, Line: line}}
}
