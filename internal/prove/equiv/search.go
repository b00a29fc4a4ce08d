package equiv

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A search ends after this many cases or this much processor time. It gets
	// overtime times as much while changed blocks have not been reached.
	enoughCases = 20_000
	enoughTime  = 2500 * time.Millisecond
	overtime    = 2
	// firstBatches is how many batches each target gets, whatever the time.
	firstBatches = 2
	// longestSearch bounds the wait on a crowded machine.
	longestSearch = 90 * time.Second

	smallestBatch, largestBatch = 16, 1000
	batchTime                   = 250 * time.Millisecond
	largestCorpus               = 2000
)

// A search looks for a difference in one package.
type search struct {
	ctx       context.Context
	host      string // the package's import path
	plan      *calls.Plan
	old, next *side
	rng       *rand.Rand
	generator *calls.Generator
	targets   []*target
	// changedKeys holds the changed declarations.
	changedKeys map[string]bool

	// Each of these pairs has the old side first.
	graphs [2]*codegraph.Graph
	blocks [2]*blocks.Set
	// changed says which blocks are changed, and wanted lists those of them that the targets may reach and that must run.
	changed [2][]bool
	wanted  [2][]int
	// startup holds the blocks that the initialisers run, and reached those that ran in a case on which the sides agreed.
	startup, reached [2]map[int]bool

	// executed holds the new side's blocks that have run at all.
	executed map[int]bool
	// thresholds are the sizes to get past. The first novelThresholds are those that only one side has.
	thresholds      []int
	novelThresholds int

	cases, largeCases int
	spent, spentLarge time.Duration
	hangs             map[*calls.Routine]int
	works             map[*calls.Routine]bool
}

// A target is what has been learnt of one of the plan's.
type target struct {
	*calls.Target
	// corpus holds the cases that did something new; nearChange, those of them that executed changed blocks.
	corpus, nearChange []parent
	features           map[uint64]bool
	ignored            map[aspect]bool
	surprises          map[aspect]int
	// slower is set once the new side has seemed to hang, and was only slow.
	slower bool
	// sharesMemory is set if the old side is disturbed too when the caller clears its memory.
	sharesMemory bool
	// unsteady is set if the old side disagrees with itself in something, and orderIgnored if that is too often to sift out.
	unsteady, orderIgnored bool
	// retired is set once it is no longer called, and differs if that is for a difference.
	retired, differs bool

	// large holds the large cases that did something new, and tooLarge the sizes that the old side cannot cope with, by what had them.
	large    []harness.Case
	tooLarge map[string]int
	small    bool // nothing in its cases can be made large

	batch, batches, exits int
	spent, spentLarge     time.Duration
	// compared counts the cases on which the sides agreed; onChange, those of them that executed
	// changed blocks; outside, those that ran into the confinement.
	compared, onChange, outside int
	// agreed holds each side's blocks that the compared cases ran.
	agreed  [2]map[int]bool
	variety map[int]*variety // by the new side's block
	doubts  []compared.Doubt
}

func newTarget(t *calls.Target) *target {
	return &target{
		Target: t, batch: 4 * smallestBatch, features: map[uint64]bool{}, ignored: map[aspect]bool{}, surprises: map[aspect]int{},
		tooLarge: map[string]int{}, agreed: [2]map[int]bool{{}, {}}, variety: map[int]*variety{},
	}
}

// A parent is a case to mutate.
type parent struct {
	harness.Case
	cost int
}

// explore goes on until it has a difference, or has searched enough.
func (s *search) explore(inDoubt bool) (*finding, error) {
	for start := time.Now(); time.Since(start) < longestSearch; {
		live := s.live()
		if len(live) == 0 {
			break
		}
		t := slices.MinFunc(live, func(a, b *target) int {
			return cmp.Or(cmp.Compare(min(a.batches, firstBatches), min(b.batches, firstBatches)), cmp.Compare(a.spent, b.spent))
		})
		if t.batches >= firstBatches && s.enough(inDoubt) {
			break
		}
		before := s.spent
		found, err := s.round(t)
		if found != nil || err != nil {
			return found, err
		}
		t.batches, t.spent = t.batches+1, t.spent+s.spent-before
	}
	return nil, nil
}

