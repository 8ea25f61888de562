package lisp

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// plainSymbolByte marks the ASCII bytes that stand for themselves in a symbol.
var plainSymbolByte = func() (plain [256]bool) {
	for b := rune('!'); b < 0x80; b++ {
		plain[b] = !strings.ContainsRune("\"';#()[]`,\\", b)
	}
	return plain
}()

func endsSymbol(c rune) bool {
	if c < 0x80 {
		return c <= ' ' || !plainSymbolByte[c] && c != '\\'
	}
	return c == noBreakSpace
}

// symbolName reads the text of a symbol or number, in the multibyte encoding.
// It is valid until the next read.
func (r *Reader) symbolName() (name []byte, escaped bool, err error) {
	src, start := r.src, r.pos
	end := start
	for end < len(src) && plainSymbolByte[src[end]] {
		end++
	}
	r.pos = end
	if end == len(src) || src[end] < 0x80 && src[end] != '\\' {
		return src[start:end], false, nil
	}
	name = append(r.scratch[:0], src[start:end]...)
	for !endsSymbol(r.peek()) {
		c := r.next()
		if c == '\\' {
			if c, escaped = r.next(), true; c == endOfInput {
				return nil, false, r.endOfFile()
			}
		}
		if r.Source == UnibyteSource {
			c = ByteToChar(byte(c))
		}
		name = AppendChar(name, c)
	}
	r.scratch = name
	return name, escaped, nil
}

// atom reads a symbol or a decimal number.
func (r *Reader) atom() (Value, error) {
	start := r.pos
	name, escaped, err := r.symbolName()
	if err != nil {
		return Nil, err
	}
	if !escaped && '+' <= name[0] && name[0] <= '9' {
		if v, ok, err := r.decimal(name); ok {
			return v, err
		}
	}
	if r.Shorthands.IsTrue() {
		name = r.longhand(name)
	}
	return r.placed(r.intern(name), start), nil
}

// prefixedSymbol reads what follows #: or #_, which is never a number or a shorthand.
func (r *Reader) prefixedSymbol(interned bool) (Value, error) {
	start := r.pos
	name, _, err := r.symbolName()
	switch {
	case err != nil:
		return Nil, err
	case len(name) == 0 && interned && !r.old():
		return r.intern(nil), nil
	case len(name) == 0:
		return NewSymbol("").Value(), nil
	case interned:
		return r.placed(r.intern(name), start), nil
	}
	return r.placed(NewSymbol(string(name)).Value(), start), nil
}

func (r *Reader) intern(name []byte) Value {
	if r.Obarray != nil {
		return r.heap.internIn(r.Obarray, name)
	}
	return r.heap.internIn(r.heap.obarray, name)
}

func (r *Reader) placed(symbol Value, offset int) Value {
	if r.OnSymbol == nil || symbol.IsNil() && !r.old() {
		return symbol
	}
	return r.OnSymbol(symbol, offset)
}

// longhand expands the first shorthand that name starts with. Names made only
// of punctuation, such as /=, are left alone.
func (r *Reader) longhand(name []byte) []byte {
	if len(bytes.Trim(name, "^*+-/<=>_|")) == 0 {
		return name
	}
	for pair := range r.Shorthands.Items {
		short, long := pair.Car().Str(), pair.Cdr().Str()
		if short == nil || long == nil {
			continue
		}
		if rest, ok := bytes.CutPrefix(name, short.MultibyteBytes()); ok {
			return append(bytes.Clone(long.MultibyteBytes()), rest...)
		}
	}
	return name
}

// cutDigits splits text after its leading decimal digits.
func cutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

// decimal converts text if the whole of it is a number.
func (r *Reader) decimal(text []byte) (v Value, ok bool, err error) {
	negative, rest := cutSign(text)
	whole, rest := cutDigits(rest)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	switch {
	case len(whole)+len(fraction) == 0:
		return Nil, false, nil
	case len(fraction)+len(rest) == 0:
		v, err = integerOf(whole, 10, negative)
		return v, true, err
	case len(rest) == 0:
	case rest[0]|0x20 != 'e':
		return Nil, false, nil
	case string(rest[1:]) == "+INF":
		return r.signedFloat(math.Float64bits(math.Inf(1)), negative), true, nil
	case string(rest[1:]) == "+NaN":
		const quietNaN, payloadMask = 0x7FF8 << 48, 1<<51 - 1
		payload, _ := strconv.ParseUint(string(whole), 10, 64) // none if absent
		return r.signedFloat(quietNaN|payload&payloadMask, negative), true, nil
	default:
		_, exponent := cutSign(rest[1:])
		if digits, junk := cutDigits(exponent); len(digits) == 0 || len(junk) > 0 {
			return Nil, false, nil
		}
	}
	f, _ := strconv.ParseFloat(string(text), 64) // too large gives an infinity
	return r.heap.Float(f), true, nil
}

func (r *Reader) signedFloat(bits uint64, negative bool) Value {
	if negative {
		bits |= 1 << 63
	}
	return r.heap.Float(math.Float64frombits(bits))
}

// maxReadDigits bounds the time to convert a number, which grows with the
// square of its length. Emacs's default limit is under 20,000 decimal digits.
const maxReadDigits = 1 << 18

var symOverflowError = Known("overflow-error")

func integerOf(digits []byte, radix int, negative bool) (Value, error) {
	const alwaysFixnum = 11 // digits, in radix 36
	if len(digits) <= alwaysFixnum {
		n := int64(0)
		for _, b := range digits {
			n = n*int64(radix) + int64(digitValue(rune(b)))
		}
		if negative {
			n = -n
		}
		return Int(n), nil
	}
	if len(digits) > maxReadDigits {
		return Nil, NewSignal(symOverflowError)
	}
	n, _ := new(big.Int).SetString(string(digits), radix) // the caller checked the digits
	if negative {
		n.Neg(n)
	}
	return BigInteger(n), nil
}

const notADigit = 36

func digitValue(c rune) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'z':
		return int(c|0x20-'a') + 10
	}
	return notADigit
}

// radixInteger reads what follows #x, #24r or the like.
func (r *Reader) radixInteger(radix int) (Value, error) {
	valid := 2 <= radix && radix <= 36
	negative := valid && r.take('-')
	if valid && !negative {
		r.take('+')
	}
	start := r.pos
	for readable := valid; readable && digitValue(r.peek()) != notADigit; {
		valid = digitValue(r.next()) < radix && valid
	}
	if !valid || r.pos == start {
		return Nil, invalidSyntax("integer, radix " + strconv.Itoa(radix))
	}
	return integerOf(r.src[start:r.pos], radix, negative)
}
