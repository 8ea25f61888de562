package display

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// A face is a vector of attributes. Each has one for the frame, and one that new
// frames would start from, which the frame argument t stands for.

var facePrimitives = []primitive{
	onFrame("frame--face-hash-table", 0, 1, liveFrame, func(s screen, _ []lisp.Value) lisp.Value { return s.frameFaces() }),
	onFrame("frame-face-alist", 0, 1, liveFrame, func(s screen, _ []lisp.Value) lisp.Value { return s.frameFaces() }),
	def("internal-make-lisp-face", 1, 2, makeFace),
	def("internal-lisp-face-p", 1, 2, func(s screen, a []lisp.Value) lisp.Value {
		return s.findFace(a[0], script.Or(a[1], lisp.T))
	}),
	def("internal-copy-lisp-face", 4, 4, copyFace),
	def("internal-get-lisp-face-attribute", 2, 3, getFaceAttribute),
	def("internal-set-lisp-face-attribute", 3, 4, setFaceAttribute),
	def("internal-merge-in-global-face", 2, 2, mergeInGlobalFace),
	def("internal-lisp-face-equal-p", 2, 3, func(s screen, a []lisp.Value) lisp.Value {
		return lisp.Bool(s.Same(s.face(a[0], a[2]), s.face(a[1], a[2])))
	}),
	def("internal-lisp-face-empty-p", 1, 2, func(s screen, a []lisp.Value) lisp.Value {
		return lisp.Bool(s.Same(s.face(a[0], a[1]), emptyFace()))
	}),
	def("face-font", 1, 3, faceFont),
	def("face-attributes-as-vector", 1, 1, attributesAsVector),
	def("merge-face-attribute", 3, 3, mergeFaceAttribute),
	def("face-attribute-relative-p", 2, 2, func(_ screen, a []lisp.Value) lisp.Value {
		return lisp.Bool(isUnset(a[1]) || a[0].Name() == ":height" && !a[1].IsFixnum())
	}),
	def("internal-lisp-face-attribute-values", 1, 1, func(s screen, a []lisp.Value) lisp.Value {
		if s.IsSymbol(a[0]) && slices.Contains([]int{underline, overline, strikeThrough, inverseVideo, extend}, slotOf(a[0])) {
			return lisp.List(lisp.T, lisp.Nil)
		}
		return lisp.Nil
	}),
	vm.Def("display-supports-face-attributes-p", 1, 2, vm.Always(lisp.Nil)),
	script.Def("internal-set-font-selection-order", 1, 1, setSelectionOrder),
	script.Def("internal-set-alternative-font-family-alist", 1, 1, convertingNames("intern")),
	script.Def("internal-set-alternative-font-registry-alist", 1, 1, convertingNames("downcase")),
	script.Def("bitmap-spec-p", 1, 1, func(_ *script.Run, a []lisp.Value) lisp.Value { return lisp.Bool(isBitmap(a[0])) }),
}

var (
	symFace          = lisp.Known("face")
	symFaceAlias     = lisp.Known("face-alias")
	symDefault       = lisp.Known("default")
	symUnspecified   = lisp.Known("unspecified")
	symIgnoreDefface = lisp.Known(":ignore-defface")
	symNewFrameList  = lisp.Known("face-new-frame-defaults")
	symNewFrameFaces = lisp.Known("face--new-frame-defaults")
)

func isUnset(v lisp.Value) bool { return v == symUnspecified || v == symIgnoreDefface }

func emptyFace() lisp.Value {
	slots := slices.Repeat([]lisp.Value{symUnspecified}, len(attributeNames))
	slots[0] = symFace
	return lisp.Vector(slots...)
}

func (s screen) newFaceTable() lisp.Value {
	return s.Prim("make-hash-table", s.Intern(":test"), s.Intern("eq"))
}

func (s screen) frameFaces() lisp.Value {
	if s.faces.IsNil() {
		table, ok := s.Fact("frame-faces")
		if !ok && s.Version >= since.FacesInTables {
			table = s.newFaceTable()
		}
		s.Assign(&s.faces, table)
	}
	return s.faces
}

// globalFaces returns the table from each face's name to (NUMBER . VECTOR).
func (s screen) globalFaces() lisp.Value {
	if s.Value(symNewFrameFaces).IsNil() {
		s.Prim("set", symNewFrameFaces, s.newFaceTable())
	}
	return s.Value(symNewFrameFaces)
}

