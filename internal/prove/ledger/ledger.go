// Package ledger accounts for all that a change touches: each piece was covered
// by a comparison of old and new behaviour, or is listed with the reason why not.
package ledger

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/report"
)

// A Gap is something changed that no comparison covered.
type Gap struct {
	Func, File string
	Line       int
	// Why is a clause, and Remedy a sentence that says what would settle it.
	Why, Remedy string
	// Witness is a test for a difference that may or may not matter. It is usually empty.
	Witness string
}

// Uncompared returns the gap as a report has it.
func (g Gap) Uncompared() report.Uncompared {
	return report.Uncompared{Func: g.Func, File: g.File, Line: g.Line, Reason: g.Why + ". " + g.Remedy}
}

// checkYourself is the remedy where no test would help.
const checkYourself = "Check that yourself, and then accept it with -allow equivalence."

// A Side is the changed packages as one side has them.
type Side struct {
	Project *project.Project
	Graph   *codegraph.Graph
	Blocks  *blocks.Set
}

// A Ledger holds the declarations that a change touches.
type Ledger struct {
	Old, New Side
	// Changed holds the keys of the declarations that differ.
	Changed map[string]bool
	// RuleCode is code that a rule wrote and that is tested with the rule, so that a branch of it may go unexecuted.
	RuleCode []string
	// Unconfined says why code that may leave the process was not called. It is nil if it was.
	Unconfined error
}

// ChangedBlocks returns the new side's changed blocks, less those of new code that nothing old leads to.
func (l *Ledger) ChangedBlocks() []int {
	live := codegraph.Live(l.Old.Graph, l.New.Graph)
	var ids []int
	for id, b := range l.New.Blocks.Blocks {
		if _, ok := live[b.Decl]; ok && b.Changed {
			ids = append(ids, id)
		}
	}
	return ids
}

// An account is the ledger, and what all comparisons together have covered.
type account struct {
	*Ledger
	live map[string]int
	// ran holds the new side's compared blocks. oldRan holds the old side's, and ranBesideOld
	// the new side's in only those comparisons that watched the old side too.
	ran, oldRan, ranBesideOld map[int]bool
	doubts                    map[string]compared.Doubt
	why                       map[string]string
	// oldIDs and newIDs list each declaration's blocks.
	oldIDs, newIDs map[string][]int
	unused         map[string]blocks.Block
	// oldUsers and newUsers hold the declarations that mention each one.
	oldUsers, newUsers map[string][]string
}

// Gaps returns the changed declarations that the comparisons did not cover, in the order of the source.
func (l *Ledger) Gaps(results []*compared.Result) []Gap {
	a := l.open(results)
	keys := maps.Clone(l.Changed)
	for _, id := range l.ChangedBlocks() {
		keys[l.New.Blocks.Blocks[id].Decl] = true
	}
	for key := range a.doubts {
		keys[key] = true
	}
	var gaps []Gap
	for key := range keys {
		if gap := a.gap(key); gap.Why != "" {
			gaps = append(gaps, gap)
		}
	}
	slices.SortFunc(gaps, func(a, b Gap) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Func, b.Func))
	})
	return gaps
}

func (l *Ledger) open(results []*compared.Result) *account {
	a := &account{
		Ledger: l, live: codegraph.Live(l.Old.Graph, l.New.Graph), oldIDs: byDeclaration(l.Old.Blocks), newIDs: byDeclaration(l.New.Blocks),
		ran: map[int]bool{}, oldRan: map[int]bool{}, ranBesideOld: map[int]bool{}, doubts: map[string]compared.Doubt{}, why: map[string]string{},
	}
	for _, r := range slices.Backward(results) {
		maps.Copy(a.ran, r.New)
		maps.Copy(a.why, r.Why)
		if r.Old != nil {
			maps.Copy(a.oldRan, r.Old)
			maps.Copy(a.ranBesideOld, r.New)
		}
		for _, doubt := range r.Doubts {
			a.doubts[doubt.Decl] = doubt
		}
	}
	for _, r := range results {
		l.Old.addOnce(r.OldOnce, a.oldRan)
		l.New.addOnce(r.NewOnce, a.ran)
		l.New.addOnce(r.NewOnce, a.ranBesideOld)
	}
	a.unused, a.oldUsers, a.newUsers = l.New.Blocks.Unused(a.ran), l.Old.Graph.Users(), l.New.Graph.Users()
	return a
}

// addOnce counts the blocks that ran only once as compared, in functions that other inputs have reached.
// A function that only the tests' own inputs have reached is merely tested.
func (s Side) addOnce(once, ran map[int]bool) {
	reached := map[string]bool{}
	for id := range ran {
		reached[s.Blocks.Blocks[id].Decl] = true
	}
	for id := range once {
		if reached[s.Blocks.Blocks[id].Decl] {
			ran[id] = true
		}
	}
}

func byDeclaration(set *blocks.Set) map[string][]int {
	ids := map[string][]int{}
	for id, b := range set.Blocks {
		if !b.IsHint {
			ids[b.Decl] = append(ids[b.Decl], id)
		}
	}
	return ids
}

