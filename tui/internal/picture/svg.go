//go:build unix

package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Sizes, in pixels. Monospaced fonts are about 0.6 as wide as they are high.
const (
	fontSize, cellWidth, cellHeight = 15, 9, 20
	margin, titleBar                = 12, 30
)

const background, foreground, dimmed = "#1b1e27", "#d9deea", "#7d869c"

var palette = map[ansi.BasicColor]string{
	ansi.Red: "#f7768e", ansi.Green: "#9ece6a", ansi.Magenta: "#c9a0ff", ansi.Cyan: "#6fd3e6", ansi.BrightBlue: "#7aa2f7",
}

// strokes draws the line characters, from a cell's centre, so that they join in any font.
var strokes = map[string]string{
	"─": "m-4.5 0h9", "━": "m-4.5 -1h9m-9 1h9m-9 1h9", "│": "m0 -10v20", "┼": "m-4.5 0h9m-4.5 -10v20",
	"├": "h4.5m-4.5 -10v20", "┬": "v10m-4.5 -10h9", "┴": "v-10m-4.5 10h9",
	"╭": "m4.5 0q-4.5 0 -4.5 4.5v5.5", "╮": "m-4.5 0q4.5 0 4.5 4.5v5.5",
	"╰": "m4.5 0q-4.5 0 -4.5 -4.5v-5.5", "╯": "m-4.5 0q4.5 0 4.5 -4.5v-5.5",
}

func draw(screen *vt.Emulator) string {
	var out strings.Builder
	w, h := screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin+titleBar
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-size="%d" `+
		`font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace">`+"\n", w, h, fontSize)
	fmt.Fprintf(&out, "<title>elcdbg, paused in its demo</title>\n"+`<rect width="%d" height="%d" rx="10" fill="%s"/>`+"\n", w, h, background)
	for i, colour := range []string{"#ff5f57", "#febc2e", "#28c840"} {
		fmt.Fprintf(&out, `<circle cx="%d" cy="19" r="6" fill="%s"/>`, 26+20*i, colour)
	}
	for y := range screen.Height() {
		for x := 0; x < screen.Width(); {
			style, start := screen.CellAt(x, y).Style, x
			var cells []string
			for ; x < screen.Width() && screen.CellAt(x, y).Style.Equal(&style); x++ {
				cells = append(cells, screen.CellAt(x, y).Content)
			}
			drawRun(&out, margin+start*cellWidth, margin+titleBar+y*cellHeight, cells, style)
		}
		out.WriteString("\n")
	}
	return out.String() + "</svg>\n"
}

// drawRun draws cells that have one style.
func drawRun(out *strings.Builder, x, y int, cells []string, style uv.Style) {
	colour := foreground
	if basic, ok := style.Fg.(ansi.BasicColor); ok {
		colour = palette[basic]
	} else if style.Attrs&uv.AttrFaint != 0 {
		colour = dimmed
	}
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" rx="3" fill="%s"/>`, x, y, len(cells)*cellWidth, cellHeight, colour)
		colour = background
	}
	look := fmt.Sprintf(`fill="%s"`, colour)
	if style.Attrs&uv.AttrBold != 0 {
		look += ` font-weight="bold"`
	}
	if style.Underline != uv.UnderlineNone {
		look += ` text-decoration="underline"`
	}
	path := ""
	for i := 0; i < len(cells); i++ {
		left := x + i*cellWidth
		if stroke, ok := strokes[cells[i]]; ok {
			path += fmt.Sprintf("M%g %g%s", float64(left)+cellWidth/2.0, float64(y)+cellHeight/2+0.5, stroke)
			continue
		}
		// Each word has its own place, so that columns hold whatever the font.
		word := cells[i]
		for isLetter(cells[i]) && i+1 < len(cells) && isLetter(cells[i+1]) {
			i++
			word += cells[i]
		}
		if strings.TrimSpace(word) != "" {
			fmt.Fprintf(out, `<text x="%d" y="%d" %s>%s</text>`, left, y+fontSize, look, html.EscapeString(word))
		}
	}
	if path != "" {
		fmt.Fprintf(out, `<path d="%s" fill="none" stroke="%s"/>`, path, colour)
	}
}

func isLetter(cell string) bool { return len(cell) == 1 && cell != " " }
