package replay

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A search ends after this many trials or this much processor time, or once so many trials
	// in a row have executed nothing new. It gets overtime times as much while changed blocks have not run, or it has had only fewTrials.
	enoughTrials, enoughTime, enoughIdle = 60_000, 4 * time.Second, 8_000
	overtime                             = 2
	fewTrials                            = 10_000
	// fewRuns is how many trials should execute a changed block, if any does.
	fewRuns = 50
	// seedTime is how much of that the tests' own calls may take.
	seedTime = time.Second
	// longestSearch bounds the wait on a crowded machine.
	longestSearch = 90 * time.Second

	batchSize, batchTime = 200, 250 * time.Millisecond
	// A test's own story may execute seedLimit blocks, and its mutations ten times what it did, or leastLimit.
	seedLimit, leastLimit = 100_000_000, 300_000
	// A family is retired after so many false alarms, or ended processes.
	mostAlarms, mostExits = 24, 2
)

// A search looks for a difference through one package's tests.
type search struct {
	*pair
	*corpus
	mutator *mutator
	// wanted holds the changed blocks, less those that only fail.
	wanted []place
	// runsOf counts, for each of them, the trials that agreed.
	runsOf map[place]int

	// trials counts those that were run; compared, those that executed changed blocks and agreed.
	trials, compared int
	// callees holds the functions that those began or ended with.
	callees map[string]bool
	// These mark each side's blocks that ran in trials that agreed: in those that make only public calls, and in the others.
	inPublic, inPrivate [2][]bool
	// once holds each side's blocks that ran when the tests made calls which have since agreed.
	once [2]map[int]bool
	// privateDiffers is set once private code has differed. What ran through it then proves nothing.
	privateDiffers bool
	// doubted holds the new side's blocks that ran where only other random numbers could explain a difference.
	doubted map[int]bool

	// recent holds the latest stories that the processes have run, since a difference may depend on them.
	recent []story
	exits  int
	// isSeeded is set once the tests' own stories have been tried.
	isSeeded bool
	// needsWholeTests is set once a subtest has failed to make its calls when it ran alone.
	needsWholeTests bool
	// onAll is the time that has gone on trials, and onLarge that on those which were slow.
	onAll, onLarge time.Duration
}

func newSearch(p *pair, rec *recording) *search {
	rng := rand.New(rand.NewPCG(1, 2))
	s := &search{
		pair: p, corpus: newCorpus(rng, p.Blocks), mutator: newMutator(rec, rng, gather(rng, p.Graphs, p.Blocks)),
		runsOf: map[place]int{}, callees: map[string]bool{}, doubted: map[int]bool{}, once: [2]map[int]bool{{}, {}},
	}
	s.mutator.fields = selectedNames(p.Graphs, p.Blocks)
	s.mutator.telling, s.mutator.tellingNumbers = slices.Clone(p.Texts), slices.Clone(p.Numbers)
	for side, set := range p.Blocks {
		s.inPublic[side], s.inPrivate[side] = make([]bool, len(set.Blocks)), make([]bool, len(set.Blocks))
		for id, block := range set.Blocks {
			if s.aims[side][id] && !block.OnlyFails {
				s.wanted = append(s.wanted, place{side, id})
			}
		}
	}
	return s
}

