package replay

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid"
)

// serverSource gives every name a prefix, since the package's external tests share its scope.
const serverSource = `package %[1]s_test

import (
	pitstopHarness %[2]q
	pitstopPlayer %[3]q
	pitstopIO "io"
	pitstopTesting "testing"
	pitstopTime "time"
%[4]s)

var pitstopServe = pitstopPlayer.Start(pitstopHarness.Registry{
	Package: %[5]q, Name: %[1]q,
	Errors: []error{pitstopIO.EOF, pitstopIO.ErrUnexpectedEOF, %[6]s},
	ErrorNames: [][2]string{{"io.EOF", "io"}, {"io.ErrUnexpectedEOF", "io"}, %[7]s},
	Variables: []interface{}{%[9]s},
	World: pitstopHarness.World{
		Uptime: pitstopTime.PitstopUptime, Advance: pitstopTime.PitstopAdvance,
		Own: pitstopTime.PitstopOwn, Seed: pitstopTime.PitstopSeed, Take: pitstopTime.PitstopTake,
	},
})

func %[8]s(*pitstopTesting.B) { pitstopServe() }
`

// server returns the test file that starts the player, and tells it of the errors that callers can test for.
func (h *host) server() []byte {
	var imports, values, names, variables strings.Builder
	for n, name := range h.options() {
		if n == 0 {
			fmt.Fprintf(&imports, "\tpitstopOwn %q\n", h.pkg.ImportPath)
		}
		fmt.Fprintf(&variables, "&pitstopOwn.%s, ", name)
	}
	for i, path := range append([]string{h.pkg.ImportPath}, h.pkg.Imports...) {
		pkg := h.Graphs[oldSide].Packages[path]
		if pkg == nil {
			continue
		}
		for n, name := range h.sentinels(pkg.Types) {
			if n == 0 {
				fmt.Fprintf(&imports, "\tpitstop%d %q\n", i, path)
			}
			fmt.Fprintf(&values, "pitstop%d.%s, ", i, name)
			if i == 0 {
				fmt.Fprintf(&names, "{%q}, ", name)
			} else {
				fmt.Fprintf(&names, "{%q, %q}, ", pkg.Name+"."+name, path)
			}
		}
	}
	return fmt.Appendf(nil, serverSource, h.pkg.Name, overlaid.Harness, playerHost, &imports, h.pkg.ImportPath, &values, &names, serverName, &variables)
}

// options lists the package's exported booleans, integers and strings that are variables of one type on both sides.
func (h *host) options() []string {
	pkg := h.Graphs[oldSide].Packages[h.pkg.ImportPath]
	if pkg == nil {
		return nil
	}
	return slices.DeleteFunc(pkg.Types.Scope().Names(), func(name string) bool {
		var kinds [2]types.BasicKind
		for side, g := range h.Graphs {
			d := g.Decls[h.pkg.ImportPath+"."+name]
			if d == nil || !codegraph.IsVar(d.Obj) || !d.Obj.Exported() {
				return true
			}
			basic, ok := d.Obj.Type().Underlying().(*types.Basic)
			if !ok || basic.Info()&(types.IsBoolean|types.IsInteger|types.IsString) == 0 {
				return true
			}
			kinds[side] = basic.Kind()
		}
		return kinds[oldSide] != kinds[newSide]
	})
}

// sentinels lists the exported variables of type error that a package has on both sides.
func (h *host) sentinels(pkg *types.Package) []string {
	return slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool {
		for _, g := range h.Graphs {
			d := g.Decls[pkg.Path()+"."+name]
			if d == nil || !calls.IsSentinel(d.Obj) {
				return true
			}
		}
		return false
	})
}