// faceName follows aliases.
func (s screen) faceName(v lisp.Value) lisp.Value {
	if v.IsString() {
		v = s.Prim("intern", v)
	}
	var seen []lisp.Value
	for name := s.Bare(v); ; name = s.Get(name, symFaceAlias) {
		if slices.Contains(seen, name) {
			return s.Fail(lisp.Circular(v))
		}
		if alias := s.Get(name, symFaceAlias); alias.IsNil() || !alias.IsSymbol() {
			return name
		}
		seen = append(seen, name)
	}
}

// findFace returns the vector of a face, or nil.
func (s screen) findFace(name, frame lisp.Value) lisp.Value {
	if s.Version < since.FacesInTables {
		return s.findListedFace(name, frame)
	}
	if frame == lisp.T {
		return s.Prim("gethash", s.faceName(name), s.globalFaces()).Cdr()
	}
	s.checkFrame(liveFrame, frame)
	return s.Prim("gethash", s.faceName(name), s.frameFaces())
}

func (s screen) findListedFace(name, frame lisp.Value) lisp.Value {
	if frame == lisp.T {
		return s.Assq(s.faceName(name), s.Value(symNewFrameList)).Cdr()
	}
	s.checkFrame(liveFrame, frame)
	return s.Assq(s.faceName(name), s.frameFaces()).Cdr()
}

// addFace gives a new face its vector for new frames, or else for the frame.
func (s screen) addFace(name lisp.Value, global bool) {
	switch tables := s.Version >= since.FacesInTables; {
	case global && tables:
		number := s.Prim("hash-table-count", s.globalFaces())
		s.Prim("put", name, symFace, number)
		s.Prim("puthash", name, lisp.Cons(number, emptyFace()), s.globalFaces())
	case global:
		s.Prim("put", name, symFace, s.Prim("length", s.Value(symNewFrameList)))
		s.Prim("set", symNewFrameList, lisp.Cons(lisp.Cons(name, emptyFace()), s.Value(symNewFrameList)))
	case tables:
		s.Prim("puthash", name, emptyFace(), s.frameFaces())
	default:
		s.Assign(&s.faces, lisp.Cons(lisp.Cons(name, emptyFace()), s.frameFaces()))
	}
}

// face returns the vector of a face that must exist. After failing it gives a spare one.
func (s screen) face(name, frame lisp.Value) lisp.Value {
	if face := s.findFace(name, frame); len(face.Slots()) == len(attributeNames) {
		return face
	}
	s.Fail(lisp.ErrorWith("Invalid face", name))
	return emptyFace()
}

func (s screen) fillFace(face, from lisp.Value) {
	for i, v := range from.Slots() {
		s.SetSlot(face, i, v)
	}
}

func makeFace(s screen, a []lisp.Value) lisp.Value {
	name, frame := a[0], script.Or(a[1], lisp.T)
	if !s.IsSymbol(name) {
		return lisp.Nil
	}
	if s.findFace(name, lisp.T).IsNil() {
		s.addFace(name, true)
	}
	if s.findFace(name, frame).IsNil() {
		s.addFace(name, false)
	}
	face := s.face(name, frame)
	s.fillFace(face, emptyFace())
	return face
}

func copyFace(s screen, a []lisp.Value) lisp.Value {
	frame := script.Or(a[3], a[2])
	if a[2] == lisp.T {
		frame = lisp.Nil
	}
	if s.IsSymbol(a[0]) && s.IsSymbol(a[1]) {
		from := lisp.Vector(slices.Clone(s.face(a[0], a[2]).Slots())...)
		if copied := makeFace(s, []lisp.Value{a[1], frame}); s.OK() {
			s.fillFace(copied, from)
		}
	}
	return a[1]
}

func (s screen) attributeSlot(keyword lisp.Value) int {
	slot := slotOf(keyword)
	if s.IsSymbol(keyword) && (slot == 0 || keyword.Name() == ":reverse-video" && s.Version >= since.ReverseVideoGone) {
		s.Fail(lisp.ErrorWith("Invalid face attribute name", keyword))
	}
	return slot
}

func getFaceAttribute(s screen, a []lisp.Value) lisp.Value {
	s.IsSymbol(a[0])
	if v := s.face(a[0], a[2]).Slots()[s.attributeSlot(a[1])]; v != symIgnoreDefface {
		return v
	}
	return symUnspecified
}

