package check

import (
	"fmt"
	"io"
	"slices"

	"elcdbg/internal/base/safetext"
)

// Format is a way to print findings.
type Format int

// The formats.
const (
	Text Format = iota
	JSON
	SARIF
)

// ParseFormat returns the format of a name.
func ParseFormat(name string) (Format, error) {
	if i := slices.Index([]string{"text", "json", "sarif"}, name); i >= 0 {
		return Format(i), nil
	}
	return Text, fmt.Errorf("--format: %q is none of text, json and sarif", name)
}

// print ignores errors, as only the write can fail, and out's Flush says so.
func (format Format) print(out io.Writer, results []*Result) {
	encoder := safetext.JSON(out)
	if format == SARIF {
		_ = encoder.Encode(sarifFor(results))
		return
	}
	for _, r := range results {
		for _, f := range r.Findings {
			if format == JSON {
				_ = encoder.Encode(jsonFor(r, f))
			} else {
				_, _ = fmt.Fprintln(out, safetext.Line(lineFor(r, f)))
			}
		}
	}
}

// jsonFinding has null for the function and the pc of a finding that has none.
type jsonFinding struct {
	File     string   `json:"file"`
	Function *string  `json:"function"`
	PC       *int     `json:"pc"`
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Source   string   `json:"source,omitempty"`
	Line     int      `json:"line,omitempty"`
	Column   int      `json:"column,omitempty"`
	// Count is the number of places, and Also holds all but the first.
	Count int         `json:"count"`
	Also  []jsonPlace `json:"also,omitempty"`
}

type jsonPlace struct {
	Function *string `json:"function"`
	PC       *int    `json:"pc"`
	Line     int     `json:"line,omitempty"`
	Column   int     `json:"column,omitempty"`
}

func placeFor(f Finding) jsonPlace {
	at := jsonPlace{Line: f.Line, Column: f.Column}
	if f.Function != "" {
		at.Function = &f.Function
	}
	if f.PC != NoPC {
		at.PC = &f.PC
	}
	return at
}

func jsonFor(r *Result, f Finding) jsonFinding {
	at := placeFor(f)
	record := jsonFinding{
		File: r.File, Function: at.Function, PC: at.PC, Rule: f.Rule, Severity: f.Severity, Message: f.Message,
		Source: r.Source, Line: f.Line, Column: f.Column, Count: 1 + len(f.also),
	}
	for _, other := range f.also {
		record.Also = append(record.Also, placeFor(other))
	}
	return record
}

// lineFor puts a finding as compilation mode reads it. That knows no "hint", and
// would take one for an error.
func lineFor(r *Result, f Finding) string {
	where, label := r.File+":1", string(f.Severity)
	if f.Line > 0 {
		where = fmt.Sprintf("%s:%d:%d", r.Source, f.Line, f.Column)
	} else if r.Source != "" && f.Rule == stale {
		where = r.Source + ":1"
	}
	if f.Severity == Hint {
		label = "note"
	}
	if place := f.Place(); place != "" {
		label += ": in " + place
	}
	return fmt.Sprintf("%s: %s: %s [%s]", where, label, f.Message, f.Rule)
}

// Place returns the function and the pc as a breakpoint spells them, or "".
func (f Finding) Place() string {
	if f.PC == NoPC {
		return f.Function
	}
	return fmt.Sprintf("%s+%d", f.Function, f.PC)
}
