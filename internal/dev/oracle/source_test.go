package oracle_test

import (
	"testing"

	"elcdbg/internal/dev/oracle"
)

func TestRecordingsAreCurrent(t *testing.T) {
	for _, source := range oracle.Sources("forms", "programs") {
		for _, version := range oracle.Versions {
			if source.Stale(version) {
				t.Errorf("%s/%s.el changed since Emacs %d recorded it; run: go run ./internal/dev/oracle/record",
					source.Dir, source.Name, version)
			}
		}
	}
}
