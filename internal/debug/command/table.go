package command

import (
	"elcdbg/breakpoints"
	"elcdbg/internal/debug/session"
	"elcdbg/loader"
)

// Groups returns the table of commands.
func Groups() []Group {
	return []Group{
		{"Going forwards", forwards()},
		{"Going backwards", backwards()},
		{"Asking", asking()},
		{"Stopping", stopping()},
		{"Looking", looking()},
		{"Changing the run", changing()},
		{"The session", general()},
	}
}

func forwards() []Command {
	return []Command{{
		Name: "step", Aliases: []string{"s"}, Args: "[N]", Help: "run one instruction, or N",
		Detail: "It enters calls, and passes over autoloads.",
		Keys:   runs("step", "s", " "), run: counted((*session.Session).Step),
	}, {
		Name: "next", Aliases: []string{"n"}, Args: "[N]", Help: "step over calls",
		Detail: "It stays in the selected frame until that returns or is thrown out of.",
		Keys:   runs("next", "n"), run: repeated((*session.Session).Next),
	}, {
		Name: "finish", Aliases: []string{"f"}, Args: "[N]", Help: "run until the frame is left",
		Detail: "It stops in the nearest compiled caller, so from a callback it finishes the whole `mapcar`.",
		Keys:   runs("finish", "f"), run: repeated((*session.Session).Finish),
	}, {
		Name: "continue", Aliases: []string{"c"}, Args: "[N]", Help: "run to the next stop",
		Detail: "From an error, it lets the error unwind the run.",
		Keys:   runs("continue", "c"), run: repeated((*session.Session).Continue),
	}, {
		Name: "until", Args: "PC", Help: "run to an instruction of this frame",
		Detail: "It also stops if the frame is left first.",
		Keys:   []Key{{Names: []string{"t"}, Help: "run to the cursor", Action: UntilCursor}},
		run:    numbered((*session.Session).Until),
	}, {
		Name: "step-line", Aliases: []string{"L"}, Args: "[N]", Help: "run to another source line",
		Detail: "It enters calls, but passes over Emacs's own library unless it starts in that file.",
		Keys:   runs("step-line", "L"), run: repeated((*session.Session).StepLine),
	}, {
		Name: "next-line", Aliases: []string{"l"}, Args: "[N]", Help: "run to another source line, over calls",
		Keys: runs("next-line", "l"), run: repeated((*session.Session).NextLine),
	}, {
		Name: "step-form", Aliases: []string{"."}, Args: "[N]", Help: "run to before or after a source form",
		Detail: "After a form or a variable it shows the value, as Edebug does. It enters calls as `step-line` does.",
		Keys:   runs("step-form", "."), run: repeated((*session.Session).StepForm),
	}, {
		Name: "next-form", Aliases: []string{"]"}, Args: "[N]", Help: "run over a source form, and show its value",
		Keys: runs("next-form", "]"), run: repeated((*session.Session).NextForm),
	}}
}

func backwards() []Command {
	return []Command{{
		Name: "back", Aliases: []string{"S"}, Args: "[N]", Help: "go back one instruction, or N",
		Keys: runs("back", "S"), run: counted((*session.Session).Back),
	}, {
		Name: "reverse-next", Aliases: []string{"N", "rn"}, Args: "[N]", Help: "go back over calls",
		Keys: runs("reverse-next", "N"), run: repeated((*session.Session).ReverseNext),
	}, {
		Name: "previous-line", Args: "[N]", Help: "go back to the start of the source line before, over calls",
		run: repeated((*session.Session).PreviousLine),
	}, {
		Name: "back-form", Aliases: []string{","}, Args: "[N]", Help: "go back to before or after a source form",
		Keys: runs("back-form", ","), run: repeated((*session.Session).BackForm),
	}, {
		Name: "reverse-finish", Aliases: []string{"F", "rf"}, Args: "[N]", Help: "go back to the call of this frame",
		Keys: runs("reverse-finish", "F"), run: repeated((*session.Session).ReverseFinish),
	}, {
		Name: "reverse-continue", Aliases: []string{"C", "rc"}, Args: "[N]", Help: "go back to the previous stop",
		Detail: "With no breakpoint or watch on the way, it goes to the start.",
		Keys:   runs("reverse-continue", "C"), run: repeated((*session.Session).ReverseContinue),
	}, {
		Name: "goto", Args: "CLOCK", Help: "go to a moment of the run, earlier or later",
		Detail: "Breakpoints on the way do not stop it.",
		run:    numbered((*session.Session).Goto),
	}}
}

