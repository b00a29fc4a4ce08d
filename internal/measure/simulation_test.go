package measure

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// A noise is the log of the factor by which a machine slows each sample in turn.
type noise func(*rand.Rand) func() float64

var noises = map[string]noise{
	"gaussian": func(r *rand.Rand) func() float64 {
		return func() float64 { return 0.04 * r.NormFloat64() }
	},
	"drift": func(r *rand.Rand) func() float64 {
		level := 0.0
		return func() float64 { level += 0.01 + 0.02*r.NormFloat64(); return level + 0.03*r.NormFloat64() }
	},
	"bursts": func(r *rand.Rand) func() float64 {
		busy := false
		return func() float64 {
			if busy = busy != (r.Float64() < 0.1); busy {
				return 0.7 + 0.2*r.NormFloat64()
			}
			return 0.02 * r.NormFloat64()
		}
	},
	"heavy tails": func(r *rand.Rand) func() float64 {
		return func() float64 { return min(3, 0.02*math.Abs(r.NormFloat64()/r.NormFloat64())) }
	},
	"second is slower": func(r *rand.Rand) func() float64 {
		turn := 0
		return func() float64 { turn++; return 0.06*float64(1-turn%2) + 0.02*r.NormFloat64() }
	},
}

// A machine is a sampler with a clock of its own.
type machine struct {
	rng      *rand.Rand
	noise    func() float64
	ratio    float64
	layoutSD float64
	layouts  map[int][2]float64
	now      time.Time
	extra    func(side int) (map[string]float64, error)
}

func newMachine(seed int, n noise, ratio float64) *machine {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	return &machine{rng: rng, noise: n(rng), ratio: ratio, layoutSD: 0.025, layouts: map[int][2]float64{}}
}

func (m *machine) Describe() Description {
	return Description{Name: "Simulated", Units: 1, LayoutReach: 0.15}
}

func (m *machine) Prepare(_ context.Context, layout int) error {
	if _, ok := m.layouts[layout]; !ok {
		m.layouts[layout] = [2]float64{m.layoutSD * m.rng.NormFloat64(), m.layoutSD * m.rng.NormFloat64()}
		m.now = m.now.Add(500 * time.Millisecond)
	}
	return nil
}

func (m *machine) Sample(_ context.Context, side, layout int) (s workload.Sample, err error) {
	m.now = m.now.Add(50 * time.Millisecond)
	s.Values = map[string]float64{}
	if m.extra != nil {
		if s.Values, err = m.extra(side); err != nil {
			return s, err
		}
	}
	s.Values[report.UnitTime] = math.Exp(m.noise()+m.layouts[layout][side]) * [2]float64{1, m.ratio}[side]
	return s, nil
}

