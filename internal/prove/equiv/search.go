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
	// A search ends after this many cases, or this much processor time beyond the first
	// batches. It gets overtime times as much while changed blocks have not been reached.
	enoughCases = 20_000
	enoughTime  = 2500 * time.Millisecond
	overtime    = 3
	// fewRuns is how many cases should execute a changed block.
	fewRuns = 10
	// Each target first gets this many short batches, whatever the time.
	firstBatches, firstBatchTime = 2, 50 * time.Millisecond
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
	// common holds a number for each block that is the same on both sides, and commonDecls each number's declaration.
	common      [2][]int
	commonDecls []string
	// hasBlocks is set if any block was wanted at the start.
	hasBlocks bool
	// startup holds the blocks that the initialisers run. reached counts each block's cases on which the sides agreed.
	startup [2]map[int]bool
	reached [2]map[int]int

	// otherWay is nil once it has been asked, and isMoot is set if it has found a difference.
	otherWay func() (*compared.Result, error)
	isMoot   bool

	// executed holds the new side's blocks that have run at all.
	executed map[int]bool
	// thresholds are the sizes to get past. The first novelThresholds are those that only one side has.
	thresholds      []int
	novelThresholds int

	// mostCases is enoughCases, except in tests.
	cases, largeCases, mostCases int
	// spent is the processor time so far, of which the first batches took spentFirst.
	spent, spentFirst, spentLarge time.Duration
	hangs                         map[*calls.Routine]int
	works                         map[*calls.Routine]bool
}

// A target is what has been learnt of one of the plan's.
type target struct {
	*calls.Target
	// corpus holds the cases that did something new; nearChange, those of them that executed changed blocks.
	corpus, nearChange []parent
	// diverged holds some cases that have a detour, withDetour counts all, and detoured holds where those were.
	diverged   []parent
	withDetour int
	detoured   map[string]bool
	features   map[uint64]bool
	ignored    map[aspect]bool
	surprises  map[aspect]int
	// results holds the first few values of each result, by its index.
	results map[int][]uint64
	// slower is set once the new side has seemed to hang, and was only slow.
	slower bool
	// sharesMemory is set if the old side is disturbed too when the caller clears its memory.
	sharesMemory bool
	// handsOutState is set once it has been seen to notice when the caller edits a result, and the new side to do otherwise.
	handsOutState bool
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
		tooLarge: map[string]int{}, agreed: [2]map[int]bool{{}, {}}, variety: map[int]*variety{}, detoured: map[string]bool{},
		results: map[int][]uint64{},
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
		lacking := s.lacking()
		t := slices.MinFunc(live, func(a, b *target) int {
			byShare := cmp.Compare(a.spent/s.share(a, lacking), b.spent/s.share(b, lacking))
			return cmp.Or(cmp.Compare(min(a.batches, firstBatches), min(b.batches, firstBatches)), byShare)
		})
		if t.batches >= firstBatches && s.enough(inDoubt || len(lacking) > 0) {
			break
		}
		if t.batches >= firstBatches && s.enough(false) && s.otherWay != nil {
			if err := s.askOtherWay(); err != nil {
				return nil, err
			}
			continue
		}
		before := s.spent
		found, err := s.round(t)
		if found != nil || err != nil {
			return found, err
		}
		if t.batches < firstBatches {
			s.spentFirst += s.spent - before
		}
		t.batches, t.spent = t.batches+1, t.spent+s.spent-before
	}
	return nil, nil
}

// askOtherWay spares the search the blocks that the tests' own calls reach, and all of its work if those show a difference.
func (s *search) askOtherWay() error {
	other, err := s.otherWay()
	s.otherWay = nil
	if err != nil {
		return err
	}
	for side, ran := range []map[int]bool{other.Old, other.New} {
		s.wanted[side] = slices.DeleteFunc(s.wanted[side], func(id int) bool { return ran[id] })
	}
	s.isMoot = other.Difference != nil
	return nil
}

func (s *search) live() []*target {
	if s.isMoot {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return t.retired })
}

// lacking returns the declarations with a changed block, on either side, that has run in too few cases that were compared.
func (s *search) lacking() map[string]bool {
	decls := map[string]bool{}
	for side, wanted := range s.wanted {
		for _, id := range wanted {
			if s.reached[side][id] < fewRuns && !s.startup[side][id] {
				decls[s.blocks[side].Blocks[id].Decl] = true
			}
		}
	}
	return decls
}

// share says how many parts of the time a target gets: more if it reaches the change, and most if it comes near what is lacking.
func (s *search) share(t *target, lacking map[string]bool) time.Duration {
	for id := range t.agreed[1] {
		if lacking[s.blocks[1].Blocks[id].Decl] {
			return 16
		}
	}
	if t.onChange > 0 {
		return 4
	}
	return 1
}

func (s *search) enough(unfinished bool) bool {
	factor := 1
	if unfinished {
		factor = overtime
	}
	return s.cases >= factor*s.mostCases || s.spent-s.spentFirst >= time.Duration(factor)*enoughTime
}

func (s *search) generate(t *target) []harness.Case {
	// Where cases keep ending the process, numbers stay small and few cases are made near the change.
	s.generator.Tame = t.exits >= 2 && (t.exits >= 6 || s.rng.IntN(4) > 0)
	cases := make([]harness.Case, t.batch)
	for i := range cases {
		parents := [][]parent{nil, nil, t.corpus, t.corpus, t.nearChange, t.nearChange}[s.rng.IntN(6)]
		// Where most cases have a detour, the change means them to.
		if 0 < len(t.diverged) && t.withDetour < t.compared/2 && s.rng.IntN(3) == 0 {
			parents = t.diverged
		}
		if len(parents) == 0 || t.exits >= 6 && s.rng.IntN(4) > 0 {
			parents = t.corpus[:len(t.corpus)*s.rng.IntN(2)]
		}
		if len(parents) == 0 {
			cases[i] = s.generator.Case(t.Target)
		} else {
			cases[i] = s.generator.Mutate(t.Target, s.choose(parents))
		}
		// What comes in the order of a map, or of goroutines, can still be compared without its order.
		cases[i].Unordered = t.unsteady && s.rng.IntN(3) == 0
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
	start := time.Now()
	cases := s.generate(t)
	// Large cases take long to make, and about as long again to send to each side.
	s.spent += 2 * time.Since(start)
	batch := harness.Batch{Cases: cases, Time: batchTime}
	if t.batches < firstBatches {
		batch.Time = firstBatchTime
	}
	old, next, err := s.both(t, batch)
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