func stopping() []Command {
	return []Command{{
		Name: "break", Aliases: []string{"b"}, Args: "SPEC", Help: "set a breakpoint",
		Keys: []Key{
			{Names: []string{"b"}, Help: "toggle a breakpoint here", Action: BreakAtCursor},
			{Names: []string{"o"}, Help: "toggle one on this opcode", Action: BreakOnOpcode},
		},
		complete: places, run: breakWith(breakpoints.Breakpoint{}),
	}, {
		Name: "tbreak", Args: "SPEC", Help: "set a breakpoint that stops once",
		complete: places, run: breakWith(breakpoints.Breakpoint{Once: true}),
	}, {
		Name: "log", Args: "SPEC", Help: "print a line at each hit, and go on",
		complete: places, run: breakWith(breakpoints.Breakpoint{Log: true}),
	}, {
		Name: "watch", Args: "VARIABLE|(EXPR)", Help: "stop after a variable is set, bound or unbound, or a value changes",
		Detail:   "With an expression it is `break change:EXPR`. It takes `in`, `hit` and `if` as a breakpoint does.",
		complete: variables, run: watch,
	}, {
		Name: "breakpoints", Aliases: []string{"B"}, Help: "list the breakpoints",
		Keys: []Key{{Names: []string{"B"}, Help: "manage breakpoints", Action: ListBreakpoints}},
		run:  showing(listBreakpoints),
	}, {
		Name: "delete", Args: "N...|all", Help: "delete breakpoints",
		run: eachBreakpoint("deleted", (*session.Session).Delete),
	}, {
		Name: "enable", Args: "N...|all", Help: "switch breakpoints on",
		run: eachBreakpoint("enabled", func(s *session.Session, id int) error { return s.Enable(id, true) }),
	}, {
		Name: "disable", Args: "N...|all", Help: "switch breakpoints off",
		run: eachBreakpoint("disabled", func(s *session.Session, id int) error { return s.Enable(id, false) }),
	}}
}

func looking() []Command {
	return []Command{{
		Name: "print", Aliases: []string{"p", "e"}, Args: "EXPR", Help: "evaluate in the selected frame",
		Detail:   "Whatever EXPR changes is taken back, so the run stays as it was.",
		Keys:     []Key{{Names: []string{"e"}, Help: "evaluate", Action: Prompt, Line: "print "}},
		complete: symbols, run: printValue,
	}, {
		Name: "inspect", Args: "EXPR", Help: "show a value as a tree",
		Detail:   "Records have their slots' names, keymaps their keys', and objects that are `eq` share a mark such as `#1`.",
		complete: symbols, run: inspect,
	}, {
		Name: "display", Args: "EXPR", Help: "print EXPR at each stop",
		complete: symbols, run: display,
	}, {
		Name: "undisplay", Args: "N", Help: "stop displaying an expression", run: undisplay,
	}, {
		Name: "backtrace", Aliases: []string{"bt"}, Help: "list the frames", run: showing(listFrames),
	}, {
		Name: "frame", Args: "N", Help: "select a frame; 0 is the innermost", run: numbered((*session.Session).Select),
	}, {
		Name: "up", Aliases: []string{"u"}, Args: "[N]", Help: "select the caller",
		Keys: runs("up", "u"), run: counted((*session.Session).Up),
	}, {
		Name: "down", Aliases: []string{"d"}, Args: "[N]", Help: "select the callee",
		Keys: runs("down", "d"), run: counted(func(s *session.Session, n int) error { return s.Up(-n) }),
	}, {
		Name: "list", Args: "[FUNCTION]", Help: "list the frame's code, or a function's",
		complete: functions, run: list,
	}, {
		Name: "source", Aliases: []string{"v"}, Args: "[FUNCTION]", Help: "show the source of the frame, or of a function",
		Detail: "It switches source maps on, as `--source` does: real Emacs compiles the `.el` beside each file " +
			"that is stepped into, which runs its macros.",
		Keys:     []Key{{Names: []string{"v"}, Help: "show or hide the source", Action: ToggleSource}},
		complete: functions, run: source,
	}, {
		Name: "stages", Args: "[FUNCTION]", Help: "show a function after each stage of the compiler",
		Detail:   "Real Emacs compiles the `.el` beside its file, which runs the macros.",
		Keys:     []Key{{Names: []string{"I"}, Help: "show or hide the stages", Action: ToggleStages}},
		complete: functions, run: stages,
	}, {
		Name: "locals", Help: "show the frame's lexical variables", run: showing(listLocals),
	}, {
		Name: "stack", Help: "show the frame's stack", run: showing(listStack),
	}, {
		Name: "constants", Help: "show the frame's constants", run: showing(listConstants),
	}, {
		Name: "bindings", Help: "show bindings, cleanups and handlers", run: showing(listBindings),
	}, {
		Name: "jumps", Help: "show the jumps and how often each was taken", run: showing(listJumps),
	}, {
		Name: "buffer", Help: "show the current buffer around point, with properties and overlays", run: showing(showBuffer),
	}, {
		Name: "processes", Help: "list the programs and connections, and what was not allowed", run: listProcesses,
	}, {
		Name: "threads", Help: "list the threads, and where each is", run: listThreads,
	}, {
		Name: "counts", Help: "toggle counts of how often each instruction ran",
		Detail: "Code that never ran has a dash. Counting makes a run slower.",
		Keys:   runs("counts", "#"), run: toggleCounts,
	}, {
		Name: "limple", Help: "toggle showing code as LIMPLE, the native compiler's first form",
		Detail: "It applies to the code pane and to `list`. Steps still go by byte-code instructions.",
		Keys:   runs("limple", "i"), run: toggleLimple,
	}, {
		Name: "findings", Help: "list the faults that `check` finds in the file", run: listFindings,
	}, {
		Name: "state", Help: "print the position as one line of JSON", run: state,
	}}
}

