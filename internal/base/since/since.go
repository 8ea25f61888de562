// Package since is the table of how the versions of Emacs differ. Each constant is the
// first major version that behaves so. Which primitives there are, and with how many
// arguments, is not here: the image of the user's Emacs says that.
package since

// The changes, by version.
const (
	BindingsListedInLisp = 28 // by describe-map-tree
	FacesInTables        = 28 // in place of alists
	FullBatchFrame       = 28 // 80 by 25, in place of 10 by 10
	MatchHooksLast       = 28 // replace-match moves point before after-change-functions, which run even for no change
	MinibufferMode       = 28 // and format-prompt

	AliasDocumentation        = 29 // an alias has the doc string of its variable
	AliasErrorsNamed          = 29 // the errors of defvaralias name the variable
	AutosavedState            = 29 // buffer-modified-p may give autosaved
	AutoSignatureWritten      = 29 // utf-8-auto writes a signature
	Base64RefusesLatin1       = 29 // Latin-1 characters no longer pass for bytes
	BaseDirection             = 29 // an argument of bidi-find-overridden-directionality
	BindingsNameTheMode       = 29 // in describe-buffer-bindings
	BumpToSecond              = 29 // window-bump-use-time leaves the selected window first
	ClientsInheritQuery       = 29 // from their server
	CopyAlistChecks           = 29 // that it has a list
	DepthErrors               = 29 // excessive-lisp-nesting, and no max-specpdl-size
	DevicesRead               = 29 // by insert-file-contents, from their start
	DisplayStringsHaveColumns = 29 // for current-column and its kin
	DocsInLispDirectory       = 29 // those of preloaded libraries
	EmptySeparatorSkipped     = 29 // by mapconcat
	FinalizerChecks           = 29 // that it has a function
	FunctionHistory           = 29 // that property, in place of autoload
	InteractiveArgs           = 29 // that declaration
	InteractiveFormRefused    = 29 // as a property, by commandp
	JSONStringsHoldNull       = 29 // when parsed
	KeyIDInSHA256             = 29 // in gnutls-peer-status
	KeyStrings                = 29 // keys such as ["C-x"], and menu names with spaces
	LexicalDefvarNamed        = 29 // in its error
	LineNumbersPastNarrowing  = 29 // for line-number-at-pos
	LookupHints               = 29 // the arguments and errors of network-lookup-address-info
	MakeDirectoryInLisp       = 29 // its file name handler is called from Lisp
	MapRefusesRecords         = 29 // mapcar and its kin
	MarkupBoundsOptional      = 29 // for libxml
	NewConcat                 = 29 // its errors, and what keeps properties
	NewFaceValues             = 29 // reset
	NewPrinter                = 29 // loops, escapes in symbols, and print-length
	NewReader                 = 29 // its errors, and symbols with position
	NewTimes                  = 29 // current-time-list, and no infinite times
	OldOpcodesGone            = 29 // unbind-all and the relative jumps
	OverlayTrees              = 29 // no center, another order, and narrowing counts
	PermissionDenied          = 29 // that condition
	PropertiesComparedByEqual = 29 // in equal-including-properties
	PropertyOrderKept         = 29 // when properties are copied
	RandomChecks              = 29 // that its limit is above zero
	RemoteProcessLists        = 29 // list-system-processes asks file name handlers
	SelfInsertSetsEvent       = 29 // last-command-event
	SharersEvaporate          = 29 // the overlays of indirect buffers too
	ShortDecodedTimes         = 29 // encode-time takes six fields
	SpecialFormCallsInvalid   = 29 // whatever the number of arguments
	StatusInProcessErrors     = 29 // of one that is not running
	SwitchKeptInLimple        = 29 // even if all its cases lead to one place
	SyntaxOfBytes             = 29 // char-syntax in a unibyte buffer
	TerminalPerStream         = 29 // a cons for :connection-type
	ThreadsSwapValues         = 29 // how bindings are undone between threads
	TicksGrowWithSize         = 29 // of the change
	Timsort                   = 29 // the order of comparisons, and lists sorted in place
	UnibyteErrorReworded      = 29 // that of string-to-unibyte
	UniquifyBuiltIn           = 29 // rename-buffer calls it

	AnchorsAreOperands     = 30 // how a repeat after an anchor is read
	BareSymbolNamesBoth    = 30 // types in its error
	BoxFullyChecked        = 30 // the last pair of a :box too
	CharTablesOnOneLine    = 30 // when printed
	DeleteChecks           = 30 // that it has a sequence
	EmptyGroupsStay        = 30 // in front of what replace-match puts at them
	EscapeNotedInComment   = 30 // by parse-partial-sexp
	FailingOpcodeFrames    = 30 // car and the like show in a backtrace
	FunctionCyclesRefused  = 30 // by fset
	FunctionObjects        = 30 // for interpreted functions, in place of lists
	HostnameErrorQuotes    = 30 // the function that it advises
	LeanHashTables         = 30 // no rehash parameters, and other sizes
	LocalLetsDoNotShadow   = 30 // only a let of the default keeps setq from making a local
	MacrosAreVectors       = 30 // in last-kbd-macro
	MultibyteKeysNotMeta   = 30 // in key-description
	NewHashing             = 30 // the values of sxhash
	NilSignalIsError       = 30 // whatever its data
	ObarrayObjects         = 30 // in place of vectors
	OwnJSON                = 30 // in place of Jansson
	ProcessKeywordsChecked = 30 // by make-process
	PromptsEndInSpace      = 30 // those of yes-or-no-p
	ReadErrorsQuote        = 30 // the text that is at fault
	SortKeywords           = 30 // and value< by default
	SubrDocInLisp          = 30 // function-documentation takes a primitive
	TextLabels             = 30 // strings in print-number-table
	UnderlineStyles        = 30 // beyond line and wave

	ActiveRegionCode       = 31 // R, in an interactive spec
	AsetKeepsSize          = 31 // it neither widens a string nor stores other than ASCII in a multibyte one
	BinaryFormat           = 31 // %b and %B
	CharTablesUnbounded    = 31 // any number of extra slots; length counts the last character
	CompletionTakesCase    = 31 // of the candidates, even if it adds nothing
	DefaultDialect         = 31 // a source that names none takes the default of lexical-binding
	DottedNamesPlain       = 31 // a dot before a letter is printed with no backslash
	EmptyObjectsUnlabelled = 31 // by print-circle
	ErrorSymbolsChecked    = 31 // by signal, which also takes a whole error
	HashKeywordsChecked    = 31 // by make-hash-table
	JSONErrorPlaces        = 31 // no column, and the place of the first wrong letter
	MatchHooksFirst        = 31 // again, as before MatchHooksLast
	NoPureSpace            = 31 // and so no :purecopy in tables
	ReaderSources          = 31 // a unibyte string has raw bytes, and end-of-file names the buffer
	ReplacingInserts       = 31 // replacing nothing moves point and markers as inserting does
	ReverseVideoGone       = 31 // as a face attribute
	TerminalChildFrames    = 31 // the parameter visibility, and names such as F2
	ThreadsLoseBuffers     = 31 // their current buffer may be killed
	WindowsRemember        = 31 // dead ones have an old buffer; an error of recenter is reworded
)
