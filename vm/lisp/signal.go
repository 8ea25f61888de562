package lisp

import (
	"fmt"
	"strings"
)

// Signal is a Lisp error on its way to the machine, which finds its handler.
type Signal struct {
	Symbol, Data Value
	// Curved says that Data is a message whose quotes follow text-quoting-style.
	Curved bool
}

// Error names the condition and gives its message, if the data starts with one.
func (s *Signal) Error() string {
	if message := s.Data.Car().Str(); message != nil {
		return s.Symbol.Name() + ": " + message.String()
	}
	return s.Symbol.Name()
}

// Condition returns the error as a handler sees it: (SYMBOL . DATA).
func (s *Signal) Condition() Value { return Cons(s.Symbol, s.Data) }

var (
	symError          = Known("error")
	symWrongType      = Known("wrong-type-argument")
	symArgsOutOfRange = Known("args-out-of-range")
	symCircularList   = Known("circular-list")
	symListp          = Known("listp")
	symSymbolp        = Known("symbolp")
	symStringp        = Known("stringp")
	symFixnump        = Known("fixnump")
	symWholenump      = Known("wholenump")
	symCharacterp     = Known("characterp")

	curveQuotes = strings.NewReplacer("`", "‘", "'", "’")
)

// NewSignal returns the error that (signal SYMBOL (list DATA...)) makes.
func NewSignal(symbol Value, data ...Value) error {
	return &Signal{Symbol: symbol, Data: List(data...)}
}

// Errorf returns a plain error with a message. Quotes in format, `like these',
// follow text-quoting-style.
func Errorf(format string, args ...any) error {
	return &Signal{symError, List(Str(fmt.Sprintf(curveQuotes.Replace(format), args...))), true}
}

// ErrorWith returns a plain error whose data is the message and then the values.
func ErrorWith(message string, data ...Value) error {
	return &Signal{Symbol: symError, Data: Cons(Str(message), List(data...))}
}

// WrongType returns the error that v fails a predicate.
func WrongType(predicate, v Value) error { return NewSignal(symWrongType, predicate, v) }

// NotList returns the error that v is not a list.
func NotList(v Value) error { return WrongType(symListp, v) }

// OutOfRange returns an args-out-of-range error.
func OutOfRange(args ...Value) error { return NewSignal(symArgsOutOfRange, args...) }

// Circular returns the error that list has no end.
func Circular(list Value) error { return NewSignal(symCircularList, list) }

// CheckSymbol returns the cells of v, which must be a symbol.
func (h *Heap) CheckSymbol(v Value) (*Symbol, error) {
	if s := h.AsSymbol(v); s != nil {
		return s, nil
	}
	return nil, WrongType(symSymbolp, v)
}

// CheckString returns v, which must be a string.
func CheckString(v Value) (*String, error) {
	if s := v.Str(); s != nil {
		return s, nil
	}
	return nil, WrongType(symStringp, v)
}

// CheckFixnum returns v, which must be a fixnum.
func CheckFixnum(v Value) (int, error) {
	if v.IsFixnum() {
		return v.Int(), nil
	}
	return 0, WrongType(symFixnump, v)
}

// CheckNatural returns v, which must be a fixnum that is not negative.
func CheckNatural(v Value) (int, error) {
	if v.IsNatural() {
		return v.Int(), nil
	}
	return 0, WrongType(symWholenump, v)
}

// CheckChar returns v, which must be a character.
func CheckChar(v Value) (rune, error) {
	if v.IsChar() {
		return rune(v.Int()), nil
	}
	return 0, WrongType(symCharacterp, v)
}
