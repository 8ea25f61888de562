package restore

import (
	"errors"
	"slices"

	"elcdbg/loader/internal/image"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
	"elcdbg/vm/text"
)

// The slots of a buffer's description; see elcdbg--buffer.
const (
	bufferObject = iota
	bufferText   // nil in an indirect buffer
	bufferRuns   // ((START END PLIST)...), counted from 0
	bufferPoint
	bufferMin
	bufferMax
	bufferTick
	bufferCharsTick
	bufferModified
	bufferFileTime
	bufferSyntax
	bufferCases
	bufferCategories
	bufferKeymap
	bufferLocals
	bufferOverlays // ((OVERLAY START END)...)
	bufferMark
	bufferSlots
)

var (
	symMultibyte = lisp.Known("enable-multibyte-characters")
	errUnfit     = errors.New("a buffer is not as it was described")
)

// restorer keeps the first error, after which it does nothing.
type restorer struct {
	*vm.Machine
	decoder *image.Decoder
	err     error
}

func (r *restorer) call(primitive string, args ...lisp.Value) (v lisp.Value) {
	if r.err == nil {
		v, r.err = r.CallPrimitive(primitive, args...)
	}
	return v
}

func (r *restorer) items(list lisp.Value) (items []lisp.Value) {
	if r.err == nil {
		items, r.err = lisp.AppendItems(nil, list)
	}
	return items
}

func (r *restorer) fact(name string) lisp.Value {
	v, _ := r.decoder.Fact(name)
	return v
}

func (r *restorer) require(condition bool) bool {
	if r.err == nil && !condition {
		r.err = errUnfit
	}
	return r.err == nil
}

// Capture gives a fresh machine the state of a captured Emacs. Variables come last,
// so that no hook of that Emacs runs meanwhile.
func Capture(m *vm.Machine, decoder *image.Decoder) error {
	r := &restorer{Machine: m, decoder: decoder}
	r.makeBuffers()
	// All such objects are made now, as each must follow the edits from the start.
	for range decoder.Opaques {
	}
	described := r.items(decoder.Buffers())
	for _, step := range []func(*text.Buffer, []lisp.Value){r.fill, r.furnish} {
		r.eachBuffer(described, step)
	}
	for object, details := range decoder.Opaques {
		r.detail(object, details)
	}
	if frame := r.fact("frame"); frame.IsTrue() && r.err == nil {
		_, r.err = primitives.Restore(m, "frame", frame)
	}
	r.dropOthers(described)
	r.eachBuffer(described, r.finish)
	if r.call("set-buffer", r.fact("current")); r.err != nil {
		return r.err
	}
	return decoder.Cover()
}

func (r *restorer) makeBuffers() {
	names := r.items(r.fact("names"))
	for _, name := range names {
		if name.Cdr().IsNil() {
			r.call("get-buffer-create", name.Car())
		}
	}
	for _, name := range names {
		if name.Cdr().IsTrue() {
			r.call("make-indirect-buffer", name.Cdr(), name.Car())
		}
	}
}

// dropOthers kills the buffers that the machine started with and that Emacs lacked.
func (r *restorer) dropOthers(described []lisp.Value) {
	kept := map[lisp.Value]bool{}
	for _, d := range described {
		if r.err == nil {
			kept[d.Slots()[bufferObject]] = true
		}
	}
	for _, b := range r.items(r.call("buffer-list")) {
		if !kept[b] {
			r.call("kill-buffer", b)
		}
	}
}

func (r *restorer) eachBuffer(described []lisp.Value, step func(*text.Buffer, []lisp.Value)) {
	for _, d := range described {
		if !r.require(len(d.Slots()) == bufferSlots) {
			return
		}
		if b, ok := lisp.As[*text.Buffer](d.Slots()[bufferObject]); r.require(ok && b.Live()) {
			r.SetBuffer(b)
			step(b, d.Slots())
		}
	}
}

