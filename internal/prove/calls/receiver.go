package calls

import (
	"go/types"
	"regexp"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
)

var (
	// aboutCapacity holds the methods whose answers are not behaviour.
	aboutCapacity = regexp.MustCompile(`^(Cap|Capacity|Available|AvailableBuffer|Buffered)$`)
	// finishers holds the methods before which output need not be complete, in the order to call them.
	finishers = []string{"Flush", "flush", "Close", "close"}
)

// A receiverKey names the public or the private methods of a type.
type receiverKey struct {
	name    *types.TypeName
	private bool
}

// addReceivers adds a target for a type's methods, or one for each instance of it.
func (p *planner) addReceivers(key receiverKey, done map[receiverKey]bool) {
	if done[key] {
		return
	}
	done[key] = true
	named := key.name.Type().(*types.Named)
	for _, typeArgs := range p.instances(named, named.TypeParams()) {
		if s := p.shape(instantiate(named, typeArgs)); s.usable() {
			p.addMethods(s, key.private)
		} else {
			for fn := range named.Methods() {
				p.skip(codegraph.Key(fn), "no "+key.name.Name()+" can be built on both sides")
			}
		}
	}
}

// addProduct calls on what a function returns, since a changed constructor may show only later.
func (p *planner) addProduct(maker *Routine, done map[receiverKey]bool) {
	result := maker.sig.Results().At(0).Type()
	named := analysis.NamedOf(result)
	ownType := named != nil && named.Obj().Pkg() == p.host
	if ownType && named.Obj().Exported() && !types.IsInterface(named) {
		p.addReceivers(receiverKey{named.Obj(), false}, done)
	}
	if !p.spellable(result) || result.String() == "error" {
		return
	}
	product := &shape{typ: result, makers: []*Routine{maker}}
	switch under := result.Underlying().(type) {
	case *types.Interface:
		p.addMethods(product, isPrivate(maker.fn))
	case *types.Signature:
		if itself := p.bind(&Routine{Name: "what " + maker.Name + " returns", sig: under}); itself.whyNot == "" && !isIterator(under) {
			p.add(&Target{Focus: []*Routine{itself}, receiver: p.register(product), Private: isPrivate(maker.fn)})
		}
	case *types.Pointer:
		if ownType && !named.Obj().Exported() && !isPrivate(maker.fn) {
			product.typ = named
			p.addMethods(product, false)
		}
	}
}

func (p *planner) addMethods(receiver *shape, private bool) {
	t := &Target{receiver: receiver, Private: private}
	var makers []string
	for _, maker := range receiver.makers {
		makers = append(makers, maker.key)
	}
	madeAnew := !private && p.leadsToChange(makers, methodNames(receiver.typ)...)
	methods := p.methods(receiver.typ, private)
	for _, r := range methods {
		_, near := p.distance[r.key]
		changed := near && p.leadsToChange([]string{r.key})
		affected := changed || madeAnew
		switch {
		case r.whyNot != "":
			if changed {
				p.skipRoutine(r)
			}
		case isRead(r):
			t.drain = true // how much one Read returns is not behaviour
			if affected {
				t.Focus = append(t.Focus, r)
			}
		case affected && (!private || isPrivate(r.fn)):
			t.Focus = append(t.Focus, r)
		case r.fn.Exported():
			t.others = append(t.others, r)
		}
	}
	for _, name := range finishers {
		i := slices.IndexFunc(methods, func(r *Routine) bool { return r.fn.Name() == name && r.whyNot == "" && len(r.params) == 0 })
		if i >= 0 && !t.drain {
			t.finish = append(t.finish, methods[i])
		}
	}
	if len(t.Focus) > 0 {
		p.register(receiver)
		p.add(t)
	}
}

// methods returns the methods that t has from its own package, callable or not.
func (p *planner) methods(t types.Type, private bool) []*Routine {
	receiver := t
	if !types.IsInterface(t) {
		receiver = types.NewPointer(t)
	}
	var found []*Routine
	for sel := range types.NewMethodSet(receiver).Methods() {
		fn := sel.Obj().(*types.Func)
		own := types.IsInterface(t) || fn.Pkg() == t.(*types.Named).Obj().Pkg()
		wanted := fn.Exported() || private && p.canName(fn)
		if own && wanted && !aboutCapacity.MatchString(fn.Name()) {
			found = append(found, p.methodInstances(receiver, sel)...)
		}
	}
	return found
}

// methodInstances returns the one routine of an ordinary method, and some instances of a generic one.
func (p *planner) methodInstances(receiver types.Type, sel *types.Selection) []*Routine {
	var routines []*Routine
	for _, typeArgs := range p.instances(sel.Type(), sel.Type().(*types.Signature).TypeParams()) {
		routines = append(routines, p.method(receiver, sel, typeArgs))
	}
	if len(routines) == 0 && p.leadsToChange([]string{codegraph.Key(sel.Obj())}) {
		p.skip(codegraph.Key(sel.Obj()), sel.Obj().Name()+" has type parameters that nothing at hand fits")
	}
	return routines
}

func methodNames(t types.Type) []string {
	var names []string
	if iface, ok := t.Underlying().(*types.Interface); ok {
		for method := range iface.Methods() {
			names = append(names, method.Name())
		}
	}
	return names
}

func isRead(r *Routine) bool {
	return r.receiver != nil && r.fn.Name() == "Read" && signature(r.sig) == signatures["Read"]
}

func isIterator(sig *types.Signature) bool {
	if sig.Params().Len() != 1 || sig.Results().Len() != 0 {
		return false
	}
	yield, ok := sig.Params().At(0).Type().Underlying().(*types.Signature)
	return ok && yield.Results().Len() == 1 && yield.Results().At(0).Type().String() == "bool"
}

// eachPart visits, once each, the shapes and routines that a target's cases can hold.
func (t *Target) eachPart(visitShape func(*shape), visitRoutine func(*Routine)) {
	seen := map[any]bool{}
	var walk func(shapes []*shape, routines []*Routine)
	walk = func(shapes []*shape, routines []*Routine) {
		for _, r := range routines {
			if !seen[r] {
				seen[r] = true
				visitRoutine(r)
				walk(r.params, nil)
			}
		}
		for _, s := range shapes {
			if s != nil && !seen[s] {
				seen[s] = true
				visitShape(s)
				walk(slices.Concat([]*shape{s.key, s.elem}, s.results, s.options), slices.Concat(s.makers, s.methods))
				for _, f := range s.fields {
					walk([]*shape{f.shape}, nil)
				}
			}
		}
	}
	walk([]*shape{t.receiver}, t.all())
}
