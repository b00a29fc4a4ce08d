package loop

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
)

func TestAGainIsKeptAndConfirmed(t *testing.T) {
	w := newWorld(faster("a", 0, 0.5))
	says(t, w.run(t, "a=kept")["a"], "main is 2.0x faster")
	if !slices.Equal(w.measured, []string{"a", "a"}) || !slices.Equal(w.checked, []string{"a"}) {
		t.Errorf("it measured %q and checked %q, want a trial, the gates and a confirmation", w.measured, w.checked)
	}
}

func TestEachWayToLose(t *testing.T) {
	promising := func(name string, line int, ratio float64) fix {
		f := faster(name, line, ratio)
		f.expected = 0.3
		return f
	}
	harmful, wrong, broken, onInvalid := faster("harmful", 2, 0.7), faster("wrong", 3, 0.7), faster("broken", 4, 0.7), faster("onInvalid", 5, 0.7)
	harmful.ratios["other"], wrong.failsTests, broken.doesNotBuild, onInvalid.invalid = 1.5, true, true, "is invalid (bench-no-loop)"
	w := newWorld(promising("idle", 0, 1), promising("slow", 1, 1.4), harmful, wrong, broken, onInvalid)
	w.noise = 0.002
	trials := w.run(t, "idle=no-gain slow=slower harmful=slower wrong=failed broken=failed onInvalid=untried")
	says(t, trials["idle"], "gains less than 3")
	says(t, trials["harmful"], "but other is")
	says(t, trials["wrong"], "the tests gate failed: TestSum fails")
	says(t, trials["broken"], "the build gate failed: undefined: x")
	says(t, trials["onInvalid"], "only main shows its cost, and that is invalid (bench-no-loop)")
}

func TestNoiseIsNoAnswer(t *testing.T) {
	f := faster("a", 0, 0.97)
	f.expected = 0.3
	w := newWorld(f)
	w.noise = 0.5
	w.run(t, "a=inconclusive")
	if len(w.checked) > 0 {
		t.Errorf("the gates ran on %q", w.checked)
	}
}

func TestSpareTimeGoesToADoubtfulTrial(t *testing.T) {
	for ratio, outcome := range map[float64]string{0.95: "kept", 1: "no-gain"} {
		answered := 0
		for seed := range uint64(20) {
			f := faster("a", 0, ratio)
			f.expected = 0.2
			w := newWorld(f)
			w.random, w.noise = rand.New(rand.NewPCG(seed, 0)), 0.04
			result, err := Run(t.Context(), w.Config)
			if err != nil {
				t.Fatal(err)
			}
			if string(result.Trials[0].Outcome) == outcome {
				answered++
			} else {
				t.Log(result.Trials[0].Reason)
			}
		}
		if answered < 19 {
			t.Errorf("a ratio of %g was %s in %d runs of 20", ratio, outcome, answered)
		}
	}
}

func TestWhatWasNotCheckedIsKeptOnlyIfSafe(t *testing.T) {
	safe, review, unrun := faster("safe", 0, 0.7), faster("review", 1, 0.75), faster("unrun", 2, 0.8)
	safe.partial, review.review, unrun.partial = prove.Equivalence, true, prove.Coverage
	w := newWorld(safe, review, unrun)
	w.Risky = true
	// The doubt about the safe fix does not cost the other its place.
	says(t, w.run(t, "safe=kept review=kept unrun=unproven")["unrun"], "but the coverage gate is partial: unrun was not compared")

	review.partial = prove.Equivalence
	w = newWorld(safe, review)
	w.Risky = true
	w.run(t, "safe=kept review=unproven")
	newWorld(review).run(t, "review=unproven")

	w = newWorld(review)
	w.Risky, w.Allow = true, []string{prove.Equivalence}
	if gates := w.run(t, "review=kept")["review"].Gates; !gates[1].Allowed {
		t.Errorf("the trial does not record what was allowed: %+v", gates)
	}
}

func TestAMemberThatAddsNothingLeavesTheGroup(t *testing.T) {
	idle, thrifty := faster("idle", 1, 1), faster("thrifty", 3, 1)
	idle.expected, thrifty.expected, thrifty.allocs = 0.04, 0.04, 0.5
	w := newWorld(faster("a", 0, 0.95), idle, faster("b", 2, 0.95), thrifty)
	w.noise = 0.003
	says(t, w.run(t, "a=kept idle=no-gain b=kept thrifty=kept")["idle"], "it adds too little to trials 1, 3, 4")
}

func TestALongFixMustGainMore(t *testing.T) {
	f := faster("a", 0, 0.95)
	f.expected, f.addedLines = 0.2, 40
	newWorld(f).run(t, "a=kept")
	f.addedLines = 200
	says(t, newWorld(f).run(t, "a=no-gain")["a"], "too little for 200 lines more")
}

