package lisp

import (
	"slices"
	"strconv"

	"elcdbg/internal/base/since"
)

// NoLimit is the Length or Level of a print that is not abridged.
const NoLimit = -1

// CharsetMode says when the text property charset is printed.
type CharsetMode uint8

// The values of print-charset-text-property.
const (
	CharsetUnusual CharsetMode = iota // if it is not what the characters imply
	CharsetNever
	CharsetAlways
)

// PrintOptions mirrors Emacs's print-* variables. Start from DefaultPrintOptions.
type PrintOptions struct {
	Escape bool // print as prin1 does, not as princ

	Length, Level   int
	Quoted          bool
	Circle, Gensym  bool
	EscapeNewlines  bool
	EscapeControl   bool
	EscapeNonASCII  bool
	EscapeMultibyte bool
	SymbolsBare     bool
	IntegersAsChars bool
	Charset         CharsetMode
	FloatFormat     string

	// Numbering, if set, carries the labels of Circle from one print to the next.
	Numbering *Numbering
	// Labelled, if set, is told how many labels Circle gave out.
	Labelled func(count int)
	// Unreadable, if set, is asked about each object that cannot be read back. Its
	// answer is nil for the usual text, a string to print instead, or else no text.
	Unreadable func(object Value) (Value, error)
	// Poll, if set, is called now and then with the size of the output so far. An
	// error from it ends the print.
	Poll func(size int) error
}

// DefaultPrintOptions returns the options of prin1 in a fresh Emacs.
func DefaultPrintOptions() PrintOptions {
	return PrintOptions{Escape: true, Length: NoLimit, Level: NoLimit, Quoted: true}
}

const (
	// Without labels, Emacs takes data this deep to be circular.
	plainDepth = 200
	// With labels it sets no limit, but the Go stack has one.
	labelledDepth = 100_000
	pollInterval  = 1 << 12 // objects
	pollBytes     = 1 << 20
)

var (
	symQuote     = Known("quote")
	symFunction  = Known("function")
	symBackquote = Known("`")
	symComma     = Known(",")
	symCommaAt   = Known(",@")
)

type printer struct {
	PrintOptions
	heap *Heap
	out  []byte
	err  error

	open       []Value // the objects being printed, outermost first
	depth      int     // of recursion, which from Emacs 29 a quote adds to but open not
	backquotes int
	objects    int
	polled     int // the size of out at the last poll
	labels     map[Value]sharing

	// These serve the debugger's views, which never fail.
	limit   int  // stop when out is longer, unless 0
	lenient bool // abridge what is too deep
	looped  bool // a cycle or great depth was met
}

// Print appends the printed form of v to multibyte text. On an error the text
// holds what was printed before it.
func (h *Heap) Print(text []byte, v Value, options *PrintOptions) ([]byte, error) {
	p := printer{PrintOptions: *options, heap: h, out: text}
	p.print(v)
	return p.out, p.err
}

func (p *printer) print(v Value) {
	if p.Circle {
		p.findShared(v)
	}
	p.object(v)
	if p.Circle {
		p.saveLabels()
	}
}

func (p *printer) write(text string) { p.out = append(p.out, text...) }

func (p *printer) number(n int) { p.out = strconv.AppendInt(p.out, int64(n), 10) }

func (p *printer) stopped() bool { return p.err != nil || p.limit > 0 && len(p.out) > p.limit }

func (p *printer) poll() {
	if p.objects++; (p.objects%pollInterval == 0 || len(p.out) > p.polled+pollBytes) && p.Poll != nil && p.err == nil {
		p.polled, p.err = len(p.out), p.Poll(len(p.out))
	}
}

func (p *printer) object(v Value) {
	if p.poll(); p.stopped() || p.tooDeep() || p.backReference(v) {
		return
	}
	switch v.Kind() {
	case KindSymbol:
		p.symbol(v)
	case KindFixnum:
		p.fixnum(v.Int64())
	case KindFloat:
		p.out = AppendFloat(p.out, v.Float(), p.FloatFormat)
	case KindBignum:
		p.bignum(v.Bignum())
	case KindBoolVector:
		p.boolVector(v.BoolVector())
	case KindString:
		p.string(v.Str())
	case KindCons, KindVector, KindRecord, KindFunc, KindCharTable, KindSubCharTable, KindHashTable:
		p.enter(v)
		p.container(v)
		p.leave()
	default:
		p.unreadable(v)
	}
}

