package diff

import (
	"encoding/json"
	"strings"

	"elcdbg/loader"
)

// jsonChange is a function that differs, or the top-level forms.
type jsonChange struct {
	Status string      `json:"status"`
	Name   string      `json:"name"`
	Old    *jsonSide   `json:"old,omitempty"`
	New    *jsonSide   `json:"new,omitempty"`
	Traits []Trait     `json:"traits,omitempty"`
	Hunks  [][]jsonRow `json:"hunks,omitempty"`
}

type jsonSide struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	*size
}

type jsonRow struct {
	Mark    string `json:"mark"`
	OldPC   *int   `json:"old_pc"`
	NewPC   *int   `json:"new_pc"`
	Label   string `json:"label,omitempty"`
	Op      string `json:"op,omitempty"`
	Operand string `json:"operand,omitempty"`
}

// encodeResult writes a line for each change, and one for the tally. Write errors
// wait in the writer under the encoder.
func encodeResult(encoder *json.Encoder, r *Result, context int) {
	for _, pair := range r.Pairs {
		change := jsonChange{"changed", pair.Function().Name, sideOf(pair.Old), sideOf(pair.New), pair.Traits, jsonHunks(pair.Rows, context)}
		if pair.Old == nil {
			change.Status = "added"
		} else if pair.New == nil {
			change.Status = "removed"
		}
		if pair.Changed() {
			_ = encoder.Encode(change)
		}
	}
	if r.Forms != nil {
		_ = encoder.Encode(jsonChange{Status: "forms", Name: "top-level", Hunks: jsonHunks(r.Forms, 0)})
	}
	_ = encoder.Encode(struct {
		Status string `json:"status"`
		tally
	}{"total", r.tally()})
}

func sideOf(f *loader.Function) *jsonSide {
	if f == nil {
		return nil
	}
	return &jsonSide{f.Name, string(f.Kind), sizeOf(f)}
}

func jsonHunks(rows []Row, context int) (list [][]jsonRow) {
	optional := func(pc int) *int {
		if pc == none {
			return nil
		}
		return &pc
	}
	for _, hunk := range hunks(rows, context) {
		encoded := make([]jsonRow, len(hunk))
		for i, r := range hunk {
			encoded[i] = jsonRow{r.mark(), optional(r.OldPC), optional(r.NewPC), r.Label, strings.TrimSpace(r.Op), r.Operand}
		}
		list = append(list, encoded)
	}
	return list
}
