package display

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

// The slots of a face's vector.
const (
	family = iota + 1
	foundry
	width
	height
	weight
	slant
	underline
	inverseVideo
	foreground
	background
	stipple
	overline
	strikeThrough
	box
	font
	inherit
	fontset
	distantForeground
	extend
)

var attributeNames = []string{
	family: ":family", foundry: ":foundry", width: ":width", height: ":height", weight: ":weight", slant: ":slant",
	underline: ":underline", inverseVideo: ":inverse-video", foreground: ":foreground", background: ":background",
	stipple: ":stipple", overline: ":overline", strikeThrough: ":strike-through", box: ":box", font: ":font",
	inherit: ":inherit", fontset: ":fontset", distantForeground: ":distant-foreground", extend: ":extend",
}

// slotOf returns the slot of an attribute, or 0.
func slotOf(keyword lisp.Value) int {
	if keyword.Name() == ":reverse-video" {
		return inverseVideo
	}
	return max(slices.Index(attributeNames, keyword.Name()), 0)
}

// modernized rewrites the old and the short ways to give an attribute.
func (s screen) modernized(keyword, v lisp.Value) (lisp.Value, lisp.Value) {
	style := func(attribute, on string) (lisp.Value, lisp.Value) {
		if v.IsNil() {
			on = "normal"
		}
		return s.Intern(attribute), s.Intern(on)
	}
	switch slot := slotOf(keyword); {
	case keyword.Name() == ":bold":
		return style(":weight", "bold")
	case keyword.Name() == ":italic":
		return style(":slant", "italic")
	case slot == box && v == lisp.T:
		return keyword, lisp.Int(1)
	case v.IsNil() && (slot == foreground || slot == background || slot == distantForeground):
		return keyword, symUnspecified
	}
	return keyword, v
}

// admits checks a value for a slot, and reports whether it is to be stored.
func (s screen) admits(face lisp.Value, slot int, v lisp.Value) bool {
	// Only an Emacs that is built with a window system keeps a stipple.
	if slot == font || slot == fontset || slot == stipple && !s.Defined("bitmap-spec-p") {
		return false
	}
	if isUnset(v) || v.Name() == "reset" && s.Version >= since.NewFaceValues {
		return true
	}
	if complaint := s.objection(face, slot, v); complaint != "" {
		data := lisp.List(v)
		if _, err := lisp.Length(v); err == nil && v.IsCons() {
			data = v
		}
		s.Fail(lisp.ErrorWith(complaint, s.Elements(data)...))
	}
	return s.OK()
}

// objection returns the message of the error that a value makes, if any.
func (s screen) objection(face lisp.Value, slot int, v lisp.Value) string {
	name := attributeNames[slot][1:]
	valid, complaint := true, "Invalid face "+name
	switch slot {
	case family, foundry:
		valid = !s.IsString(v) || isName(v)
	case foreground, background, distantForeground:
		valid, complaint = !s.IsString(v) || isName(v), "Empty "+name+" color value"
	case width, weight, slant:
		valid = !s.IsSymbol(v) || s.isStyle(name, v)
	case height:
		merged := s.mergedHeight(v, lisp.Int(10))
		valid, complaint = merged.IsFixnum() && merged.Int() > 0, "Face height does not produce a positive integer"
		if face == symDefault {
			valid, complaint = valid && v.IsFixnum(), "Default face height not absolute and positive"
		}
	case inverseVideo, extend:
		valid, complaint = !s.IsSymbol(v) || isBoolean(v), "Invalid "+name+" face attribute value"
	case overline, strikeThrough:
		valid = isBoolean(v) || isName(v) || !v.IsSymbol() && !v.IsString()
	case underline:
		valid = isBoolean(v) || isName(v) || v.IsCons() && s.isUnderline(v)
	case box:
		valid = v.IsNil() || isName(v) || isLineWidth(v) || v.IsCons() && s.isBox(v)
	case stipple:
		valid, complaint = v.IsNil() || isBitmap(v), "Invalid stipple attribute"
	case inherit:
		faces, err := lisp.AppendItems(nil, v)
		valid = s.AsSymbol(v) != nil || err == nil && !slices.ContainsFunc(faces, func(f lisp.Value) bool { return s.AsSymbol(f) == nil })
		complaint = "Invalid face inheritance"
	}
	if valid {
		return ""
	}
	return complaint
}

func isBoolean(v lisp.Value) bool { return v.IsNil() || v == lisp.T }
func isName(v lisp.Value) bool    { return v.IsString() && v.Str().Len() > 0 }

func isLineWidth(v lisp.Value) bool {
	nonzero := func(v lisp.Value) bool { return v.IsFixnum() && v.Int() != 0 }
	return nonzero(v) || nonzero(v.Car()) && nonzero(v.Cdr())
}

func isBitmap(v lisp.Value) bool {
	columns, rows, bits := v.Nth(0), v.Nth(1), v.Nth(2)
	return v.IsString() || bits.IsString() && columns.IsNatural() && rows.IsNatural() && columns.Int() > 0 && rows.Int() > 0 &&
		rows.Int() <= len(bits.Str().Bytes())/((columns.Int()+7)/8)
}

// isStyle looks a width, weight or slant up in Emacs's table of those, if there is one.
func (s screen) isStyle(attribute string, v lisp.Value) bool {
	table := s.Var("font-" + attribute + "-table")
	return table.IsNil() || slices.ContainsFunc(table.Slots(), func(names lisp.Value) bool { return slices.Contains(names.Slots(), v) })
}

func (s screen) isUnderline(plist lisp.Value) bool {
	styles := []string{"line", "wave"}
	if s.Version >= since.UnderlineStyles {
		styles = append(styles, "double-line", "dots", "dashes")
	}
	for key, v := range buffers.Pairs(plist) {
		switch {
		case v.IsNil() && key.Name() != ":position",
			key.Name() == ":color" && !isName(v) && v.Name() != "foreground-color",
			key.Name() == ":style" && !slices.Contains(styles, v.Name()):
			return false
		}
	}
	return true
}

func (s screen) isBox(plist lisp.Value) bool {
	for key, v := range buffers.Pairs(plist) {
		valid := false
		switch key.Name() {
		case ":line-width":
			valid = isLineWidth(v)
		case ":color":
			valid = v.IsNil() || isName(v)
		case ":style":
			valid = slices.Contains([]string{"nil", "pressed-button", "released-button", "flat-button"}, v.Name())
		}
		// An older Emacs overlooks a fault in the last pair.
		if !valid && (s.Version >= since.BoxFullyChecked || s.PlistMember(plist, key).Cdr().Cdr().IsTrue()) {
			return false
		}
	}
	return true
}
