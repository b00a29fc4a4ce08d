package repeatedconstantwork

import (
	"fmt"
	"go/token"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// extract moves a run to package level, and leaves a call in its place.
func (f *finder) extract(d *rule.Draft, r *run) {
	first, kind := r.stmts[0], kindOf(r.value.Type())
	names, results := r.value.Name(), r.value.Name()
	typ := r.value.Type()
	errName := ""
	if r.err != nil || len(r.returns) > 0 {
		typ = types.NewTuple(r.value, types.NewVar(token.NoPos, nil, "", types.Universe.Lookup("error").Type()))
		errName = f.errName(r)
		names += ", " + errName
		if results = names; len(r.returns) > 0 {
			results = r.value.Name() + ", nil"
		}
	}

	if r.key == nil && errName == "" && f.byPointer(r.value, r.span.To) {
		typ, results = types.NewPointer(typ), "&"+results
	}

	var call string
	name := f.NameAfter(first, r.value, kind)
	if r.key == nil {
		body := f.body(d, r) + "\nreturn " + results
		call = f.Once(d, rule.Value{At: first, Name: name, Type: typ, From: r.span, Body: body})
	} else {
		f.memoize(d, r, name, results)
		call = name + "(" + r.key.Name() + ")"
	}
	text := names + " := " + call
	if len(r.returns) > 0 {
		text += fmt.Sprintf("\nif %s != %s {\n%s%[1]s\n}", errName, d.Builtin("nil"), f.otherResults(r.returns[0]))
	}
	d.Replace(r.span, text)
}

// errName returns the name for the error at the place of the run.
func (f *finder) errName(r *run) string {
	if r.err != nil {
		return r.err.Name()
	}
	// The run's own err is free to take unless later code means another by that name.
	other := f.Lookup(r.span.From, "err") != nil
	if later := r.value.Parent().Lookup("err"); later != nil && later.Pos() >= r.span.To {
		other = true
	}
	if other {
		return f.LocalName(r.stmts[0], "buildErr")
	}
	return "err"
}

// body returns the run's statements as they read in a function that returns the value and an error.
func (f *finder) body(d *rule.Draft, r *run) string {
	swaps := f.Lift(d, r.span, []*types.Var{r.key, r.err})
	for _, ret := range r.returns {
		swaps[analysis.Span{From: ret.Pos(), To: ret.Results[len(ret.Results)-1].Pos()}] = "return " + rule.Zero(d, r.value.Type()) + ", "
	}
	return f.Spliced(r.span, swaps)
}

// memoize declares a function that keeps a run's value for each key. Failures
// are not kept, so errors and panics come again just as they did.
func (f *finder) memoize(d *rule.Draft, r *run, name, results string) {
	value, key := r.value.Name(), r.key.Name()
	d.Summarize("build %s once for each %s; it depends on nothing else, and nothing changes it afterwards", value, key)
	if !f.fixedKeys(r) {
		d.Review("a value stays in memory for every %s that succeeds; check that there are few of them", key)
	}
	if types.IsInterface(r.value.Type()) || key == "cached" || key == "ok" {
		d.Refuse("the value cannot be kept by key")
	}
	f.GuardOrder(d, r.stmts[0])
	f.GuardEarlyUse(d, r.stmts[0], r.span)
	cache, typ := f.GlobalName(name+"Cache"), d.Type(r.value.Type())
	signature, hit, store := typ, "", fmt.Sprintf("%s.Store(%s, %s)", cache, key, value)
	if results != value {
		signature, hit = "("+typ+", "+d.Builtin("error")+")", ", nil"
	}
	if r.err != nil && len(r.returns) == 0 {
		store = fmt.Sprintf("if %s == nil {\n%s\n}", r.err.Name(), store)
	}
	d.Declare(r.stmts[0], fmt.Sprintf(`var %[1]s %[2]s // %[3]s to %[4]s

// %[5]s builds the value once for each %[3]s. Callers share it, and must not change it.
func %[5]s(%[3]s %[6]s) %[7]s {
if cached, ok := %[1]s.Load(%[3]s); ok {
return cached.(%[4]s)%[8]s
}
%[9]s
%[10]s
return %[11]s
}`, cache, rule.Std("sync.Map"), key, typ, name, d.Type(r.key.Type()), signature, hit, f.body(d, r), store, results))
}