func setFaceAttribute(s screen, a []lisp.Value) lisp.Value {
	if !s.IsSymbol(a[0]) || !s.IsSymbol(a[1]) {
		return lisp.Nil
	}
	name, keyword, v, frame := s.faceName(a[0]), s.Bare(a[1]), a[2], a[3]
	switch {
	case frame == lisp.Int(0):
		setFaceAttribute(s, []lisp.Value{name, keyword, v, lisp.T})
		frame = lisp.Nil
	case frame == lisp.T && v == symUnspecified:
		v = symIgnoreDefface
	}
	if frame != lisp.T && s.findFace(name, frame).IsNil() {
		makeFace(s, []lisp.Value{name, s.frame.Value()})
	}
	face := s.face(name, frame)
	keyword, v = s.modernized(keyword, v)
	slot := s.attributeSlot(keyword)
	if !s.OK() || !s.admits(name, slot, v) {
		return name
	}
	old := face.Slots()[slot]
	s.SetSlot(face, slot, v)
	if name == symDefault && frame != lisp.T && (slot == foreground || slot == background) && v.IsString() && !s.Same(old, v) {
		s.setFrameParameter(s.Intern(keyword.Name()[1:]+"-color"), v)
	}
	return name
}

// colorDefaultFace keeps the default face in step with a frame parameter.
func (s screen) colorDefaultFace(parameter string, color lisp.Value) {
	slot := foreground
	switch parameter {
	case "background-color":
		slot = background
		s.Lisp("frame-set-background-mode", s.frame.Value())
	case "foreground-color":
	default:
		return
	}
	if !color.IsString() {
		color = symUnspecified
	}
	s.SetSlot(s.face(symDefault, lisp.Nil), slot, color)
}

func mergeInGlobalFace(s screen, a []lisp.Value) lisp.Value {
	global := s.face(a[0], lisp.T)
	if s.findFace(a[0], a[1]).IsNil() {
		makeFace(s, a)
	}
	local := s.face(a[0], a[1])
	for i, v := range global.Slots() {
		if v == symIgnoreDefface {
			s.SetSlot(local, i, symUnspecified)
		} else if v != symUnspecified {
			s.SetSlot(local, i, v)
		}
	}
	return lisp.Nil
}

func faceFont(s screen, a []lisp.Value) lisp.Value {
	slots := s.face(a[0], a[1]).Slots()
	if a[1] != lisp.T {
		name, _ := s.Fact("face-font")
		return name
	}
	styles := lisp.Nil
	for _, style := range []struct {
		slot int
		name string
	}{{weight, "bold"}, {slant, "italic"}} {
		if v := slots[style.slot]; v != symUnspecified && v.Name() != "normal" {
			styles = lisp.Cons(s.Intern(style.name), styles)
		}
	}
	return styles
}

func attributesAsVector(s screen, a []lisp.Value) lisp.Value {
	slots := emptyFace().Slots()
	for keyword, v := range buffers.Pairs(a[0]) {
		keyword, v = s.modernized(keyword, v)
		slots[slotOf(keyword)] = v
	}
	slots[0] = symUnspecified
	return lisp.Vector(slots...)
}

// mergedHeight applies a height, which may be a factor or a function, to another.
// It gives nil if they make no height.
func (s screen) mergedHeight(height, base lisp.Value) (merged lisp.Value) {
	switch {
	case height.IsFixnum(), height.IsFloat() && base == symUnspecified:
		return height
	case height.IsFloat() && base.IsFixnum():
		return s.Prim("truncate", s.Prim("*", height, base))
	case height.IsFloat() && base.IsFloat():
		return s.Prim("*", height, base)
	case s.IsFunction(height):
		s.Try(lisp.T, func() { merged = s.Funcall(height, base) })
	}
	if base.IsFixnum() && !merged.IsFixnum() {
		return lisp.Nil
	}
	return merged
}

func mergeFaceAttribute(s screen, a []lisp.Value) lisp.Value {
	switch {
	case isUnset(a[1]):
		return a[2]
	case a[0].Name() == ":height":
		return script.Or(s.mergedHeight(a[1], a[2]), a[1])
	}
	return a[1]
}

// convertingNames returns a primitive that converts each name in a list of lists.
func convertingNames(convert string) script.Body {
	return func(r *script.Run, a []lisp.Value) lisp.Value {
		var all lisp.ListBuilder
		for _, names := range r.Elements(a[0]) {
			all.Add(r.Prim("mapcar", r.Intern(convert), names))
		}
		return all.List()
	}
}
