package tui

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A style is what a piece of text means. The theme says how that looks.
type style uint8

const (
	plain style = iota
	faint
	strong
	accent     // keys, calls, and the pane that has the focus
	flow       // jumps and labels
	literal    // strings and numbers
	changed    // by the last motion
	good       // what is about to happen, or went well
	bad        // errors and breakpoints
	warning    // notices and findings
	underlined // text with properties
	inverse    // a cursor
	here       // the row of the next instruction
	marked     // the current form, or a match
	badBadge   // the badges of the header
	goodBadge
	styles
)

// A theme holds the escape sequence that starts each style.
type theme [styles]string

// newTheme uses those of the terminal's own colours that can be read on light and
// on dark, since the background is not known. Without colour, emphasis remains.
func newTheme(colour bool) *theme {
	const red, green, magenta, cyan, blue = "1", "2", "5", "6", "12"
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	base := renderer.NewStyle()
	in := func(c lipgloss.Color) lipgloss.Style {
		if colour {
			return base.Foreground(c)
		}
		return base
	}
	var t theme
	for s, look := range map[style]lipgloss.Style{
		faint: base.Faint(true), strong: base.Bold(true), inverse: base.Reverse(true), underlined: base.Underline(true),
		accent: in(blue).Bold(true), flow: in(cyan), literal: in(green),
		changed: in(magenta).Bold(true), good: in(green).Bold(true), bad: in(red).Bold(true), warning: in(magenta),
		here: in(blue).Reverse(true).Bold(true), marked: in(blue).Bold(true).Underline(true),
		badBadge: in(red).Reverse(true).Bold(true), goodBadge: in(green).Reverse(true).Bold(true),
	} {
		// Rendering each span through Lip Gloss would take most of a frame's time.
		t[s], _, _ = strings.Cut(look.Render("x"), "x")
	}
	return &t
}

// write draws a row that has been fitted.
func (t *theme) write(out *strings.Builder, r row) {
	const reset = "\x1b[0m"
	current := plain
	for _, s := range r {
		if s.text != "" && s.style != current {
			out.WriteString(when(current != plain, reset))
			out.WriteString(t[s.style])
			current = s.style
		}
		out.WriteString(s.text)
	}
	out.WriteString(when(current != plain, reset))
}

// valueSpan colours a printed Lisp value by its type.
func valueSpan(text string, isChanged bool) span {
	switch digits := strings.TrimPrefix(text, "-"); {
	case isChanged:
		return span{text, changed}
	case strings.HasPrefix(text, `"`), digits != "" && strings.Trim(digits, "0123456789.e") == "" && digits[0] <= '9':
		return span{text, literal}
	case strings.HasPrefix(text, "#<"):
		return span{text, flow}
	}
	return span{text, plain}
}

// changeMark shows a change without colour.
func changeMark(isChanged bool) span { return span{choose(isChanged, "*", " "), changed} }
