package loop

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// A script is an Outside that offers the world's fixes by name, one for each call, and then nothing.
type script struct {
	*world
	offers    []string
	questions []Question
}

func withScript(w *world, offers string) *script {
	s := &script{world: w, offers: strings.Fields(offers)}
	for i, f := range w.fixes {
		w.fixes[i].outside = slices.Contains(s.offers, f.name)
	}
	w.Outside = s
	return s
}

func (s *script) Ask(_ context.Context, q Question) (answer Answer, err error) {
	s.questions = append(s.questions, q)
	s.now = s.now.Add(time.Second)
	answer.Trial = report.Trial{Rule: report.Proposed, Grade: report.Proposed}
	if len(s.questions) > len(s.offers) {
		return answer, nil
	}
	i := slices.IndexFunc(s.fixes, func(f fix) bool { return f.name == s.offers[len(s.questions)-1] })
	if i < 0 {
		return answer, nil
	}
	f := s.fixes[i]
	answer.Summary, answer.Fault = f.name, f.fault
	if f.fault != "" {
		s.now = s.now.Add(q.Limit)
		return answer, nil
	}
	before := patch.Files{"p.go": []byte(cmp.Or(string(q.Base.Files["p.go"]), source))}
	after := patch.Files{"p.go": bytes.Replace(before["p.go"], fmt.Appendf(nil, "v%d = 0", f.line), fmt.Appendf(nil, "v%d = %s", f.line, f.name), 1)}
	answer.Step, answer.Diff = patch.Step{Round: q.Round, Base: before, Files: after}, patch.Diff(before, after)
	answer.Originals, answer.Workloads = patch.Files{"p.go": []byte(source)}, []workload.Workload{s.other, s.main}
	return answer, nil
}

func TestTheOutsideIsAskedPastRefusals(t *testing.T) {
	cheat, wrong, idle := faster("cheat", 2, 0.1), faster("wrong", 2, 0.5), faster("idle", 2, 1)
	cheat.partial, wrong.failsTests = prove.FreshInputs, true
	w := newWorld(faster("rule", 0, 0.7), fix{name: "hang", fault: "it hung"}, cheat, wrong, idle, faster("right", 2, 0.5))
	s := withScript(w, "hang cheat nothing wrong idle right")
	trials := w.run(t, "rule=kept hang=failed cheat=unproven wrong=failed idle=no-gain right=kept")
	if len(s.questions) != 8 {
		t.Errorf("it was asked %d times, want 6 and then twice in vain", len(s.questions))
	}
	if last := s.questions[7]; w.namesOf(last.Base) != "rule+right" || len(last.Earlier) != 6 {
		t.Errorf("the last call started from %s, and heard of %d trials", w.namesOf(last.Base), len(last.Earlier))
	}
	if slices.Contains(w.measured, "rule+wrong") {
		t.Error("a wrong change was timed")
	}
	if next := trials["cheat"].Next; next != "Add a test. To keep it unchecked, give -allow fresh-inputs." {
		t.Errorf("the next step is %q", next)
	}
}

func TestAnOutsideThatRepeatsItselfIsLetGo(t *testing.T) {
	wrong := faster("wrong", 0, 0.5)
	wrong.failsTests = true
	w := newWorld(wrong)
	s := withScript(w, strings.Repeat("wrong ", 50))
	w.run(t, "wrong=failed")
	if len(s.questions) != 3 {
		t.Errorf("it was asked %d times", len(s.questions))
	}
}

func TestAnOutsideThatHangsStaysWithinTheBudget(t *testing.T) {
	w := newWorld(fix{name: "hang", fault: "it hung"})
	s := withScript(w, strings.Repeat("hang ", 50))
	if _, err := Run(t.Context(), w.Config); err != nil || w.Budget.Left() < 0 || len(s.questions) != mostFaults {
		t.Errorf("%v, with %v left after %d calls", err, w.Budget.Left(), len(s.questions))
	}
}
