package srcmap

import (
	"crypto/md5" //nolint:gosec // it only names code, as Emacs can without a library
	_ "embed"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode"

	"elcdbg/loader"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var (
	//go:embed places.el
	placesSource string
	//go:embed scopes.el
	scopesSource string
	//go:embed code.el
	codeSource string
)

// Advice returns the Lisp to load before compiling one file. Afterwards
// (elcdbg-map-report) gives the objects that Read takes, once printed.
func Advice() string { return placesSource + scopesSource + codeSource }

var errReport = errors.New("the compiler's account of the code cannot be read")

// Read makes the map of a build, which is under the name of its source. The
// report holds the text, the top-level forms, the variables, and then a record
// for each code string of the file, in its order.
func Read(report []byte, built *loader.File) (*Map, error) {
	var objects []lisp.Value
	for r := lisp.NewReader(lisp.NewHeap(built.Version), report); r.More(); {
		v, err := r.Read()
		if err != nil {
			return nil, errReport
		}
		objects = append(objects, v)
	}
	if len(objects) < 3 || !objects[0].IsString() {
		return nil, errReport
	}
	m := &Map{File: built.Name, report: report, built: built.Scan(), codes: map[*loader.Function]*Code{}}
	m.readText(objects[0].Str())
	for form := range objects[1].Items {
		m.forms = append(m.forms, extent{form.Nth(0).Int(), form.Nth(1).Int()})
	}
	for v := range objects[2].Items {
		m.variables = append(m.variables, variable{
			name: textOf(v.Nth(0)), outer: v.Nth(1).Int(), shown: v.Nth(2).IsTrue(), assigned: v.Nth(3).IsTrue(),
			dynamic: v.Nth(4).IsTrue(), alias: v.Nth(5).Int(), literal: v.Nth(6),
		})
	}
	if m.pair(objects[3:]); !m.isSound() {
		return nil, errReport
	}
	return m, nil
}

// Origin returns the report that m was read from, and the build.
func (m *Map) Origin() (report []byte, built *loader.Contents) { return m.report, m.built }

func (m *Map) readText(text *lisp.String) {
	var all strings.Builder
	offset := 0
	m.starts = []int{0}
	for c := range text.Chars {
		if offset++; c == '\n' {
			m.starts = append(m.starts, offset)
		}
		if c >= 0x80 && !text.Multibyte() {
			c = unicode.ReplacementChar
		}
		all.WriteRune(c)
	}
	// Emacs leaves the CRs of a file in which only some lines have one.
	for line := range strings.Lines(all.String()) {
		m.Lines = append(m.Lines, strings.TrimRight(line, "\r\n"))
	}
}

// pair gives each function its record. Many have equal code, so those go by
// their order in the file, and get none if the two counts disagree.
func (m *Map) pair(records []lisp.Value) {
	byHash := map[string][]lisp.Value{}
	for _, record := range records {
		hash := textOf(record.Car())
		byHash[hash] = append(byHash[hash], record.Cdr())
	}
	texts := map[string][]*lisp.String{}
	for _, form := range m.built.Forms {
		eachString(form.Value, map[lisp.Value]bool{}, func(s *lisp.String) {
			sum := md5.Sum(s.Bytes()) //nolint:gosec // as above
			hash := hex.EncodeToString(sum[:])
			texts[hash] = append(texts[hash], s)
		})
	}
	for hash, records := range byHash {
		if len(records) != len(texts[hash]) {
			continue
		}
		for i, record := range records {
			if f := m.built.WithCode(texts[hash][i]); f != nil && record.IsTrue() {
				m.add(f, record)
			}
		}
	}
}

// eachString goes through an object just as elcdbg-map--gather does.
func eachString(v lisp.Value, seen map[lisp.Value]bool, visit func(*lisp.String)) {
	for ; !v.IsSymbol() && !v.IsNumber() && !seen[v]; v = v.Cdr() {
		switch seen[v] = true; {
		case v.IsCons():
			eachString(v.Car(), seen, visit)
		case v.IsString():
			visit(v.Str())
		case v.Is(lisp.KindVector) || v.Is(lisp.KindFunc):
			for _, slot := range v.Slots() {
				eachString(slot, seen, visit)
			}
		}
	}
}

func (m *Map) add(f *loader.Function, record lisp.Value) {
	code := &Code{Map: m, function: f, arguments: readPlaces(record.Nth(0)), constants: readPlaces(record.Nth(1))}
	var places []place
	for v := range record.Nth(2).Items {
		// A row has t for the places of the row before.
		if v.Nth(5).IsList() {
			places = readPlaces(v.Nth(5))
		}
		r := row{form: extent{v.Nth(0).Int(), v.Nth(1).Int()}, depth: -1, scope: v.Nth(3).Int(), assigns: v.Nth(4).IsTrue(), places: places}
		if v.Nth(2).IsFixnum() {
			r.depth = v.Nth(2).Int()
		}
		code.rows = append(code.rows, r)
	}
	if instructions, err := bytecode.Decode(f.Bytes()); err == nil && len(instructions) == len(code.rows) {
		m.codes[f] = code
	}
	// A call that a macro made up at top level gets no place until its first argument.
	if rows := code.rows; len(rows) > 1 && rows[0].form == (extent{}) && rows[1].depth == 1 {
		rows[0].form = m.topLevelAround(rows[1].form)
	}
}

func (m *Map) topLevelAround(inner extent) extent {
	i, _ := slices.BinarySearchFunc(m.forms, inner.end, func(e extent, end int) int { return e.end - end })
	if i == len(m.forms) || inner == (extent{}) {
		return extent{}
	}
	return m.forms[i]
}

func readPlaces(list lisp.Value) (places []place) {
	for v := range list.Items {
		places = append(places, place{v.Nth(0).Int(), v.Nth(1).Int(), v.Nth(2).IsTrue()})
	}
	return places
}
