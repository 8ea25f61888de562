// Package commands holds the primitives of interactive calls, completion, the
// minibuffer, reading keys and keyboard macros.
package commands

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// Family is the primitives of commands.
var Family = vm.Family{
	Name: "commands",
	Primitives: []vm.Primitive{
		script.Def("commandp", 1, 2, commandp),
		script.Def("interactive-form", 1, 1, interactiveForm),
		script.Def("command-modes", 1, 1, commandModes),
		script.Def("prefix-numeric-value", 1, 1, prefixNumericValue),
		script.Def("call-interactively", 1, 3, callInteractively),
		script.Def("funcall-interactively", 1, lisp.Many, funcallInteractively),

		script.Def("try-completion", 2, 3, tryCompletion),
		script.Def("all-completions", 2, 4, allCompletions),
		script.Def("test-completion", 2, 3, testCompletion),
		script.Def("assoc-string", 2, 3, assocString),
		script.Def("internal-complete-buffer", 3, 3, completeBuffer),

		script.Def("read-from-minibuffer", 1, 7, readFromMinibuffer),
		script.Def("read-string", 1, 5, readString),
		script.Def("completing-read", 2, 8, completingRead),
		script.Def("read-buffer", 1, 4, readBuffer),
		script.Def("read-command", 1, 2, symbolReader("commandp", "nil")),
		script.Def("read-variable", 1, 2, symbolReader("custom-variable-p", "custom-variable-history")),
		script.Def("yes-or-no-p", 1, 1, yesOrNo),
		script.Def("minibufferp", 0, 2, minibufferp),
		script.Def("innermost-minibuffer-p", 0, 1, innermostMinibufferP),
		script.Def("minibuffer-innermost-command-loop-p", 0, 1, innermostCommandLoopP),
		script.Def("minibuffer-depth", 0, 0, minibufferDepth),
		script.Def("minibuffer-prompt", 0, 0, minibufferPrompt),
		script.Def("minibuffer-prompt-end", 0, 0, minibufferPromptEnd),
		script.Def("minibuffer-contents", 0, 0, contentsBy("buffer-substring")),
		script.Def("minibuffer-contents-no-properties", 0, 0, contentsBy("buffer-substring-no-properties")),
		script.Def("active-minibuffer-window", 0, 0, activeMinibufferWindow),
		script.Def("minibuffer-selected-window", 0, 0, minibufferSelectedWindow),
		script.Def("abort-minibuffers", 0, 0, abortMinibuffers),

		script.Def("read-event", 0, 3, readEvent),
		script.Def("read-char", 0, 3, charReader(false)),
		script.Def("read-char-exclusive", 0, 3, charReader(true)),
		script.Def("read-key-sequence", 1, 6, sequenceReader(keyString)),
		script.Def("read-key-sequence-vector", 1, 6, sequenceReader(keyVector)),
		script.Def("input-pending-p", 0, 1, inputPendingP),
		script.Def("discard-input", 0, 0, discardInput),
		script.Def("this-command-keys", 0, 0, thisCommandKeys(keyString)),
		script.Def("this-command-keys-vector", 0, 0, thisCommandKeys(keyVector)),
		script.Def("this-single-command-keys", 0, 0, thisSingleCommandKeys),
		script.Def("this-single-command-raw-keys", 0, 0, thisSingleCommandRawKeys),
		script.Def("set--this-command-keys", 1, 1, setThisCommandKeys),
		script.Def("clear-this-command-keys", 0, 1, clearThisCommandKeys),
		script.Def("recent-keys", 0, 1, recentKeys),
		script.Def("lossage-size", 0, 1, lossageSize),
		script.Def("current-input-mode", 0, 0, currentInputMode),
		script.Def("set-input-mode", 3, 4, setInputMode),
		script.Def("set-input-interrupt-mode", 1, 1, setInputMode),
		vm.Def("set-input-meta-mode", 1, 2, vm.Always(lisp.Nil)),
		vm.Def("set-output-flow-control", 1, 2, vm.Always(lisp.Nil)),
		vm.Def("set-quit-char", 1, 1, vm.Always(lisp.Nil)),
		vm.Def("current-idle-time", 0, 0, vm.Always(lisp.Nil)),
		script.Def("internal--track-mouse", 1, 1, trackMouse),

		script.Def("recursive-edit", 0, 0, recursiveEdit),
		script.Def("recursion-depth", 0, 0, recursionDepth),
		script.Def("exit-recursive-edit", 0, 0, editEnder(lisp.Nil)),
		script.Def("abort-recursive-edit", 0, 0, editEnder(lisp.T)),
		script.Def("top-level", 0, 0, topLevel),
		script.Def("command-error-default-function", 3, 3, reportCommandError),

		script.Def("execute-kbd-macro", 1, 3, executeKbdMacro),
		script.Def("call-last-kbd-macro", 0, 2, callLastKbdMacro),
		script.Def("start-kbd-macro", 1, 2, startKbdMacro),
		script.Def("end-kbd-macro", 0, 2, endKbdMacro),
		script.Def("store-kbd-macro-event", 1, 1, storeKbdMacroEvent),
		script.Def("cancel-kbd-macro-events", 0, 0, cancelKbdMacroEvents),
	},
}

var (
	symInteractive     = lisp.Known("interactive")
	symInteractiveForm = lisp.Known("interactive-form")
	symLambda          = lisp.Known("lambda")
	symClosure         = lisp.Known("closure")
	symAutoload        = lisp.Known("autoload")
	symQuote           = lisp.Known("quote")
	symExit            = lisp.Known("exit")
	symError           = lisp.Known("error")
)