func (m *machine) judge(t *testing.T, budget time.Duration) *Referee {
	r := NewReferee([]Sampler{m}, Options{Threshold: DefaultThreshold, Now: func() time.Time { return m.now }, Rand: m.rng})
	if err := r.Run(t.Context(), budget, nil); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFalseAlarmsAndCoverage(t *testing.T) {
	const runs = 500
	for name, n := range noises {
		t.Run(name, func(t *testing.T) {
			alarms, misses, found := 0, 0, 0
			for seed := range runs {
				if v := newMachine(seed, n, 1).judge(t, 30*time.Second).Comparisons()[0].Verdict; v == report.Better || v == report.Worse {
					alarms++
				}
				row := newMachine(runs+seed, n, 0.9).judge(t, 30*time.Second).Comparisons()[0]
				if *row.Low > 0.9 || *row.High < 0.9 {
					misses++
				}
				if row.Verdict == report.Better {
					found++
				}
			}
			t.Logf("of %d runs: %d false alarms, %d intervals missed, %d found a 10%% change", runs, alarms, misses, found)
			if alarms > runs/100 || misses > runs/100 || found < runs*8/10 {
				t.Error("want at most 1% false alarms, 99% coverage and 80% found")
			}
		})
	}
}

func TestALargeChangeNeedsFewLayouts(t *testing.T) {
	m := newMachine(1, noises["gaussian"], 0.5)
	row := m.judge(t, time.Minute).Comparisons()[0]
	if row.Verdict != report.Better || len(m.layouts) != fewLayouts || row.NOld > 22 {
		t.Errorf("%s after %d pairs in %d layouts", row.Verdict, row.NOld, len(m.layouts))
	}
}

func TestLuckyLayoutsAreNotAChange(t *testing.T) {
	m := newMachine(1, noises["gaussian"], 1)
	m.layouts[0], m.layouts[1] = [2]float64{0, -0.1}, [2]float64{0, -0.1}
	if row := m.judge(t, 5*time.Minute).Comparisons()[0]; row.Verdict != report.Same {
		t.Errorf("got %s, want same", row.Verdict)
	}
}

func TestDoubtSaysWhatWouldSettleIt(t *testing.T) {
	r := newMachine(3, noises["bursts"], 1).judge(t, 8*time.Second)
	row := r.Comparisons()[0]
	if row.Verdict != report.Inconclusive || !strings.Contains(row.Note, "% faster to ") || r.BudgetToSettle() <= 8*time.Second {
		t.Errorf("%s (%s), budget %v", row.Verdict, row.Note, r.BudgetToSettle())
	}
}

func TestOtherUnits(t *testing.T) {
	m := newMachine(1, noises["gaussian"], 0.5)
	m.extra = func(side int) (map[string]float64, error) {
		s := float64(side)
		return map[string]float64{report.UnitAllocs: 3 * s, report.UnitBytes: 64 - 64*s, "req/s": 100 + 100*s, "odd": math.NaN()}, nil
	}
	want := map[string]report.Verdict{report.UnitTime: report.Better, report.UnitAllocs: report.Worse, report.UnitBytes: report.Better, "req/s": report.Better}
	rows := m.judge(t, time.Minute).Comparisons()
	for _, row := range rows {
		if row.Verdict != want[row.Unit] || (row.Ratio == nil) != (row.Old == 0) {
			t.Errorf("%s: %s, ratio %v", row.Unit, row.Verdict, row.Ratio)
		}
	}
	if len(rows) != len(want) {
		t.Errorf("%d rows, want %d", len(rows), len(want))
	}
}

func TestACountThatHardlyVariesNeedsFewPairs(t *testing.T) {
	for jitter, want := range map[float64]report.Verdict{4: report.Better, 400: report.Inconclusive} {
		m := newMachine(1, noises["gaussian"], 1)
		m.extra = func(side int) (map[string]float64, error) {
			return map[string]float64{report.UnitBytes: 2000 - 1000*float64(side) + jitter*m.rng.Float64()}, nil
		}
		r := NewReferee([]Sampler{m}, Options{Threshold: DefaultThreshold, Now: func() time.Time { return m.now }, Rand: m.rng})
		if err := r.Run(t.Context(), time.Minute, func(s *Series) bool { return s.Pairs() < steadyPairs }); err != nil {
			t.Fatal(err)
		}
		if got := r.Series[0].Verdict(report.UnitBytes); got != want {
			t.Errorf("half the bytes, give or take %g, are %s", jitter, got)
		}
	}
}

func TestALateFailureIsNoWin(t *testing.T) {
	m, samples := newMachine(1, noises["heavy tails"], 0.9), 0
	m.extra = func(side int) (map[string]float64, error) {
		if samples++; samples > 24 && side == workload.New {
			return nil, &workload.SideFailure{Side: workload.New, Err: errors.New("wrong sum")}
		}
		return map[string]float64{}, nil
	}
	if row := m.judge(t, time.Minute).Comparisons()[0]; row.Verdict != report.Inconclusive || row.Note != "it failed on the new side" {
		t.Errorf("%s (%s)", row.Verdict, row.Note)
	}
}

func TestAFailureOnBothSidesIsNotBlamedOnTheChange(t *testing.T) {
	for seed := range 10 {
		m := newMachine(seed, noises["gaussian"], 1)
		m.extra = func(side int) (map[string]float64, error) {
			return nil, &workload.SideFailure{Side: side, Err: errors.New("registered twice")}
		}
		if f := m.judge(t, time.Minute).Series[0].Failure; f.Side != workload.Old {
			t.Fatalf("seed %d blames the %s side", seed, f.SideName())
		}
	}
}

func TestASlowPairIsNotBegunAtTheDeadline(t *testing.T) {
	m := newMachine(1, noises["gaussian"], 1)
	m.extra = func(int) (map[string]float64, error) {
		m.now = m.now.Add(7 * time.Second)
		return map[string]float64{}, nil
	}
	start := m.now
	m.judge(t, 30*time.Second)
	if took := m.now.Sub(start); took > 30*time.Second {
		t.Errorf("pairs of 14s took %v of 30s", took)
	}
}
