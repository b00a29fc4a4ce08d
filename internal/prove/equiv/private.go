package equiv

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// enoughVariety is how many unrelated cases must get to a call of a private function
// before it is believed that the call cannot pass it what it differs on.
const enoughVariety = 32

// A variety counts the cases that ran a block and had no text in common. Behind a check
// of a signature, say, there are only as many as the tests have valid messages.
type variety struct {
	cases int
	texts map[string]bool
}

func (s *search) noteVariety(t *target, c harness.Case, next harness.Outcome) {
	var texts []string
	for _, hit := range next.Hits {
		id := int(hit >> 3)
		if t.variety[id] == nil {
			t.variety[id] = &variety{texts: map[string]bool{}}
		}
		v := t.variety[id]
		if v.cases >= enoughVariety {
			continue
		}
		if texts == nil {
			texts = s.generator.Texts(c)
		}
		if slices.ContainsFunc(texts, func(text string) bool { return v.texts[text] }) {
			continue
		}
		v.cases++
		for _, text := range texts {
			v.texts[text] = true
		}
	}
}

// judgePrivate decides on a difference in private code that no caller was seen to show.
// Its changed blocks count as compared only where its callers ran them. That may not be enough.
func (s *search) judgePrivate(f *finding, result *Result) error {
	var why string
	switch misled := s.misledCaller(s.focus(f).Key()); {
	case !f.target.Shielded && f.target.CallersChanged:
		why = "its callers changed with it, and cannot all be called"
	case !f.target.Shielded:
		why = "that comes with an error, and not all of its callers were tried"
	case f.isArtificial():
		return nil
	case misled != "":
		why = "its caller " + misled + " takes another path for it, though no result was seen to differ"
	default:
		why = s.untriedCall(f)
	}
	if why == "" {
		return nil
	}
	difference, err := s.describe(f)
	if err != nil {
		return err
	}
	difference.Summary += "; " + why
	for _, key := range s.blamed(f) {
		result.Doubts = append(result.Doubts, compared.Doubt{Difference: *difference, Decl: key})
	}
	return nil
}

// blamed returns the key of a finding's function if that has changed, and else those of the changed code that it leads to.
func (s *search) blamed(f *finding) []string {
	key := s.focus(f).Key()
	if s.changedKeys[key] {
		return []string{key}
	}
	var keys []string
	for reached := range s.graphs[1].Reach([]string{key}) {
		if s.changedKeys[reached] {
			keys = append(keys, reached)
		}
	}
	// The change may lie in what made its receiver, and then any of it may be the cause.
	if len(keys) == 0 {
		keys = slices.Collect(maps.Keys(s.changedKeys))
	}
	slices.Sort(keys)
	return keys
}

// mayBeHidden reports whether a difference is one that the callers of private code may not pass on.
func (f *finding) mayBeHidden() bool {
	t := f.target
	if t.Shielded || t.CallersChanged {
		return true
	}
	return t.Private && f.besideError
}

// besideError reports whether a key names a result that was returned along with an error.
func besideError(old harness.Outcome, key harness.Key) bool {
	if key.Kind != harness.Result {
		return false
	}
	isLast := find(old, harness.Key{Kind: harness.Result, Call: key.Call, Index: key.Index + 1}) == nil
	return !isLast && find(old, harness.Key{Kind: harness.Failure, Call: key.Call}).Number != harness.NoError
}

// isArtificial reports whether a difference in private code may well come from the way that it was called.
func (f *finding) isArtificial() bool {
	switch {
	case f.target.Forged || len(f.last().Calls) > 1:
		return true // no caller may ever get it into this state
	case f.key.Kind == harness.Receiver:
		return true // only its private state differs
	}
	return f.target.CallersChanged && f.key.Kind == harness.Argument // they may now lend it a buffer
}

// untriedCall names a call of a finding's function that the search has not tried in earnest, or is empty.
func (s *search) untriedCall(f *finding) string {
	key, next := s.focus(f).Key(), s.graphs[1]
	if next.Decls[key] == nil {
		return ""
	}
	for _, user := range next.Users()[key] {
		for _, id := range s.blocks[1].Mentions(user, next.Decls[key].Obj.Name()) {
			block := s.blocks[1].Blocks[id]
			tried := slices.ContainsFunc(s.targets, func(t *target) bool {
				return !t.differs && t.variety[id] != nil && t.variety[id].cases >= enoughVariety
			})
			// What runs at start-up has only the one input.
			if !tried && !s.startup[1][id] && !block.OnlyFails {
				return fmt.Sprintf("too few inputs reached its call at %s:%d to rule out such arguments there", filepath.Base(block.File), block.Line)
			}
		}
	}
	return ""
}