// explore goes on until it has a difference, or has searched enough.
func (s *search) explore() (*finding, error) {
	deadline := time.Now().Add(longestSearch)
	if found, err := s.trySeeds(deadline); found != nil || err != nil {
		return found, err
	}
	s.isSeeded = true
	// With no call that comes near the change, mutations rarely will.
	if len(s.neared) == 0 {
		s.spent += (overtime*4 - 1) * enoughTime / 4
	}
	if found, err := s.focus(); found != nil || err != nil {
		return found, err
	}
	for !s.enough() && time.Now().Before(deadline) {
		trials, families := s.generate()
		if len(trials) == 0 {
			break
		}
		if _, found, err := s.round(trials, families, false); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func (s *search) enough() bool {
	factor := 1
	unreached := slices.ContainsFunc(s.wanted, func(at place) bool { return !s.inPublic[at.side][at.id] })
	isSlow := s.trials < fewTrials
	if unreached || isSlow || s.privateDiffers {
		factor = overtime
	}
	// A block that was reached late has had too few inputs to show anything.
	if slices.ContainsFunc(s.wanted, func(at place) bool { return 0 < s.runsOf[at] && s.runsOf[at] < fewRuns }) {
		factor = overtime + 1
	}
	if s.trials >= factor*enoughTrials || s.spent >= time.Duration(factor)*enoughTime {
		return true
	}
	return s.starting >= overtime*enoughTime || s.sinceNovel >= factor*enoughIdle
}

// trySeeds runs the stories that the tests gave, in an order that lets every test have its turn.
func (s *search) trySeeds(deadline time.Time) (*finding, error) {
	stories := inTurns(s.mutator.stories())
	for began := s.spent; len(stories) > 0 && time.Now().Before(deadline); {
		if s.spent-began > seedTime && len(s.aimed) > 0 || s.spent-began > 3*seedTime {
			break
		}
		var trials []trial
		var families []*family
		for _, story := range stories[:min(len(stories), batchSize)] {
			trials, families = append(trials, trial{story: story, limit: seedLimit}), append(families, new(family))
		}
		n, found, err := s.round(trials, families, true)
		if found != nil || err != nil {
			return found, err
		}
		stories = stories[max(n, 1):]
	}
	return nil, nil
}

// inTurns puts first one story of each place in the tests that takes each path through the changed functions, then a
// second, and so on. Those that do not reach them come late, and so do benchmarks, whose inputs are large.
func inTurns(stories []story) []story {
	const delay = 20
	type kind struct {
		place string
		path  uint64
	}
	turns, counts := map[*step]int{}, map[kind]int{}
	for _, s := range stories {
		last := s[len(s)-1].call
		k := kind{place: last.Place}
		for _, step := range s {
			k.path = max(k.path, step.call.Path)
		}
		counts[k]++
		turns[&s[0]] = counts[k]
		if k.path == 0 {
			turns[&s[0]] *= delay
		}
		if isBenchmark(last) {
			turns[&s[0]] += delay
		}
	}
	slices.SortStableFunc(stories, func(a, b story) int { return turns[&a[0]] - turns[&b[0]] })
	return stories
}

func (s *search) generate() (trials []trial, families []*family) {
	for range batchSize {
		p, other := s.choose(), s.choose()
		if p == nil || other == nil {
			break
		}
		// Where cases keep ending the process, numbers stay small. Large inputs get a fifth of the time, and take as long again to send.
		s.mutator.tame = p.family.exits > 0 || s.exits > mostExits && s.rng.IntN(s.exits) > 0
		s.mutator.small = s.onLarge > s.onAll/5
		story := s.mutator.mutate(p.story, other.story)
		trials, families = append(trials, trial{story: story, limit: p.family.limit, seed: s.rng.Uint64()}), append(families, p.family)
	}
	return trials, families
}

// round runs some trials, and says how many were got through.
func (s *search) round(trials []trial, families []*family, areSeeds bool) (int, *finding, error) {
	done, err := s.run(trials, bounds{time: batchTime})
	if err != nil {
		return 0, nil, err
	}
	s.trials += len(done)
	// After one side's process has ended, the other's state is no longer the same.
	if !s.isRunning() {
		s.exits++
		f := families[len(done)-1]
		f.exits++
		f.retired = f.exits >= mostExits
		s.spent += 50 * time.Millisecond // a case that waits uses no processor time
		if status, _ := ending(done[len(done)-1].replies[oldSide]); status == harness.ExitTime {
			s.spent, f.retired = s.spent+time.Second, true
		}
		defer s.restart()
	}
	const mostLookedInto = 4
	lookedInto := 0
	for i := range done {
		t, f := &done[i], families[i]
		if areSeeds {
			f.limit = max(leastLimit, 10*t.replies[oldSide].Steps)
		}
		cost := t.replies[oldSide].CPU + t.replies[newSide].CPU
		s.onAll += cost
		if cost > 20*cheap {
			s.onLarge += cost
		}
		switch {
		case !t.isCompared():
		case len(t.differences()) == 0:
			s.agree(t, f, areSeeds)
		case len(t.visibleDifferences()) == 0:
			s.notePrivate(t, f)
		case !f.retired && lookedInto < mostLookedInto:
			lookedInto++
			if found, err := s.investigate(t, f); found != nil || err != nil {
				return 0, found, err
			}
			f.alarms++
			f.retired = f.alarms >= mostAlarms
		}
		s.recent = append(s.recent[max(0, len(s.recent)-longestHistory):], t.story)
	}
	return len(done), nil, nil
}

// restart has the next round begin in fresh processes. Once the seeds have been tried, they run only the tests that are of most use.
func (s *search) restart() {
	s.close()
	s.recent = nil
	if s.isSeeded && s.pair.tests == nil {
		s.pair.tests = s.corpus.tests()
	}
}

func (s *search) agree(t *trial, f *family, isSeed bool) {
	if s.add(t, f, isSeed) && !isSeed {
		for _, step := range t.story {
			if step.altered {
				s.mutator.learn(step)
			}
		}
	}
	executed := s.inPrivate
	if t.story.isPublic() {
		executed = s.inPublic
	}
	for side, reply := range t.replies {
		for _, hit := range reply.Hits {
			executed[side][hit>>3] = true
			if s.aims[side][hit>>3] {
				s.runsOf[place{side, int(hit >> 3)}]++
			}
		}
	}
	// A cache that the test's own call filled is not filled again, but what it holds has now been compared.
	for side, early := range s.early {
		for i := 0; isSeed && i < len(t.story); i++ {
			for _, id := range early[t.story[i].Key] {
				s.once[side][id] = true
			}
		}
	}
	if s.reachesChange(t) {
		s.compared++
		s.callees[t.story[len(t.story)-1].call.Callee] = true
	}
}

// notePrivate offers the data on which private code differs to the public calls. It counts only if one of them shows it.
func (s *search) notePrivate(t *trial, f *family) {
	s.privateDiffers = true
	f.alarms++
	f.retired = f.alarms >= mostAlarms
	if f.retired {
		return
	}
	for _, step := range t.story {
		if !step.altered || !isPrivate(step.call) {
			continue
		}
		step.eachValue(s.mutator.stress)
	}
}
