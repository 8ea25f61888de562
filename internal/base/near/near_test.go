package near

import "testing"

func TestSuggestion(t *testing.T) {
	names := []string{"step", "stop", "continue", "continue", "mapcar"}
	for name, want := range map[string]string{
		"contineu": "; did you mean continue?",
		"stap":     "; did you mean step or stop?",
		"MAPCAR":   "; did you mean mapcar?",
		"unlike":   "",
	} {
		if got := Suggestion(name, names); got != want {
			t.Errorf("Suggestion(%q) = %q, want %q", name, got, want)
		}
	}
}