func changing() []Command {
	return []Command{{
		Name: "set", Args: "$N|VARIABLE EXPR", Help: "change a stack slot, an argument or a variable",
		Detail:   "The change is part of history: it happens again when the run passes here. What lay ahead is forgotten.",
		complete: symbols, run: set,
	}, {
		Name: "return", Args: "EXPR", Help: "leave the frame with a value",
		Detail:   "Cleanups run. At an unsupported primitive, EXPR stands for its result. Like `set`, it is part of history.",
		Keys:     []Key{{Names: []string{"R"}, Help: "return a value", Action: Prompt, Line: "return "}},
		complete: symbols, run: textual((*session.Session).Return),
	}, {
		Name: "skip", Help: "abandon the top-level form that is loading",
		Keys: runs("skip", "X"), run: plain((*session.Session).Skip),
	}}
}

func general() []Command {
	return []Command{{
		Name: "call", Args: "EXPR", Help: "evaluate EXPR, paused at its first instruction",
		Detail:   "What earlier calls did stays if they finished; a call in progress is taken back.",
		Keys:     []Key{{Names: []string{"p"}, Help: "pick a function", Action: Pick}},
		complete: symbols, run: textual((*session.Session).Call),
	}, {
		Name: "keys", Args: "KEYS", Help: "type KEYS, paused at the first instruction that they run",
		Detail: "KEYS are written as for `kbd`, and go through the command loop. Otherwise it is like `call`.",
		run:    textual(func(s *session.Session, keys string) error { return s.Call(loader.KeysExpression(keys)) }),
	}, {
		Name: "restart", Aliases: []string{"r"}, Help: "load the file again and start EXPR afresh",
		Detail: "Breakpoints and displays stay.",
		Keys:   runs("restart", "r"), run: plain((*session.Session).Restart),
	}, {
		Name: "functions", Help: "list the functions of the file and its package", run: listFunctions,
	}, {
		Name: "save", Args: "FILE", Help: "write the run so far to a file, for `elcdbg replay`",
		Detail: "It holds what the run has read, with your edits, breakpoints and source maps. `elcdbg info FILE` lists that.",
		run:    save,
	}, {
		Name: "help", Aliases: []string{"h", "?"}, Args: "[COMMAND]", Help: "list the commands, or explain one",
		Keys:     []Key{{Names: []string{"?"}, Help: "help", Action: ShowHelp}},
		complete: commands, run: help,
	}, {
		Name: "quit", Aliases: []string{"q"}, Help: "leave the debugger",
		Keys: runs("quit", "q"),
		run:  func(*session.Session, string) (Result, error) { return Result{Quit: true}, nil },
	}}
}
