package prelude

import "elcdbg/vm/lisp"

const perBuffer = lisp.PerBuffer | lisp.AutoLocal

// variables lists each variable as (NAME VALUE), or as NAME if its value is nil.
var variables = []struct {
	flags       lisp.Flags
	definitions string
}{
	{0, `
		(features (emacs)) load-path load-history current-load-list after-load-alist
		load-file-name load-true-file-name (load-suffixes (".elc" ".el"))
		(load-file-rep-suffixes ("" ".gz")) load-source-file-function (load-read-function read)
		eval-buffer-list values macroexp--dynvars lread--unescaped-character-literals
		file-name-handler-alist inhibit-file-name-handlers inhibit-file-name-operation
		coding-system-for-read coding-system-for-write last-coding-system-used
		(standard-input t) (standard-output t) (read-circle t) read-symbol-shorthands
		print-length print-level print-circle print-gensym float-output-format
		print-continuous-numbering print-number-table text-quoting-style (message-log-max 1000)
		debug-on-error debug-on-signal debug-ignored-errors (debugger debug) inhibit-debugger
		signal-hook-function inhibit-quit quit-flag inhibit-redisplay
		inhibit-read-only before-change-functions after-change-functions first-change-hook
		kill-buffer-query-functions buffer-list-update-hook transient-mark-mode
		inhibit-changing-match-data search-spaces-regexp inhibit-field-text-motion
		default-text-properties char-property-alias-alist
		(text-property-default-nonsticky ((syntax-table . t) (display . t)))
		this-command last-command prefix-arg current-prefix-arg purify-flag`},
	{lisp.BooleanOnly, `
		(noninteractive t) (internal--text-quoting-flag t) load-in-progress load-prefer-newer
		(print-quoted t) print-escape-newlines print-escape-control-characters
		print-escape-nonascii print-escape-multibyte print-integers-as-characters
		inhibit-message inhibit-modification-hooks symbols-with-pos-enabled debug-on-quit
		parse-sexp-ignore-comments parse-sexp-lookup-properties completion-ignore-case`},
	{lisp.IntegerOnly, `(gc-cons-threshold 800000) (integer-width 65536) (max-specpdl-size 2500)`},
	{lisp.Constant, `(most-positive-fixnum 2305843009213693951) (most-negative-fixnum -2305843009213693952)`},
	{lisp.AutoLocal, `lexical-binding deactivate-mark (indent-tabs-mode t)`},
	{perBuffer, `
		(case-fold-search t) (fill-column 70) (left-margin 0) (tab-width 8) (ctl-arrow t)
		selective-display buffer-display-table buffer-file-coding-system`},
	{perBuffer | lisp.AlwaysLocal, `
		default-directory buffer-file-name buffer-file-truename buffer-read-only buffer-undo-list
		(major-mode fundamental-mode) (mode-name "Fundamental") mark-active
		(buffer-invisibility-spec t)`},
	{perBuffer | lisp.AlwaysLocal | lisp.Constant, `(enable-multibyte-characters t)`},
}