func TestAFixForReviewNeedsRisky(t *testing.T) {
	f := faster("a", 0, 0.5)
	f.review = true
	if trial := newWorld(f).run(t, "a=withheld")["a"]; len(trial.Gates) == 0 {
		t.Error("it is offered, and the gates did not run on it")
	}
	w := newWorld(f)
	w.Risky = true
	w.run(t, "a=kept")

	f.failsTests = true
	newWorld(f).run(t, "a=failed")
}

func TestTheThresholdDecidesWhatIsAGain(t *testing.T) {
	f := faster("a", 0, 0.9)
	f.expected = 0.3
	newWorld(f).run(t, "a=kept")
	w := newWorld(f)
	w.Threshold = 0.2
	says(t, w.run(t, "a=no-gain")["a"], "gains less than 20%")
}

func TestAnotherGoalMayNotCostTime(t *testing.T) {
	thrifty, costly := faster("thrifty", 0, 1), faster("costly", 1, 1.5)
	thrifty.expected, thrifty.allocs, costly.expected, costly.allocs = 0.5, 0.5, 0.5, 0.5
	w := newWorld(thrifty, costly)
	w.Goal = report.UnitAllocs
	if rows := w.run(t, "thrifty=kept costly=slower")["thrifty"].Comparisons; rows[0].Unit != report.UnitAllocs {
		t.Errorf("the first row is in %s", rows[0].Unit)
	}
}

func TestTheBestFixOfALineStays(t *testing.T) {
	good, best := faster("good", 0, 0.6), faster("best", 0, 0.4)
	best.expected = good.expected
	says(t, newWorld(good, best).run(t, "good=no-gain best=kept")["good"], "but trial 2 is the better fix")

	// One that needs a review must be clearly better.
	best.review, best.ratios["main"] = true, 0.59
	w := newWorld(good, best)
	w.Risky, w.noise = true, 0.001
	w.run(t, "good=kept best=no-gain")

	// Without -risky it could not stay, so it gets no time.
	says(t, newWorld(good, best).run(t, "good=kept best=untried")["best"], "another fix changed the same lines")
}

func TestSmallFixesAreTriedTogether(t *testing.T) {
	slight := faster("slight", 3, 0.99)
	slight.small = true
	w := newWorld(faster("a", 0, 0.96), faster("b", 1, 0.96), faster("c", 2, 0.96), slight)
	says(t, w.run(t, "a=kept b=kept c=kept")["a"], "together with trials 2, 3")
	if w.measured[0] != "a+b+c" {
		t.Errorf("it measured %q, want the group first", w.measured)
	}
}

func TestSmallFixesWaitForTheProfileAfterAWin(t *testing.T) {
	w := newWorld(faster("big", 0, 0.5), faster("a", 1, 0.95), faster("b", 2, 0.95))
	w.run(t, "big=kept a=kept b=kept")
	if want := []string{"big", "big+a+b"}; !slices.Equal(slices.Compact(w.measured), want) {
		t.Errorf("it measured %q, want %q", w.measured, want)
	}
}

func TestABadMemberDoesNotCostTheGroup(t *testing.T) {
	for name, spoil := range map[string]func(*fix){
		"failed": func(f *fix) { f.doesNotBuild = true },
		"slower": func(f *fix) { f.ratios["main"] = 2 },
	} {
		bad := faster("bad", 2, 0.9)
		spoil(&bad)
		newWorld(faster("a", 0, 0.9), faster("b", 1, 0.9), bad).run(t, "a=kept b=kept bad="+name)
	}
	wrong := faster("wrong", 1, 0.9)
	wrong.failsTests = true
	newWorld(faster("a", 0, 0.9), wrong, faster("b", 2, 0.9)).run(t, "a=kept b=kept wrong=failed")
}

func TestSlowGatesKeepTheSafeFixesAndThenStop(t *testing.T) {
	var fixes []fix
	for line, name := range []string{"a", "x", "b", "y", "z"} {
		f := faster(name, line, 0.9)
		if name >= "x" {
			f.review, f.partial = true, prove.Equivalence
		}
		fixes = append(fixes, f)
	}
	w := newWorld(fixes...).within(90 * time.Second)
	w.Risky, w.gateTime = true, 50*time.Second
	says(t, w.run(t, "a=kept b=kept x=inconclusive y=inconclusive z=inconclusive")["x"], "the budget ended before")
	if len(w.checked) > 3 {
		t.Errorf("the gates ran on %q", w.checked)
	}
}

func TestFreshSamplesDropALuckyFix(t *testing.T) {
	lucky := faster("lucky", 0, 0.7)
	lucky.ratiosLater = map[string]float64{}
	says(t, newWorld(lucky).run(t, "lucky=inconclusive")["lucky"], "fresh samples did not confirm it")
}

func TestTheFixThatHarmsThePatchIsDropped(t *testing.T) {
	harmful := faster("harmful", 0, 0.7)
	harmful.ratiosLater = map[string]float64{"main": 0.7, "other": 1.5}
	w := newWorld(harmful, faster("sound", 1, 0.75))
	says(t, w.run(t, "harmful=slower sound=kept")["harmful"], "but with the whole patch other is")
	if last := w.checked[len(w.checked)-1]; last != "sound" {
		t.Errorf("the gates last ran on %s, want what is left of the patch", last)
	}
}

