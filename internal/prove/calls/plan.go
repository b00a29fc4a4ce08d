// Package calls works out how changed code can be called on both sides of a
// change, and generates, mutates, shrinks and prints such calls.
package calls

import (
	"cmp"
	"context"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// mostCallers bounds the unchanged functions that are called in one package: so
// many public ones and so many private, the nearest to the change first.
const mostCallers = 12

// A Plan says what to call in one package. Cases refer to its lists by index.
type Plan struct {
	Targets []*Target
	// Skipped says, by key in the code graph, why other code that leads to the change is not called.
	Skipped map[string]string
	Views   map[string]harness.View
	// Stateful is set if the change can reach a package variable.
	Stateful bool

	host      *types.Package // as the old side has it
	routines  []*Routine
	types     []*shape
	recipes   []*boundRecipe
	stubs     []*shape
	sentinels []string
	variables []string // those that other packages can see
	settings  []setting
}

// A Target is a function, or a receiver with its methods, or several functions that share state.
type Target struct {
	// Focus holds the calls that lead to the change.
	Focus []*Routine
	// Private is set if no other package can make these calls.
	Private bool
	// Shielded is set if it is private, and every way to it is through other targets, public or not.
	Shielded bool
	// CallersChanged is set if all that calls it changed too, so that its contract may have moved.
	CallersChanged bool
	// Forged is set if private fields of its inputs are made up, which may break what holds between them.
	Forged bool

	others, finish []*Routine
	receiver       *shape
	drain          bool
}

// A planner holds what is needed only while a Plan is made.
type planner struct {
	*Plan
	ctx       context.Context
	err       error // the first
	old, next *codegraph.Graph
	changed   map[string]bool
	confined  bool
	records   []string
	users     map[string][]string
	distance  map[string]int
	shapes    map[string]*shape
	made      map[string]*Routine
}

// NewPlan finds the calls in the package host that can reach the changed declarations.
// Both graphs must have that package. Unless the calls will be confined, code that may leave the process is left out.
// An empty interface may hold the struct types of records too.
func NewPlan(ctx context.Context, old, next *codegraph.Graph, host string, changed map[string]bool, confined bool, records []string) (*Plan, error) {
	p := &planner{
		Plan: &Plan{host: old.Packages[host].Types, Skipped: map[string]string{}}, ctx: ctx, old: old, next: next, changed: changed, confined: confined, records: records,
		users: old.Users(), shapes: map[string]*shape{}, made: map[string]*Routine{},
	}
	for key, users := range next.Users() {
		p.users[key] = append(p.users[key], users...)
	}
	p.distance = codegraph.Distances(p.users, changed)
	p.findTargets()
	p.addMixed()
	// A type that holds itself was offered routines before it was known which can be called.
	for _, s := range p.shapes {
		uncallable := func(r *Routine) bool { return r.whyNot != "" }
		s.makers, s.methods = slices.DeleteFunc(s.makers, uncallable), slices.DeleteFunc(s.methods, uncallable)
	}
	p.judgePrivacy()
	p.findViews()
	p.findSentinels()
	p.findVariables()
	p.findSettings()
	return p.Plan, p.err
}

func (p *planner) findTargets() {
	keys := slices.SortedFunc(maps.Keys(p.distance), func(a, b string) int {
		return cmp.Or(p.distance[a]-p.distance[b], strings.Compare(a, b))
	})
	count, done := map[bool]int{}, map[receiverKey]bool{}
	for _, key := range keys {
		fn := p.hostFunction(key)
		if fn == nil || slices.Contains([]string{"init", "main", "_"}, fn.Name()) || count[isPrivate(fn)] >= mostCallers {
			continue
		}
		before := len(p.Targets)
		if recv := fn.Signature().Recv(); recv != nil {
			p.addReceivers(receiverKey{analysis.NamedOf(recv.Type()).Obj(), isPrivate(fn)}, done)
		} else {
			p.addFunction(fn, done)
		}
		if !p.changed[key] && len(p.Targets) > before {
			count[isPrivate(fn)]++
		}
	}
}

// hostFunction returns the function or method of the host that a key names, or nil.
func (p *planner) hostFunction(key string) *types.Func {
	d := p.old.Decls[key]
	if d == nil || d.Pkg.Types != p.host {
		return nil
	}
	fn, _ := d.Obj.(*types.Func)
	return fn
}

func isPrivate(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	if recv == nil || types.IsInterface(recv.Type()) {
		return !fn.Exported()
	}
	return !fn.Exported() || !analysis.NamedOf(recv.Type()).Obj().Exported()
}

// leadsToChange reports whether a call can run changed code on either side.
func (p *planner) leadsToChange(keys []string, dynamic ...string) bool {
	for _, g := range []*codegraph.Graph{p.old, p.next} {
		for key := range g.Reach(keys, dynamic...) {
			if p.changed[key] {
				return true
			}
		}
	}
	return false
}

func (p *planner) addFunction(fn *types.Func, done map[receiverKey]bool) {
	key := codegraph.Key(fn)
	var dynamic []string
	var result types.Type
	if fn.Signature().Results().Len() > 0 {
		result = fn.Signature().Results().At(0).Type()
		dynamic = methodNames(result)
	}
	if !p.leadsToChange([]string{key}, dynamic...) {
		return
	}
	instances := p.instances(fn.Type(), fn.Signature().TypeParams())
	if len(instances) == 0 {
		p.skip(key, fn.Name()+" has type parameters that nothing at hand fits")
	}
	for _, typeArgs := range instances {
		r := p.function(fn, typeArgs)
		if r.whyNot != "" {
			p.skipRoutine(r)
			return
		}
		p.add(&Target{Focus: []*Routine{r}, Private: isPrivate(fn)})
		if result != nil && isMaker(r.sig) {
			p.addProduct(r, done)
		}
	}
}

// add keeps a target, unless something that its inputs can hold may leave a process that is not confined.
func (p *planner) add(t *Target) {
	keys, dynamic := map[string]bool{}, map[string]bool{}
	t.eachPart(func(s *shape) {
		t.Forged = t.Forged || s.forged
		if named, ok := s.typ.(*types.Named); ok && p.old.Decls[codegraph.Key(named.Obj())] != nil {
			keys[codegraph.Key(named.Obj())] = true
		}
	}, func(r *Routine) {
		keys[r.key], dynamic[r.dynamic] = true, true
	})
	for _, g := range p.unconfined() {
		hazard, err := g.Hazard(p.ctx, slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(dynamic))...)
		p.err = cmp.Or(p.err, err)
		if hazard != "" {
			for _, r := range t.Focus {
				p.skip(r.key, r.Name+" "+hazard)
			}
			return
		}
	}
	p.Targets = append(p.Targets, t)
}

