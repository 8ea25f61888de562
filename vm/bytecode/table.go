package bytecode

// The operations. Each has the value of its first opcode.
const (
	StackRef              Op = 0
	VarRef                Op = 8
	VarSet                Op = 16
	VarBind               Op = 24
	Call                  Op = 32
	Unbind                Op = 40
	PopHandler            Op = 48
	PushConditionCase     Op = 49
	PushCatch             Op = 50
	Nth                   Op = 56
	Symbolp               Op = 57
	Consp                 Op = 58
	Stringp               Op = 59
	Listp                 Op = 60
	Eq                    Op = 61
	Memq                  Op = 62
	Not                   Op = 63
	Car                   Op = 64
	Cdr                   Op = 65
	Cons                  Op = 66
	List1                 Op = 67
	List2                 Op = 68
	List3                 Op = 69
	List4                 Op = 70
	Length                Op = 71
	Aref                  Op = 72
	Aset                  Op = 73
	SymbolValue           Op = 74
	SymbolFunction        Op = 75
	Set                   Op = 76
	Fset                  Op = 77
	Get                   Op = 78
	Substring             Op = 79
	Concat2               Op = 80
	Concat3               Op = 81
	Concat4               Op = 82
	Sub1                  Op = 83
	Add1                  Op = 84
	Eqlsign               Op = 85
	Gtr                   Op = 86
	Lss                   Op = 87
	Leq                   Op = 88
	Geq                   Op = 89
	Diff                  Op = 90
	Negate                Op = 91
	Plus                  Op = 92
	Max                   Op = 93
	Min                   Op = 94
	Mult                  Op = 95
	Point                 Op = 96
	SaveCurrentBufferOld  Op = 97
	GotoChar              Op = 98
	Insert                Op = 99
	PointMax              Op = 100
	PointMin              Op = 101
	CharAfter             Op = 102
	FollowingChar         Op = 103
	PrecedingChar         Op = 104
	CurrentColumn         Op = 105
	IndentTo              Op = 106
	Eolp                  Op = 108
	Eobp                  Op = 109
	Bolp                  Op = 110
	Bobp                  Op = 111
	CurrentBuffer         Op = 112
	SetBuffer             Op = 113
	SaveCurrentBuffer     Op = 114
	InteractiveP          Op = 116
	ForwardChar           Op = 117
	ForwardWord           Op = 118
	SkipCharsForward      Op = 119
	SkipCharsBackward     Op = 120
	ForwardLine           Op = 121
	CharSyntax            Op = 122
	BufferSubstring       Op = 123
	DeleteRegion          Op = 124
	NarrowToRegion        Op = 125
	Widen                 Op = 126
	EndOfLine             Op = 127
	Goto                  Op = 130
	GotoIfNil             Op = 131
	GotoIfNotNil          Op = 132
	GotoIfNilElsePop      Op = 133
	GotoIfNotNilElsePop   Op = 134
	Return                Op = 135
	Discard               Op = 136
	Dup                   Op = 137
	SaveExcursion         Op = 138
	SaveWindowExcursion   Op = 139
	SaveRestriction       Op = 140
	Catch                 Op = 141
	UnwindProtect         Op = 142
	ConditionCase         Op = 143
	TempOutputBufferSetup Op = 144
	TempOutputBufferShow  Op = 145
	UnbindAll             Op = 146
	SetMarker             Op = 147
	MatchBeginning        Op = 148
	MatchEnd              Op = 149
	Upcase                Op = 150
	Downcase              Op = 151
	StringEqual           Op = 152
	StringLess            Op = 153
	Equal                 Op = 154
	Nthcdr                Op = 155
	Elt                   Op = 156
	Member                Op = 157
	Assq                  Op = 158
	Nreverse              Op = 159
	Setcar                Op = 160
	Setcdr                Op = 161
	CarSafe               Op = 162
	CdrSafe               Op = 163
	Nconc                 Op = 164
	Quo                   Op = 165
	Rem                   Op = 166
	Numberp               Op = 167
	Integerp              Op = 168
	ListN                 Op = 175
	ConcatN               Op = 176
	InsertN               Op = 177
	StackSet              Op = 178
	DiscardN              Op = 182
	Switch                Op = 183
	Constant              Op = 192

	// These two have no byte of their own.
	DiscardNPreserveTOS Op = 193
	Invalid             Op = 194
)

