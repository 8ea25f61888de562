package lab_test

import (
	"testing"
	"time"

	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/fuzz"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/dev/oracle"
	"elcdbg/internal/source/compile"
)

func newRig(t *testing.T, emacs oracle.Emacs) *rig.Rig {
	t.Helper()
	r, err := rig.New(t.Context(), rig.Options{Build: compile.Options{Emacs: emacs.Path}, Limit: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// A search is right only if stopping after a stage, or shutting a gate half way,
// breaks nothing by itself. The compiler's real faults make a few exceptions.
func TestStagesAndGatesKeepAProgramRight(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		t.Parallel()
		e := lab.Examiner{Rig: newRig(t, emacs)}
		const programs = 60
		sound, broken := 0, map[rig.Gate][]string{}
		for i := range uint64(programs) {
			trial := e.Interpret(fuzz.Generate(1, i))
			if !trial.Source.IsValue() || trial.Differs() {
				continue
			}
			sound++
			texts, last := trial.Texts(), len(trial.Forms)-1
			e.Focus(trial.Program, last)
			var gates []rig.Gate
			for _, stage := range rig.Stages {
				gates = append(gates, rig.Gate{Stage: stage}, rig.Gate{Stage: stage, Kind: rig.Rules, Limit: int(i % 4)})
			}
			for _, kind := range []rig.Kind{rig.Effects, rig.Walk} {
				gates = append(gates, rig.Gate{Stage: rig.Optimizer, Kind: kind, Limit: int(i % 6)})
			}
			for _, gate := range gates {
				texts[last] = e.Variant(gate.Stage, gate).Code
				if gate.Limit = 0; !e.Run(trial.Program, rig.Run{Texts: texts}).Same(trial.Source) {
					broken[gate] = append(broken[gate], trial.Source.String()+" of "+trial.Forms[last].Text+" as "+texts[last])
				}
			}
		}
		if e.Err() != nil || sound < programs*8/10 {
			t.Fatalf("only %d programs run and are compiled rightly; %v", sound, e.Err())
		}
		for gate, cases := range broken {
			if len(cases) > 1 {
				t.Errorf("%v breaks %d programs, such as %s", gate, len(cases), cases[0])
			}
		}
	})
}
