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

// A duetMachine adds duets to a machine: its noise falls on both sides alike, and layout is most of what is left.
type duetMachine struct {
	*machine
	// cpuRatio is new / old in a duet; the machine's ratio is the clock's.
	cpuRatio float64
	use      [2]workload.Use
	bytes    [2]float64 // in an operation, which takes about a second
	why      string
	fails    bool
	duets    map[int]int // by layout
	times    int         // of the latest duet
}

func newDuetMachine(seed int, n noise, ratio float64) *duetMachine {
	m := &duetMachine{machine: newMachine(seed, n, ratio), cpuRatio: ratio, duets: map[int]int{}}
	m.use = [2]workload.Use{{Wall: 2, CPU: 1, Wait: 1}, {Wall: 2, CPU: 1, Wait: 1}}
	return m
}

func (m *duetMachine) Describe() Description {
	d := m.machine.Describe()
	d.Procs = 2
	return d
}

func (m *duetMachine) WhyTurns() string { return m.why }

func (m *duetMachine) Duet(_ context.Context, layout, times int) (pair [2]workload.Sample, err error) {
	if m.fails {
		return pair, &workload.SideFailure{Side: workload.New, Err: errors.New("address already in use")}
	}
	m.now = m.now.Add(100 * time.Millisecond)
	m.duets[layout]++
	m.times = times
	// One core does the collector's work too, so a duet's times are not the clock's.
	shared := 1.3 * math.Exp(m.noise())
	for side := range pair {
		seconds := shared * math.Exp(m.layouts[layout][side]+0.005*m.rng.NormFloat64()) * [2]float64{1, m.cpuRatio}[side]
		pair[side] = workload.Sample{Values: map[string]float64{report.UnitTime: seconds, report.UnitBytes: m.bytes[side]}, Use: &m.use[side]}
	}
	return pair, nil
}

func (m *duetMachine) judge(t *testing.T, threshold float64, budget time.Duration) report.Comparison {
	r := NewReferee([]Sampler{m}, Options{Threshold: threshold, Now: func() time.Time { return m.now }, Rand: m.rng})
	if err := r.Run(t.Context(), budget, nil); err != nil {
		t.Fatal(err)
	}
	return r.Comparisons()[0]
}

func TestDuetsSeeThroughBurstsAndRaiseNoAlarm(t *testing.T) {
	const runs = 200
	alarms, same, found := 0, 0, 0
	for seed := range runs {
		// At a low threshold only the interval guards against the luck of a few layouts.
		if newDuetMachine(seed, noises["bursts"], 1).judge(t, 0.01, 40*time.Second).Moved() {
			alarms++
		}
		if newDuetMachine(runs+seed, noises["bursts"], 1).judge(t, DefaultThreshold, 40*time.Second).Verdict == report.Same {
			same++
		}
		if newDuetMachine(2*runs+seed, noises["bursts"], 1.05).judge(t, DefaultThreshold, 30*time.Second).Verdict == report.Worse {
			found++
		}
	}
	t.Logf("of %d runs: %d false alarms, %d called the same, %d found a 5%% change", runs, alarms, same, found)
	if alarms > runs/100 || same < runs*7/10 || found < runs*8/10 {
		t.Error("want at most 1% false alarms, 70% called the same and 80% found")
	}
}

func TestNoisyTurnsDoNotOverruleTrueDuets(t *testing.T) {
	const runs = 300
	overruled := 0
	for seed := range runs {
		wild := func(rng *rand.Rand) func() float64 { return func() float64 { return 0.4 * rng.NormFloat64() } }
		if newDuetMachine(seed, wild, 1.1).judge(t, DefaultThreshold, time.Minute).Method == report.Turns {
			overruled++
		}
	}
	if overruled > runs/50 {
		t.Errorf("%d of %d series started again in turns", overruled, runs)
	}
}

func TestEachDuetHasALayoutOfItsOwn(t *testing.T) {
	m := newDuetMachine(1, noises["gaussian"], 1.05)
	row := m.judge(t, DefaultThreshold, time.Minute)
	for layout, n := range m.duets {
		if layout >= fewLayouts && n != 1 {
			t.Errorf("layout %d had %d duets", layout, n)
		}
	}
	if row.Method != report.Duet || math.Abs(row.Old-1) > 0.1 {
		t.Errorf("by %s, the old side takes %g, want the clock's 1", row.Method, row.Old)
	}
}

func TestTheClockHasTheLastWord(t *testing.T) {
	for name, c := range map[string]struct {
		clock, cpu float64
		change     func(*duetMachine)
		want       report.Verdict
		why        string
	}{
		"a second core":       {0.55, 1.05, func(m *duetMachine) { m.why = "goroutines" }, report.Better, "goroutines"},
		"a sleep":             {1.2, 1, func(m *duetMachine) { m.use[workload.New].Wall = 2.2 }, report.Worse, "sleeps"},
		"less sleep":          {0.9, 1, func(m *duetMachine) { m.use[workload.Old].Wall = 2.1 }, report.Better, "sleeps"},
		"a hidden collector":  {1, 0.9, func(m *duetMachine) { m.use[workload.Old].Collector = 0.2 }, report.Same, "collector"},
		"less garbage":        {0.85, 0.7, func(m *duetMachine) { m.bytes = [2]float64{1.2e9, 0.5e9} }, report.Better, "how often"},
		"a port in use":       {1.2, 1.2, func(m *duetMachine) { m.fails = true }, report.Worse, "fails when both"},
		"a gain with no sign": {1.2, 0.8, func(*duetMachine) {}, report.Worse, "the clock"},
		"a loss with no sign": {1.2, 1, func(*duetMachine) {}, report.Worse, "the clock"},
	} {
		for seed := range 20 {
			m := newDuetMachine(seed, noises["gaussian"], c.clock)
			m.cpuRatio = c.cpu
			c.change(m)
			row := m.judge(t, DefaultThreshold, 5*time.Minute)
			if row.Verdict != c.want || row.Method != report.Turns || !strings.Contains(row.WhyTurns, c.why) {
				t.Errorf("%s, seed %d: %s in %s, because %q", name, seed, row.Verdict, row.Method, row.WhyTurns)
			}
		}
	}
}

func TestDuetsAreLongOnlyForASmallChange(t *testing.T) {
	for ratio, want := range map[float64]int{1.05: mostDuetTimes, 2: 1} {
		m := newDuetMachine(1, noises["gaussian"], ratio)
		if row := m.judge(t, DefaultThreshold, time.Minute); row.Verdict != report.Worse || m.times != want {
			t.Errorf("a ratio of %g is %s, after duets %d times as long as turns", ratio, row.Verdict, m.times)
		}
	}
}