// fill gives a buffer its text.
func (r *restorer) fill(b *text.Buffer, d []lisp.Value) {
	s := d[bufferText].Str()
	if b.Base() != nil || !r.require(s != nil && b.End() == 1) {
		return
	}
	multibyte := r.Assq(symMultibyte, d[bufferLocals]).Cdr().IsTrue()
	if !r.require(s.Multibyte() == multibyte || lisp.IsASCII(s.Bytes())) {
		return
	}
	if !multibyte {
		b.Recode(r.Heap, nil, false, func(pos int) int { return pos })
	}
	b.Insert(r.Heap, s.Bytes(), s.Len(), false)
	var spans []lisp.Span
	end := 1
	for _, run := range r.items(d[bufferRuns]) {
		span := lisp.Span{Start: run.Car().Int() + 1, End: run.Nth(1).Int() + 1, Plist: run.Nth(2)}
		if !r.require(run.Car().IsFixnum() && run.Nth(1).IsFixnum() && end <= span.Start && span.Start < span.End && span.End <= b.End()) {
			return
		} else if end < span.Start {
			spans = append(spans, lisp.Span{Start: end, End: span.Start})
		}
		spans, end = append(spans, span), span.End
	}
	if len(spans) > 0 {
		b.SetSpans(r.Heap, spans...)
	}
}

// furnish gives a buffer what needs all its text to be in reach.
func (r *restorer) furnish(b *text.Buffer, d []lisp.Value) {
	b.Widen(r.Heap)
	for _, entry := range slices.Backward(r.items(d[bufferOverlays])) {
		overlay, ok := lisp.As[*text.Overlay](entry.Car())
		if from, to := entry.Nth(1), entry.Nth(2); r.require(ok && from.IsFixnum() && to.IsFixnum() && from.Int() <= to.Int()) {
			overlay.Move(r.Heap, b, b.Clip(from.Int()), b.Clip(to.Int()))
		}
	}
	for i, setter := range []string{"set-syntax-table", "set-case-table", "set-category-table", "use-local-map"} {
		if table := d[bufferSyntax+i]; table.IsTrue() {
			r.call(setter, table)
		}
	}
	r.call("set-visited-file-modtime", d[bufferFileTime])
}

func (r *restorer) detail(object, details lisp.Value) {
	switch o := object.Object().(type) {
	case *text.Marker:
		r.call("set-marker", object, details.Nth(1), details.Car())
		o.SetAdvances(r.Heap, details.Nth(2).IsTrue())
	case *text.Overlay:
		o.Plist = details
	case *foreign:
	default:
		if o != nil && o.TypeOf().Name() == "process" {
			for i, setter := range []string{"set-process-buffer", "set-process-plist", "set-process-filter", "set-process-sentinel"} {
				r.call(setter, object, details.Nth(i))
			}
		}
	}
}

func (r *restorer) finish(b *text.Buffer, d []lisp.Value) {
	r.call("narrow-to-region", d[bufferMin], d[bufferMax])
	r.call("goto-char", d[bufferPoint])
	// Burying each buffer in its turn leaves them in Emacs's order.
	r.call("bury-buffer-internal", b.Value())
	if !r.require(d[bufferTick].IsFixnum() && d[bufferCharsTick].IsFixnum()) {
		return
	}
	tick := d[bufferTick].Int()
	ticks := text.Ticks{Modified: tick, Chars: d[bufferCharsTick].Int(), Saved: tick}
	if d[bufferModified].IsTrue() {
		ticks.Saved--
	}
	if d[bufferModified].Name() == "autosaved" {
		ticks.AutoSaved = tick
	}
	b.SetTicks(r.Heap, ticks)
	r.KeepLocals(&b.Locals, func(own *lisp.Local) bool { return own.Symbol.Has(lisp.AlwaysLocal) })
	b.WasRead() // Only what the run reads is to count.
	r.err = SetLocals(r.Machine, b, d[bufferLocals])
	SetLocal(r.Machine, b, symMultibyte, lisp.Bool(b.Multibyte()))
}

// Outline returns the main parts of a buffer's description, or nils.
func Outline(described lisp.Value) (object, text, locals lisp.Value) {
	if d := described.Slots(); len(d) == bufferSlots {
		return d[bufferObject], d[bufferText], d[bufferLocals]
	}
	return object, text, locals
}