func (s *search) live() []*target {
	return slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return t.retired })
}

// lacksBlocks reports whether a changed block, on either side, has yet to run in a case that was compared.
func (s *search) lacksBlocks() bool {
	for side, wanted := range s.wanted {
		if slices.ContainsFunc(wanted, func(id int) bool { return !s.reached[side][id] && !s.startup[side][id] }) {
			return true
		}
	}
	return false
}

func (s *search) enough(inDoubt bool) bool {
	if inDoubt || s.lacksBlocks() {
		return s.cases >= overtime*enoughCases || s.spent >= overtime*enoughTime
	}
	return s.cases >= enoughCases || s.spent >= enoughTime
}

func (s *search) generate(t *target) []harness.Case {
	// Where cases keep ending the process, numbers stay small and few cases are made near the change.
	s.generator.Tame = t.exits >= 2 && (t.exits >= 6 || s.rng.IntN(4) > 0)
	cases := make([]harness.Case, t.batch)
	for i := range cases {
		parents := [][]parent{nil, nil, t.corpus, t.corpus, t.nearChange, t.nearChange}[s.rng.IntN(6)]
		if len(parents) == 0 || t.exits >= 6 && s.rng.IntN(4) > 0 {
			parents = t.corpus[:len(t.corpus)*s.rng.IntN(2)]
		}
		if len(parents) == 0 {
			cases[i] = s.generator.Case(t.Target)
		} else {
			cases[i] = s.generator.Mutate(t.Target, s.choose(parents))
		}
		// What comes in the order of a map, or of goroutines, can still be compared without its order.
		cases[i].Unordered = t.unsteady && s.rng.IntN(2) == 0
	}
	return cases
}

// choose favours late finds, and cases that are quick to run.
func (s *search) choose(parents []parent) harness.Case {
	const small, tries = 1500, 8
	var p parent
	for range tries {
		p = parents[max(s.rng.IntN(len(parents)), s.rng.IntN(len(parents)))]
		if s.rng.IntN(p.cost+1) <= small {
			break
		}
	}
	return p.Case
}

func (s *search) run(side *side, batch harness.Batch) (*pass, error) {
	batch.Views, batch.Time = s.plan.Views, cmp.Or(batch.Time, time.Minute)
	p, err := side.run(s.ctx, batch)
	if err == nil {
		s.spent += p.cpu
	}
	return p, err
}

// both runs cases on the old side, and on the new side those that the old got through.
func (s *search) both(t *target, batch harness.Batch) (old, next *pass, err error) {
	if old, err = s.run(s.old, batch); err != nil {
		return nil, nil, err
	}
	n := len(old.outcomes)
	if !old.clean && !t.inDomain(old.outcomes[n-1]) {
		n--
	}
	if n == 0 {
		return old, new(pass), nil
	}
	batch.Cases, batch.Time = batch.Cases[:n], 0
	next, err = s.run(s.next, batch)
	return old, next, err
}

// round tries one batch.
func (s *search) round(t *target) (*finding, error) {
	cases := s.generate(t)
	old, next, err := s.both(t, harness.Batch{Cases: cases, Time: batchTime})
	if err != nil {
		return nil, err
	}
	s.cases += len(old.outcomes)
	t.batch = min(max(3*len(old.outcomes), smallestBatch), largestBatch)
	if !old.clean {
		s.noteExit(t, cases[len(old.outcomes)-1], old.outcomes[len(old.outcomes)-1])
	}
	return s.judge(t, cases, old, next)
}

// noteExit steers away from what ended the old side's process.
func (s *search) noteExit(t *target, c harness.Case, outcome harness.Outcome) {
	t.exits++
	if status, _ := ending(outcome); status != harness.ExitTime {
		return
	}
	s.spent += s.old.patience
	for _, call := range c.Calls {
		r := s.plan.Routine(call)
		s.hangs[r]++
		if !s.works[r] && (s.hangs[r] >= 2 || !slices.Contains(t.Focus, r)) {
			s.generator.Banned[r] = true
		}
	}
	t.retired = !slices.ContainsFunc(t.Focus, func(r *calls.Routine) bool { return !s.generator.Banned[r] })
}