// table holds every fact about every operation. An operation with a
// CountOperand pops that many items more than its row says.
var table = [256]info{
	StackRef:              {name: "stack-ref", operand: SlotOperand, pushes: 1, picture: "x … → x … x", help: "pushes a copy of the item N below the top"},
	VarRef:                {name: "varref", operand: VariableOperand, pushes: 1, picture: "→ value", help: "pushes the value of a variable"},
	VarSet:                {name: "varset", operand: VariableOperand, pops: 1, picture: "value →", help: "sets a variable"},
	VarBind:               {name: "varbind", operand: VariableOperand, pops: 1, binds: true, picture: "value →", help: "binds a variable dynamically"},
	Call:                  {name: "call", operand: CountOperand, pops: 1, pushes: 1, picture: "function args… → result", help: "calls a function with N arguments"},
	Unbind:                {name: "unbind", operand: EntriesOperand, picture: "→", help: "undoes the newest N bindings, running their cleanups"},
	PopHandler:            {name: "pophandler", picture: "→", help: "removes the newest handler"},
	PushConditionCase:     {name: "pushconditioncase", operand: TargetOperand, pops: 1, picture: "conditions →", help: "adds a handler for errors"},
	PushCatch:             {name: "pushcatch", operand: TargetOperand, pops: 1, picture: "tag →", help: "adds a handler for throws to a tag"},
	Nth:                   {name: "nth", pops: 2, pushes: 1, function: "nth", picture: "n list → element", help: "takes element n of a list"},
	Symbolp:               {name: "symbolp", pops: 1, pushes: 1, function: "symbolp", picture: "x → bool", help: "tests for a symbol"},
	Consp:                 {name: "consp", pops: 1, pushes: 1, function: "consp", picture: "x → bool", help: "tests for a cons"},
	Stringp:               {name: "stringp", pops: 1, pushes: 1, function: "stringp", picture: "x → bool", help: "tests for a string"},
	Listp:                 {name: "listp", pops: 1, pushes: 1, function: "listp", picture: "x → bool", help: "tests for a cons or nil"},
	Eq:                    {name: "eq", pops: 2, pushes: 1, function: "eq", picture: "a b → bool", help: "tests whether two values are one object"},
	Memq:                  {name: "memq", pops: 2, pushes: 1, function: "memq", picture: "x list → tail", help: "looks for x in a list with eq"},
	Not:                   {name: "not", pops: 1, pushes: 1, function: "null", picture: "x → bool", help: "tests for nil"},
	Car:                   {name: "car", pops: 1, pushes: 1, function: "car", picture: "list → first", help: "takes the car of a list"},
	Cdr:                   {name: "cdr", pops: 1, pushes: 1, function: "cdr", picture: "list → rest", help: "takes the cdr of a list"},
	Cons:                  {name: "cons", pops: 2, pushes: 1, function: "cons", picture: "car cdr → cons", help: "makes a cons"},
	List1:                 {name: "list1", pops: 1, pushes: 1, function: "list", picture: "a → list", help: "makes a list of one item"},
	List2:                 {name: "list2", pops: 2, pushes: 1, function: "list", picture: "a b → list", help: "makes a list of two items"},
	List3:                 {name: "list3", pops: 3, pushes: 1, function: "list", picture: "a b c → list", help: "makes a list of three items"},
	List4:                 {name: "list4", pops: 4, pushes: 1, function: "list", picture: "a b c d → list", help: "makes a list of four items"},
	Length:                {name: "length", pops: 1, pushes: 1, function: "length", picture: "sequence → n", help: "counts the elements of a sequence"},
	Aref:                  {name: "aref", pops: 2, pushes: 1, function: "aref", picture: "array index → element", help: "reads an element of an array"},
	Aset:                  {name: "aset", pops: 3, pushes: 1, function: "aset", picture: "array index value → value", help: "stores an element of an array"},
	SymbolValue:           {name: "symbol-value", pops: 1, pushes: 1, function: "symbol-value", picture: "symbol → value", help: "reads the value of a symbol"},
	SymbolFunction:        {name: "symbol-function", pops: 1, pushes: 1, function: "symbol-function", picture: "symbol → function", help: "reads the function cell of a symbol"},
	Set:                   {name: "set", pops: 2, pushes: 1, function: "set", picture: "symbol value → value", help: "sets the value of a symbol"},
	Fset:                  {name: "fset", pops: 2, pushes: 1, function: "fset", picture: "symbol function → function", help: "sets the function cell of a symbol"},
	Get:                   {name: "get", pops: 2, pushes: 1, function: "get", picture: "symbol property → value", help: "reads a property of a symbol"},
	Substring:             {name: "substring", pops: 3, pushes: 1, function: "substring", picture: "string from to → string", help: "copies part of a string or vector"},
	Concat2:               {name: "concat2", pops: 2, pushes: 1, function: "concat", picture: "a b → string", help: "joins two sequences into a string"},
	Concat3:               {name: "concat3", pops: 3, pushes: 1, function: "concat", picture: "a b c → string", help: "joins three sequences into a string"},
	Concat4:               {name: "concat4", pops: 4, pushes: 1, function: "concat", picture: "a b c d → string", help: "joins four sequences into a string"},
	Sub1:                  {name: "sub1", pops: 1, pushes: 1, function: "1-", picture: "n → n-1", help: "subtracts one"},
	Add1:                  {name: "add1", pops: 1, pushes: 1, function: "1+", picture: "n → n+1", help: "adds one"},
	Eqlsign:               {name: "eqlsign", pops: 2, pushes: 1, function: "=", picture: "a b → bool", help: "tests two numbers for a = b"},
	Gtr:                   {name: "gtr", pops: 2, pushes: 1, function: ">", picture: "a b → bool", help: "tests two numbers for a > b"},
	Lss:                   {name: "lss", pops: 2, pushes: 1, function: "<", picture: "a b → bool", help: "tests two numbers for a < b"},
	Leq:                   {name: "leq", pops: 2, pushes: 1, function: "<=", picture: "a b → bool", help: "tests two numbers for a <= b"},
	Geq:                   {name: "geq", pops: 2, pushes: 1, function: ">=", picture: "a b → bool", help: "tests two numbers for a >= b"},
	Diff:                  {name: "diff", pops: 2, pushes: 1, function: "-", picture: "a b → a-b", help: "subtracts b from a"},
	Negate:                {name: "negate", pops: 1, pushes: 1, function: "-", picture: "n → -n", help: "changes the sign of a number"},
	Plus:                  {name: "plus", pops: 2, pushes: 1, function: "+", picture: "a b → a+b", help: "adds two numbers"},
	Max:                   {name: "max", pops: 2, pushes: 1, function: "max", picture: "a b → larger", help: "takes the larger of two numbers"},
	Min:                   {name: "min", pops: 2, pushes: 1, function: "min", picture: "a b → smaller", help: "takes the smaller of two numbers"},
	Mult:                  {name: "mult", pops: 2, pushes: 1, function: "*", picture: "a b → a*b", help: "multiplies two numbers"},
	Point:                 {name: "point", pushes: 1, function: "point", picture: "→ position", help: "pushes point"},
	SaveCurrentBufferOld:  {name: "save-current-buffer-OBSOLETE", binds: true, obsolete: true, picture: "→", help: "notes the current buffer, for unbind to restore"},
	GotoChar:              {name: "goto-char", pops: 1, pushes: 1, function: "goto-char", picture: "position → position", help: "moves point"},
	Insert:                {name: "insert", pops: 1, pushes: 1, function: "insert", picture: "text → nil", help: "inserts a string or character at point"},
	PointMax:              {name: "point-max", pushes: 1, function: "point-max", picture: "→ position", help: "pushes the end of the accessible text"},
	PointMin:              {name: "point-min", pushes: 1, function: "point-min", picture: "→ position", help: "pushes the start of the accessible text"},
	CharAfter:             {name: "char-after", pops: 1, pushes: 1, function: "char-after", picture: "position → char", help: "reads the character at a position"},
	FollowingChar:         {name: "following-char", pushes: 1, function: "following-char", picture: "→ char", help: "reads the character after point"},
	PrecedingChar:         {name: "preceding-char", pushes: 1, function: "preceding-char", picture: "→ char", help: "reads the character before point"},
	CurrentColumn:         {name: "current-column", pushes: 1, function: "current-column", picture: "→ column", help: "pushes the column of point"},
	IndentTo:              {name: "indent-to", pops: 1, pushes: 1, function: "indent-to", picture: "column → column", help: "inserts blanks up to a column"},
	Eolp:                  {name: "eolp", pushes: 1, function: "eolp", picture: "→ bool", help: "tests whether point ends a line"},
	Eobp:                  {name: "eobp", pushes: 1, function: "eobp", picture: "→ bool", help: "tests whether point ends the accessible text"},
	Bolp:                  {name: "bolp", pushes: 1, function: "bolp", picture: "→ bool", help: "tests whether point starts a line"},
	Bobp:                  {name: "bobp", pushes: 1, function: "bobp", picture: "→ bool", help: "tests whether point starts the accessible text"},
	CurrentBuffer:         {name: "current-buffer", pushes: 1, function: "current-buffer", picture: "→ buffer", help: "pushes the current buffer"},
	SetBuffer:             {name: "set-buffer", pops: 1, pushes: 1, function: "set-buffer", picture: "buffer → buffer", help: "makes a buffer current"},
	SaveCurrentBuffer:     {name: "save-current-buffer", binds: true, picture: "→", help: "notes the current buffer, for unbind to restore"},
	InteractiveP:          {name: "interactive-p-OBSOLETE", pushes: 1, obsolete: true, function: "interactive-p", picture: "→ bool", help: "tests whether the user called this command"},
	ForwardChar:           {name: "forward-char", pops: 1, pushes: 1, function: "forward-char", picture: "n → nil", help: "moves point by n characters"},
	ForwardWord:           {name: "forward-word", pops: 1, pushes: 1, function: "forward-word", picture: "n → bool", help: "moves point by n words"},
	SkipCharsForward:      {name: "skip-chars-forward", pops: 2, pushes: 1, function: "skip-chars-forward", picture: "set limit → distance", help: "moves point forward over a set of characters"},
	SkipCharsBackward:     {name: "skip-chars-backward", pops: 2, pushes: 1, function: "skip-chars-backward", picture: "set limit → distance", help: "moves point back over a set of characters"},
	ForwardLine:           {name: "forward-line", pops: 1, pushes: 1, function: "forward-line", picture: "n → shortfall", help: "moves point by n lines"},
	CharSyntax:            {name: "char-syntax", pops: 1, pushes: 1, function: "char-syntax", picture: "char → class", help: "finds the syntax class of a character"},
	BufferSubstring:       {name: "buffer-substring", pops: 2, pushes: 1, function: "buffer-substring", picture: "from to → string", help: "copies text from the buffer"},
	DeleteRegion:          {name: "delete-region", pops: 2, pushes: 1, function: "delete-region", picture: "from to → nil", help: "deletes text from the buffer"},
	NarrowToRegion:        {name: "narrow-to-region", pops: 2, pushes: 1, function: "narrow-to-region", picture: "from to → nil", help: "limits the accessible text"},
	Widen:                 {name: "widen", pushes: 1, function: "widen", picture: "→ nil", help: "makes the whole buffer accessible"},
	EndOfLine:             {name: "end-of-line", pops: 1, pushes: 1, function: "end-of-line", picture: "n → nil", help: "moves point to the end of a line"},
	Goto:                  {name: "goto", operand: TargetOperand, picture: "→", help: "jumps"},
	GotoIfNil:             {name: "goto-if-nil", operand: TargetOperand, pops: 1, picture: "x →", help: "jumps if x is nil"},
	GotoIfNotNil:          {name: "goto-if-not-nil", operand: TargetOperand, pops: 1, picture: "x →", help: "jumps unless x is nil"},
	GotoIfNilElsePop:      {name: "goto-if-nil-else-pop", operand: TargetOperand, pops: 1, picture: "x → [x]", help: "jumps and keeps x if it is nil, else drops it"},
	GotoIfNotNilElsePop:   {name: "goto-if-not-nil-else-pop", operand: TargetOperand, pops: 1, picture: "x → [x]", help: "jumps and keeps x unless it is nil, else drops it"},
	Return:                {name: "return", pops: 1, picture: "value →", help: "returns to the caller"},
	Discard:               {name: "discard", pops: 1, picture: "x →", help: "drops the top item"},
	Dup:                   {name: "dup", pushes: 1, picture: "x → x x", help: "pushes a copy of the top item"},
	SaveExcursion:         {name: "save-excursion", binds: true, picture: "→", help: "notes the current buffer and point, for unbind to restore"},
	SaveWindowExcursion:   {name: "save-window-excursion-OBSOLETE", pops: 1, pushes: 1, obsolete: true, picture: "forms → value", help: "evaluates forms, then restores the windows"},
	SaveRestriction:       {name: "save-restriction", binds: true, picture: "→", help: "notes the narrowing, for unbind to restore"},
	Catch:                 {name: "catch-OBSOLETE", pops: 2, pushes: 1, obsolete: true, picture: "tag form → value", help: "evaluates a form inside a catch"},
	UnwindProtect:         {name: "unwind-protect", pops: 1, binds: true, picture: "cleanup →", help: "notes a cleanup, for unbind or an exit to run"},
	ConditionCase:         {name: "condition-case-OBSOLETE", pops: 3, pushes: 1, obsolete: true, picture: "variable form clauses → value", help: "evaluates a form with error handlers"},
	TempOutputBufferSetup: {name: "temp-output-buffer-setup-OBSOLETE", pops: 1, pushes: 1, binds: true, obsolete: true, picture: "name → buffer", help: "prepares a buffer and binds standard-output to it"},
	TempOutputBufferShow:  {name: "temp-output-buffer-show-OBSOLETE", pops: 2, pushes: 1, obsolete: true, picture: "buffer value → value", help: "shows a buffer and undoes one binding"},
	UnbindAll:             {name: "unbind-all", obsolete: true, picture: "→", help: "undoes every binding of this call"},
	SetMarker:             {name: "set-marker", pops: 3, pushes: 1, function: "set-marker", picture: "marker position buffer → marker", help: "moves a marker"},
	MatchBeginning:        {name: "match-beginning", pops: 1, pushes: 1, function: "match-beginning", picture: "group → position", help: "finds where a group of the last match starts"},
	MatchEnd:              {name: "match-end", pops: 1, pushes: 1, function: "match-end", picture: "group → position", help: "finds where a group of the last match ends"},
	Upcase:                {name: "upcase", pops: 1, pushes: 1, function: "upcase", picture: "text → text", help: "converts a string or character to upper case"},
	Downcase:              {name: "downcase", pops: 1, pushes: 1, function: "downcase", picture: "text → text", help: "converts a string or character to lower case"},
	StringEqual:           {name: "string=", pops: 2, pushes: 1, function: "string-equal", picture: "a b → bool", help: "tests two strings for the same characters"},
	StringLess:            {name: "string<", pops: 2, pushes: 1, function: "string-lessp", picture: "a b → bool", help: "tests whether string a sorts before b"},
	Equal:                 {name: "equal", pops: 2, pushes: 1, function: "equal", picture: "a b → bool", help: "tests two values for the same contents"},
	Nthcdr:                {name: "nthcdr", pops: 2, pushes: 1, function: "nthcdr", picture: "n list → tail", help: "skips n elements of a list"},
	Elt:                   {name: "elt", pops: 2, pushes: 1, function: "elt", picture: "sequence index → element", help: "reads an element of a sequence"},
	Member:                {name: "member", pops: 2, pushes: 1, function: "member", picture: "x list → tail", help: "looks for x in a list with equal"},
	Assq:                  {name: "assq", pops: 2, pushes: 1, function: "assq", picture: "key alist → pair", help: "looks for a key in an alist with eq"},
	Nreverse:              {name: "nreverse", pops: 1, pushes: 1, function: "nreverse", picture: "sequence → sequence", help: "reverses a sequence in place"},
	Setcar:                {name: "setcar", pops: 2, pushes: 1, function: "setcar", picture: "cons value → value", help: "stores the car of a cons"},
	Setcdr:                {name: "setcdr", pops: 2, pushes: 1, function: "setcdr", picture: "cons value → value", help: "stores the cdr of a cons"},
	CarSafe:               {name: "car-safe", pops: 1, pushes: 1, function: "car-safe", picture: "x → car", help: "takes the car of a cons, else nil"},
	CdrSafe:               {name: "cdr-safe", pops: 1, pushes: 1, function: "cdr-safe", picture: "x → cdr", help: "takes the cdr of a cons, else nil"},
	Nconc:                 {name: "nconc", pops: 2, pushes: 1, function: "nconc", picture: "a b → list", help: "attaches b to the end of list a, in place"},
	Quo:                   {name: "quo", pops: 2, pushes: 1, function: "/", picture: "a b → a/b", help: "divides a by b"},
	Rem:                   {name: "rem", pops: 2, pushes: 1, function: "%", picture: "a b → a%b", help: "takes the remainder of a divided by b"},
	Numberp:               {name: "numberp", pops: 1, pushes: 1, function: "numberp", picture: "x → bool", help: "tests for a number"},
	Integerp:              {name: "integerp", pops: 1, pushes: 1, function: "integerp", picture: "x → bool", help: "tests for an integer"},
	ListN:                 {name: "listN", operand: CountOperand, pushes: 1, function: "list", picture: "items… → list", help: "makes a list of N items"},
	ConcatN:               {name: "concatN", operand: CountOperand, pushes: 1, function: "concat", picture: "items… → string", help: "joins N sequences into a string"},
	InsertN:               {name: "insertN", operand: CountOperand, pushes: 1, function: "insert", picture: "items… → nil", help: "inserts N strings or characters at point"},
	StackSet:              {name: "stack-set", operand: SlotOperand, pops: 1, picture: "old … value → value …", help: "moves the top item into the slot N below it"},
	DiscardN:              {name: "discardN", operand: CountOperand, picture: "items… →", help: "drops N items"},
	Switch:                {name: "switch", pops: 2, picture: "value table →", help: "jumps to where a table sends the value, if it is a key"},
	Constant:              {name: "constant", operand: IndexOperand, pushes: 1, picture: "→ constant", help: "pushes a constant"},
	DiscardNPreserveTOS:   {name: "discardN-preserve-tos", operand: CountOperand, pops: 1, pushes: 1, picture: "items… top → top", help: "drops the N items under the top one"},
	Invalid:               {name: "invalid", picture: "→", help: "signals an error: this byte is no opcode"},
}