// unconfined returns the sides whose source must show that a call is harmless.
func (p *planner) unconfined() []*codegraph.Graph {
	if p.confined {
		return nil
	}
	return []*codegraph.Graph{p.old, p.next}
}

func (p *planner) skip(key, why string) { p.Skipped[key] = why }

// skipRoutine passes over in silence a private one that the change removed or reshaped. Its callers answer for it.
func (p *planner) skipRoutine(r *Routine) {
	if !isPrivate(r.fn) || p.difference(r) == "" {
		p.skip(r.key, r.Name+" "+r.whyNot)
	}
}

// addMixed calls in turn the public functions that share package variables
// with the change: one may leave a cache stale or a pool dirty for another.
func (p *planner) addMixed() {
	mixed := new(Target)
	for _, t := range p.Targets {
		if t.receiver == nil && !t.Private {
			mixed.Focus = append(mixed.Focus, t.Focus...)
		}
	}
	for _, key := range p.variablesOfChange() {
		p.Stateful = true
		for _, user := range p.users[key] {
			fn := p.hostFunction(user)
			if fn == nil || !fn.Exported() || len(mixed.others) == mostCallers {
				continue
			}
			if sig := fn.Signature(); sig.Recv() != nil || sig.TypeParams() != nil {
				continue
			}
			if r := p.function(fn, nil); r.whyNot == "" && !slices.Contains(mixed.all(), r) {
				mixed.others = append(mixed.others, r)
			}
		}
	}
	if p.Stateful && len(mixed.Focus) > 0 && len(mixed.all()) > 1 {
		p.add(mixed)
	}
}

func (p *planner) variablesOfChange() []string {
	var keys []string
	for key := range p.next.Reach(slices.Collect(maps.Keys(p.changed))) {
		if d := p.next.Decls[key]; d != nil && codegraph.IsVar(d.Obj) && d.Obj.Type().String() != "error" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// judgePrivacy finds the private targets whose callers are all tried too.
func (p *planner) judgePrivacy() {
	tried := map[string]bool{}
	for _, t := range p.Targets {
		for _, r := range t.Focus {
			tried[r.key] = true
		}
	}
	// A caller that is not tried will do, if it is private and its own callers are.
	var shielded func(key string, seen map[string]bool) bool
	shielded = func(key string, seen map[string]bool) bool {
		d := cmp.Or(p.next.Decls[key], p.old.Decls[key])
		if seen[key] || d == nil {
			return true
		}
		seen[key] = true
		fn, isFunc := d.Obj.(*types.Func)
		if isFunc && (!isPrivate(fn) || len(p.users[key]) == 0) {
			return false
		}
		return !slices.ContainsFunc(p.users[key], func(user string) bool { return !tried[user] && !shielded(user, seen) })
	}
	for _, t := range p.Targets {
		t.Shielded, t.CallersChanged = t.Private, t.Private
		for _, r := range t.Focus {
			t.Shielded = t.Shielded && shielded(r.key, map[string]bool{})
			t.CallersChanged = t.CallersChanged && len(p.users[r.key]) > 0 &&
				!slices.ContainsFunc(p.users[r.key], func(user string) bool { return !p.changed[user] })
		}
	}
}

// HasReceiver reports whether its calls are methods of one value.
func (t *Target) HasReceiver() bool { return t.receiver != nil }

func (t *Target) all() []*Routine { return slices.Concat(t.Focus, t.others, t.finish) }

// Routine returns what a call calls.
func (p *Plan) Routine(call harness.Call) *Routine { return p.routines[call.Func] }

// Reach returns the declarations that the targets can reach in g.
func (p *Plan) Reach(g *codegraph.Graph) map[string]int {
	var roots, dynamic []string
	for _, t := range p.Targets {
		t.eachPart(func(*shape) {}, func(r *Routine) { roots, dynamic = append(roots, r.key), append(dynamic, r.dynamic) })
	}
	return g.Reach(roots, dynamic...)
}