func TestNothingIsKeptOnGatesThatDidNotRun(t *testing.T) {
	unchecked := faster("a", 0, 0.7)
	unchecked.cannotBeChecked = true
	w := newWorld(unchecked)
	w.wantError = errNoTestRan
	says(t, w.run(t, "a=inconclusive")["a"], "the gates could not check it: no test ran")

	// Where they do run on another fix, that one is not lost.
	newWorld(unchecked, faster("b", 1, 0.75)).run(t, "a=inconclusive b=kept")
}

func TestASpentBudgetLeavesFixesUntried(t *testing.T) {
	w := newWorld(faster("a", 0, 0.5)).within(2 * time.Second)
	says(t, w.run(t, "a=untried")["a"], "the budget was spent")
}

func TestLittleTimeGoesToOneGroup(t *testing.T) {
	var fixes []fix
	for line, name := range []string{"a", "b", "c", "d", "e", "f"} {
		fixes = append(fixes, faster(name, line, 0.8))
	}
	w := newWorld(fixes...).within(time.Minute)
	w.sampleTime = 300 * time.Millisecond
	w.run(t, "a=kept b=kept c=kept d=kept e=kept f=kept")
	if len(slices.Compact(w.measured)) > 4 {
		t.Errorf("it measured %q, want the later ones together", w.measured)
	}
}

func TestAShortBudgetGoesToASecondRoundBeforeTheGates(t *testing.T) {
	w := newWorld(faster("big", 0, 0.5), faster("next", 1, 0.7)).within(50 * time.Second)
	w.gateTime = 20 * time.Second
	w.run(t, "big=kept next=kept")
	if !slices.Equal(w.checked, []string{"big+next"}) {
		t.Errorf("the gates ran on %q, want once on both", w.checked)
	}
}

func TestTheBudgetHolds(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		var fixes []fix
		for line := range 1 + random.IntN(6) {
			f := faster(fmt.Sprint("f", line), line, 0.6+0.5*random.Float64())
			f.expected, f.review = 0.4*random.Float64(), random.IntN(4) == 0
			fixes = append(fixes, f)
		}
		total := time.Duration(40+random.IntN(80)) * time.Second
		w := newWorld(fixes...).within(total)
		w.random, w.noise = random, 0.2*random.Float64()
		w.sampleTime = time.Duration(200+random.IntN(800)) * time.Millisecond
		start := w.now
		if _, err := Run(t.Context(), w.Config); err != nil {
			t.Fatal(err)
		}
		if took := w.now.Sub(start); took > total*5/4 {
			t.Errorf("seed %d: a budget of %v took %v", seed, total, took)
		}
	}
}

func TestSettingsShareTheFirstRound(t *testing.T) {
	w := newWorld(faster("a", 0, 0.5))
	var given time.Duration
	w.TrySettings = func(_ context.Context, limit time.Duration) ([]report.Trial, error) {
		given = limit
		return []report.Trial{{Summary: "gogc", Setting: "GOGC=400", Outcome: report.NoGain}}, nil
	}
	if trials := w.run(t, "gogc=no-gain a=kept"); trials["gogc"].ID != "1" || given > w.Budget.Total/2 {
		t.Errorf("the setting is trial %s, and had %v", trials["gogc"].ID, given)
	}
}

func TestAFixThatNoRoundCameToBlamesTheBudget(t *testing.T) {
	waiting := &Trial{awaitedRound: 3}
	passedOver := &Trial{awaitedRound: 2}
	for _, trial := range []*Trial{waiting, passedOver} {
		trial.settle(report.Untried, "it was gone")
	}
	(&loop{trials: []*Trial{waiting, passedOver}, rounds: 2}).settleWaiting()
	says(t, waiting, budgetSpent)
	says(t, passedOver, "it was gone")
}

func TestAFixThatCanBeKeptGoesFirst(t *testing.T) {
	forReview := faster("forReview", 0, 0.3)
	forReview.review = true
	// The second is small, and so waits for a group.
	for _, ratio := range []float64{0.8, 0.9} {
		w := newWorld(forReview, faster("safe", 1, ratio))
		w.run(t, "safe=kept forReview=withheld")
		if w.measured[0] != "safe" {
			t.Errorf("it measured %q, want the safe fix first", w.measured)
		}
	}
}

func TestARivalReturnsWhenTheGatesRefuseTheWinner(t *testing.T) {
	wrong := faster("wrong", 0, 0.3)
	wrong.failsTests = true
	w := newWorld(faster("first", 1, 0.1), wrong, faster("rival", 0, 0.7))
	w.gateTime = 20 * time.Second // so that they next run only when no round has more to try
	w.run(t, "first=kept wrong=failed rival=kept")
}