func (p *printer) enter(v Value) {
	if p.open == nil {
		p.open = make([]Value, 0, 8)
	}
	p.open = append(p.open, v)
	p.depth++
}

func (p *printer) leave() {
	p.open = p.open[:len(p.open)-1]
	p.depth--
}

func (p *printer) tooDeep() bool {
	if p.depth < labelledDepth && (p.Circle || len(p.open) < plainDepth) {
		return false
	}
	if p.looped = true; p.lenient {
		p.write("...")
	} else {
		p.err = Errorf("Apparently circular structure being printed")
	}
	return true
}

// backReference prints what stands for an object that was met before, and reports
// whether that is all there is to print.
func (p *printer) backReference(v Value) bool {
	if p.Circle {
		return p.printLabel(v)
	}
	if v.IsSymbol() || v.IsFixnum() {
		return false
	}
	level := slices.Index(p.open, v)
	if level >= 0 {
		p.looped = true
		p.write("#")
		p.number(level)
	}
	return level >= 0
}

func (p *printer) container(v Value) {
	switch v.Kind() {
	case KindCons:
		p.cons(v)
	case KindHashTable:
		p.hashTable(v.HashTable())
	case KindRecord:
		p.slots("#s(", v.Slots(), ")")
	case KindFunc:
		p.slots("#[", v.Slots(), "]")
	case KindCharTable:
		p.slots("#^[", v.Slots(), "]")
	case KindSubCharTable:
		if p.heap.Version < since.CharTablesOnOneLine && v.Slots()[0] == Int(3) {
			p.write("\n")
		}
		p.slots("#^^[", v.Slots(), "]")
	default:
		p.slots("[", v.Slots(), "]")
	}
}

func (p *printer) cons(v Value) {
	switch {
	case p.Level != NoLimit && len(p.open) > p.Level:
		p.write("...")
	case !p.Quoted || !v.Cdr().IsCons() || v.Cdr().Cdr().IsTrue() || !p.shorthand(v):
		p.list(v)
	}
}

// shorthand prints a list of two as 'x or the like, if it has such a form.
func (p *printer) shorthand(v Value) bool {
	switch head := p.heap.Bare(v.Car()); {
	case head == symQuote:
		p.quotation("'", v)
	case head == symFunction:
		p.quotation("#'", v)
	case head == symBackquote:
		p.template(v, 1)
	case p.backquotes > 0 && (head == symComma || head == symCommaAt):
		p.template(v, -1)
	default:
		return false
	}
	return true
}

func (p *printer) quotation(mark string, v Value) {
	p.write(mark)
	if p.heap.Version < since.NewPrinter {
		p.object(v.Nth(1))
		return
	}
	// Here a quote does not count as a level.
	p.open = p.open[:len(p.open)-1]
	p.object(v.Nth(1))
	p.open = append(p.open, v)
}

func (p *printer) template(v Value, nesting int) {
	p.write(p.heap.Bare(v.Car()).Name())
	p.backquotes += nesting
	p.object(v.Nth(1))
	p.backquotes -= nesting
}

func (p *printer) list(v Value) {
	p.write("(")
	// Emacs leaves a mark on the cons at index 0, 2, 6, 14... and calls the list
	// circular on coming back to it.
	mark, marked := v, 0
	for i := 0; !p.stopped(); {
		if i == p.Length {
			p.write("...")
			break
		}
		p.object(v.Car())
		if v, i = v.Cdr(), i+1; v.IsNil() || p.stopped() {
			break
		}
		if !v.IsCons() || p.Circle && p.labels[v].shows() {
			p.write(" . ")
			p.object(v)
			break
		}
		if i == 2*marked+2 {
			mark, marked = v, i
		} else if v == mark {
			p.loopBack(marked, i)
			break
		}
		p.write(" ")
	}
	p.close(")")
}

func (p *printer) loopBack(marked, printed int) {
	if p.heap.Version < since.NewPrinter {
		marked = printed / 2
	}
	p.looped = true
	p.write(" . #")
	p.number(marked)
}

func (p *printer) close(bracket string) {
	if !p.stopped() {
		p.write(bracket)
	}
}

func (p *printer) slots(open string, slots []Value, bracket string) {
	p.write(open)
	for i := 0; i < len(slots) && !p.stopped(); i++ {
		if i > 0 || p.Length == 0 && p.heap.Version < since.NewPrinter {
			p.write(" ")
		}
		if i == p.Length {
			p.write("...")
			break
		}
		p.object(slots[i])
	}
	p.close(bracket)
}
