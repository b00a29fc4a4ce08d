package replay

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/blocks"
)

const (
	// mostParents is how many stories are kept for one block of the changed functions.
	mostParents = 24
	// cheap is the cost up to which no story is passed over.
	cheap = 150 * time.Microsecond
)

// A family is a story that the tests gave, with all that are mutated from it.
type family struct {
	// limit is how many blocks one of them may execute on the old side.
	limit int
	// alarms counts the differences that were not the change's doing, and exits the processes that were ended.
	alarms, exits int
	retired       bool
	// focused is set if its first story was cut down to what reaches the change.
	focused bool
	// hasParent is set once that story is in the corpus.
	hasParent bool
}

// A parent is a story to mutate.
type parent struct {
	story  story
	family *family
	cost   time.Duration
}

// A corpus keeps the stories that did something new, and chooses among them by how near they come to the change.
type corpus struct {
	rng *rand.Rand
	// aims marks the changed blocks of each side, and near all the blocks of the functions that they are in.
	aims, near [2][]bool
	// sets holds each side's blocks.
	sets [2]*blocks.Set
	// features marks the hits that have been seen, and paths the ways through the changed functions.
	features [2][]bool
	paths    map[uint64]bool

	all []*parent
	// byBlock holds some stories for each near block that has run. aimed and neared list its keys.
	byBlock       map[place][]*parent
	aimed, neared []place
	// diverged holds stories on which the sides executed different numbers of blocks. After a
	// small edit few do, and they have come half way: the state is other, though no result is yet.
	diverged        []*parent
	runs, divergent int
	// focused holds some stories of the families that are.
	focused []*parent
	// sinceNovel counts the trials since one executed something new.
	sinceNovel int
}

// A place is a block on one side.
type place struct{ side, id int }

func newCorpus(rng *rand.Rand, sets [2]*blocks.Set) *corpus {
	c := &corpus{rng: rng, sets: sets, near: nearBlocks(sets), paths: map[uint64]bool{}, byBlock: map[place][]*parent{}}
	for side, set := range sets {
		c.aims[side], c.features[side] = set.Aims(), make([]bool, 8*len(set.Blocks))
	}
	return c
}

// nearBlocks marks each side's blocks in the functions that have a changed one on either.
func nearBlocks(sets [2]*blocks.Set) (near [2][]bool) {
	changed := map[string]bool{}
	for _, set := range sets {
		for id, aimed := range set.Aims() {
			changed[set.Blocks[id].Decl] = changed[set.Blocks[id].Decl] || aimed
		}
	}
	for side, set := range sets {
		for _, block := range set.Blocks {
			near[side] = append(near[side], changed[block.Decl])
		}
	}
	return near
}

// tests lists those that the stories near the change come from, or is nil if there are none.
func (c *corpus) tests() []string {
	var names []string
	for _, at := range c.neared {
		for _, p := range c.byBlock[at] {
			names = append(names, p.story.tests()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// reachesChange reports whether a trial executed a changed block on either side.
func (c *corpus) reachesChange(t *trial) bool {
	for side, reply := range t.replies {
		if slices.ContainsFunc(reply.Hits, func(hit uint32) bool { return c.aims[side][hit>>3] }) {
			return true
		}
	}
	return false
}

// add keeps a trial's story if it is of use, and reports whether it executed something new.
func (c *corpus) add(t *trial, f *family, isSeed bool) (novel bool) {
	var path uint64
	var nearby []place
	for side, reply := range t.replies {
		for _, hit := range reply.Hits {
			novel, c.features[side][hit] = novel || !c.features[side][hit], true
			if c.near[side][hit>>3] {
				path, nearby = (path^uint64(hit>>3)+1)*0x9e3779b97f4a7c15, append(nearby, place{side, int(hit >> 3)})
			}
		}
	}
	c.runs, c.sinceNovel = c.runs+1, c.sinceNovel+1
	p := &parent{t.story, f, t.replies[oldSide].CPU + t.replies[newSide].CPU}
	if novel {
		c.all, c.sinceNovel = append(c.all, p), 0
	}
	gap := t.replies[oldSide].Steps - t.replies[newSide].Steps
	if gap != 0 {
		c.divergent++
		c.diverged = c.keep(c.diverged, p)
	}
	path ^= uint64(bits.Len(uint(max(gap, -gap))))
	// Another function may show what this one hides, however alike the two run.
	for _, letter := range []byte(t.story[len(t.story)-1].call.Callee) {
		path = (path ^ uint64(letter)) * 0x100000001b3
	}
	isNew := novel || isSeed || !c.paths[path]
	c.paths[path] = true
	isOfUse := isNew || !f.hasParent
	if f.focused && len(nearby) > 0 && isOfUse {
		c.focused, f.hasParent = c.keep(c.focused, p), true
	}
	for _, at := range nearby {
		if c.byBlock[at] == nil {
			c.neared = append(c.neared, at)
			if c.aims[at.side][at.id] || c.sets[at.side].Blocks[at.id].Favoured {
				c.aimed = append(c.aimed, at)
			}
		}
		if isNew || len(c.byBlock[at]) < mostParents/2 {
			c.byBlock[at] = c.keep(c.byBlock[at], p)
		}
	}
	return novel
}

// keep adds a parent to a list. In a full one it takes the place of another, mostly of a dearer one.
func (c *corpus) keep(list []*parent, p *parent) []*parent {
	if len(list) < mostParents {
		return append(list, p)
	}
	i := c.rng.IntN(len(list))
	if list[i].family.retired || p.cost <= 2*list[i].cost {
		list[i] = p
	}
	return list
}

// choose returns a story to mutate, or nil if none is left. It favours those that are quick to run.
func (c *corpus) choose() *parent {
	const tries = 12
	var best *parent
	for n := 0; n < tries || best == nil && n < 20*tries; n++ {
		list := c.someList()
		if len(list) == 0 {
			continue
		}
		p := list[max(c.rng.IntN(len(list)), c.rng.IntN(len(list)))]
		if p.family.retired {
			continue
		}
		if time.Duration(c.rng.Int64N(int64(p.cost)+1)) <= cheap {
			return p
		}
		if best == nil || p.cost < best.cost {
			best = p
		}
	}
	return best
}

func (c *corpus) someList() []*parent {
	if len(c.focused) > 0 && c.rng.IntN(3) == 0 {
		return c.focused
	}
	switch roll := c.rng.IntN(10); {
	case roll < 3 && 0 < c.divergent && c.divergent < c.runs/2:
		return c.diverged
	case roll < 6 && len(c.aimed) > 0:
		return c.byBlock[pick(c.rng, c.aimed)]
	case roll < 9 && len(c.neared) > 0:
		return c.byBlock[pick(c.rng, c.neared)]
	}
	return c.all
}