// gap judges one declaration. Why is empty if it is covered, or needs no cover.
func (a *account) gap(key string) Gap {
	before, after := a.Old.Graph.Decls[key], a.New.Graph.Decls[key]
	d := cmp.Or(after, before)
	if d == nil || d.Obj == nil || isGenerated(d.Obj.Name()) {
		return Gap{}
	}
	gap := a.New.place(d)
	if after == nil {
		gap = a.Old.place(d)
	}
	if doubt, ok := a.doubts[key]; ok {
		gap.Why, gap.Witness = doubt.Summary, doubt.Test
		gap.Remedy = "Check whether a caller can tell, and if none can, accept it with -allow equivalence."
		return gap
	}
	if gap.Why = a.unseenChange(before, after); gap.Why != "" {
		gap.Remedy = checkYourself
		return gap
	}
	if after == nil {
		return a.gapInOldBlocks(gap, key)
	}
	if _, live := a.live[key]; !live {
		return Gap{}
	}
	if len(a.newIDs[key]) > 0 {
		return a.gapInBlocks(gap, key)
	}
	if analysis.Is[*types.Func](d.Obj) && (before == nil || len(a.oldIDs[key]) > 0) {
		gap.Why, gap.Remedy = "its body is not Go", checkYourself
	}
	if use, ok := a.unused[d.Obj.Name()]; ok {
		gap.Why = "no compared call ran code that uses it"
		gap.Remedy = fmt.Sprintf("Add a test that reaches %s:%d.", a.New.Project.Rel(use.File), use.Line)
	}
	return gap
}

// isGenerated reports whether a name is one of cgo's own.
func isGenerated(name string) bool {
	return slices.ContainsFunc([]string{"_C", "_cgo", "__cgo"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// gapInBlocks judges a declaration that holds code.
func (a *account) gapInBlocks(gap Gap, key string) Gap {
	missing, hasRun := a.New.unreached(a.newIDs[key], a.ran, a.RuleCode)
	if missing != nil {
		gap.Line, gap.Why = missing.Line, "no compared call reached this line"
		gap.Remedy = fmt.Sprintf("Add a test that reaches %s:%d.", gap.File, gap.Line)
		if !hasRun {
			gap.Why = "no compared call reached it"
		}
		if why := a.why[key]; why != "" {
			gap.Why += ": " + why
		}
		if a.Unconfined != nil && strings.Contains(a.why[key], " can reach ") {
			gap.Why += ", and " + a.Unconfined.Error()
		}
		return gap
	}
	// Of what the old side ran, only the comparisons that watch it can tell.
	if lacking, _ := a.New.unreached(a.newIDs[key], a.ranBesideOld, a.RuleCode); lacking != nil {
		return Gap{}
	}
	return a.gapInOldBlocks(gap, key)
}

// gapInOldBlocks looks for a rare case that the change drops, which leaves no new block behind.
func (a *account) gapInOldBlocks(gap Gap, key string) Gap {
	if lost, hasRun := a.Old.unreached(a.oldIDs[key], a.oldRan, nil); lost != nil && hasRun && !lost.OnlyFails {
		gap.Why = fmt.Sprintf("no compared call reached line %d of the old code, which the change alters or removes", lost.Line)
		gap.Remedy = fmt.Sprintf("Add a test that reaches %s:%d before the change.", a.Old.Project.Rel(lost.File), lost.Line)
	}
	return gap
}

// unreached returns a block of one declaration that should have run and has not, and whether any has run.
func (s Side) unreached(ids []int, ran map[int]bool, ruleCode []string) (missing *blocks.Block, hasRun bool) {
	var firstChanged *blocks.Block
	var changeHasRun bool
	for _, id := range ids {
		b := &s.Blocks.Blocks[id]
		hasRun = hasRun || ran[id]
		if !b.Changed {
			continue
		}
		firstChanged, changeHasRun = cmp.Or(firstChanged, b), changeHasRun || ran[id]
		optional := b.OnlyFails || b.Excuse != "" || s.Blocks.LiesIn(*b, ruleCode)
		if !ran[id] && !optional {
			missing = cmp.Or(missing, b)
		}
	}
	switch {
	case missing != nil:
		return missing, hasRun
	case !changeHasRun && firstChanged != nil:
		return firstChanged, hasRun // a path for errors need not run, unless it is all that changed
	case !hasRun && len(ids) > 0:
		return &s.Blocks.Blocks[ids[0]], false // its text is the same, but a name in it means something else
	}
	return nil, hasRun
}

// place returns a gap with only the name and the place of a declaration.
func (s Side) place(d *codegraph.Decl) Gap {
	position := d.Pkg.Fset.Position(d.Obj.Pos())
	return Gap{Func: displayName(d.Obj), File: s.Project.Rel(position.Filename), Line: position.Line}
}

// displayName is the name in a profile less the package, as in "(*Set).Add".
func displayName(obj types.Object) string {
	fn, ok := obj.(*types.Func)
	if !ok {
		return obj.Name()
	}
	recv := fn.Signature().Recv()
	if recv == nil && fn.Signature().TypeParams() != nil {
		return fn.Name() + "[...]"
	}
	if recv == nil {
		return fn.Name()
	}
	named := analysis.NamedOf(recv.Type())
	owner := named.Obj().Name()
	if named.TypeParams() != nil {
		owner += "[...]"
	}
	if _, isPointer := types.Unalias(recv.Type()).(*types.Pointer); isPointer {
		owner = "(*" + owner + ")"
	}
	return owner + "." + fn.Name()
}
