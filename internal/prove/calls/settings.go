package calls

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// mostSettings bounds those before one call.
	mostSettings = 4
	// largestSetting keeps a number one that a user would choose. It may well be a size.
	largestSetting = 300
)

// A setting is what a caller can change between calls: an exported variable, or a variable of the environment.
type setting struct {
	harness.Setting
	shape *shape
	name  string
}

// findSettings lists the settings that the old side's targets read.
func (p *planner) findSettings() {
	reach := p.Reach(p.old)
	for i, name := range p.variables {
		obj := p.host.Scope().Lookup(name)
		_, isRead := reach[codegraph.Key(obj)]
		if !isRead || !isOption(p.old.Decls[codegraph.Key(obj)]) {
			continue
		}
		if s := p.shape(obj.Type()); s.plain {
			p.settings = append(p.settings, setting{harness.Setting{Variable: i}, s, name})
		}
	}
	names := map[string]bool{}
	for key := range reach {
		addEnvironment(p.old.Decls[key], names)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		p.settings = append(p.settings, setting{harness.Setting{Env: name}, p.shape(types.Typ[types.String]), name})
	}
}

// isOption reports whether a variable is there to be set. A table that comes filled is a constant in all but name.
func isOption(d *codegraph.Decl) bool {
	switch d.Obj.Type().Underlying().(type) {
	case *types.Basic:
		return true
	case *types.Map, *types.Slice:
		spec, ok := d.Nodes[0].(*ast.ValueSpec)
		return ok && len(spec.Values) == 0 && printsAlike(d.Obj.Type(), 0)
	}
	return false
}

// addEnvironment adds the variables of the environment that a declaration asks for by name. It may be nil.
func addEnvironment(d *codegraph.Decl, names map[string]bool) {
	if d == nil {
		return
	}
	info := d.Pkg.TypesInfo
	for _, root := range d.Nodes {
		for node := range ast.Preorder(root) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			fn := typeutil.StaticCallee(info, call)
			if fn == nil || fn.FullName() != "os.Getenv" && fn.FullName() != "os.LookupEnv" {
				continue
			}
			if name := info.Types[call.Args[0]].Value; name != nil {
				names[constant.StringVal(name)] = true
			}
		}
	}
}

// varySettings now and then changes a setting before one of a case's calls.
func (g *Generator) varySettings(c *harness.Case, odds int) {
	if len(g.settings) == 0 || len(c.Calls) == 0 || !g.oneIn(odds) {
		return
	}
	call := &c.Calls[g.rng.IntN(len(c.Calls))*g.rng.IntN(2)]
	chosen := pick(g.rng, g.settings)
	chosen.Value = g.value(chosen.shape, []string{chosen.name}, 1)
	if (slot{shape: chosen.shape}).is(types.IsInteger) && chosen.shape.constants == nil {
		chosen.Value.Int = max(1, chosen.Value.Int%largestSetting)
	}
	kept := call.Settings[max(0, len(call.Settings)+1-mostSettings):]
	call.Settings = append(slices.Clone(kept), chosen.Setting)
}

// set writes a setting, and what puts it back when the case ends.
func (w *speller) set(s harness.Setting) {
	if s.Env != "" {
		w.line("t.Setenv(%s, %s)", w.quote(s.Env), w.quote(harness.EnvValue(s.Value)))
		return
	}
	name := w.variables[s.Variable]
	i := slices.IndexFunc(w.settings, func(known setting) bool { return known.Env == "" && known.name == name })
	shape := w.settings[i].shape
	w.line("defer func(saved %s) { %s = saved }(%s)", w.typ(shape.typ), name, name)
	w.line("%s = %s", name, w.value(s.Value, shape, ""))
}
