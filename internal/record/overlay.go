package record

import (
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
)

var (
	//go:embed agent/recorder.go.txt
	recorderSource string
	//go:embed agent/timer.go.txt
	timerSource string
	//go:embed agent/fallback.go.txt
	fallbackSource string
)

// agent makes runtime/pprof record any binary that links it, when PITSTOP_RECORD is set.
var agent = []variant.Patch{
	{File: "runtime/pprof/pitstop_recorder.go", New: recorderSource},
	{File: "runtime/pprof/pitstop_timer.go", New: timerSource},
	{File: "runtime/pprof/pitstop_server.go", New: serverSource},
	{File: "runtime/pprof/pprof.go", Old: "const hz = 100", New: "hz := pitstopHz()"},
	{File: "runtime/pprof/pprof.go", Old: "eof := readProfile()", New: "eof := pitstopReadProfile()"},
	// The runtime's frames tell an append from a conversion on the same line.
	{File: "runtime/pprof/protomem.go", Old: "hideRuntime := true", New: "hideRuntime := !pitstop.on"},
	variant.After("runtime/pprof/pprof.go", "func StartCPUProfile(w io.Writer) error {", " if pitstop.on { return nil };"),
	variant.After("runtime/pprof/pprof.go", "func StopCPUProfile() {", " if !pitstop.on { pitstopStopCPUProfile() } }; func pitstopStopCPUProfile() {"),
	{File: "os/signal/pitstop.go", New: `package signal

import "os"

func PitstopListeners(sig os.Signal) int64 {
	handlers.Lock()
	defer handlers.Unlock()
	return handlers.ref[signum(sig)]
}
`},
}

// timer tells the agent when a benchmark's timer runs. Package testing cannot
// import runtime/pprof, whose own imports have tests, so testdeps joins the two.
var timer = []variant.Patch{
	{File: "testing/pitstop.go", New: "package testing\n\nvar PitstopTimer = func(name, event string) {}\n"},
	{File: "testing/internal/testdeps/pitstop.go", New: "package testdeps\n\nimport (\n\t\"runtime/pprof\"\n\t\"testing\"\n)\n\nfunc init() { testing.PitstopTimer = pprof.PitstopTimer }\n"},
	variant.After("testing/benchmark.go", "func (b *B) runN(n int) {", ` PitstopTimer(b.name, "begin"); defer PitstopTimer(b.name, "end");`),
	variant.After("testing/benchmark.go", "func (b *B) ResetTimer() {", ` PitstopTimer(b.name, "reset");`),
	variant.After("testing/benchmark.go", "func (b *B) StartTimer() {", ` PitstopTimer(b.name, "start");`),
	variant.After("testing/benchmark.go", "func (b *B) StopTimer() {", ` defer PitstopTimer(b.name, "stop");`),
}

// panics runs the exit hooks before a panic on any goroutine ends the program.
// Changing the runtime rebuilds every package, once for each toolchain.
var panics = []variant.Patch{{File: "runtime/panic.go", Old: "\tpreprintpanics(&p)", New: "\trunExitHooks(2); preprintpanics(&p)"}}

// addedFile is the name of what is added to the user's packages.
const addedFile = "pitstop_record.go"

// importingAgent makes each of the user's packages in a program import the
// agent, so that it starts before any of them is initialised.
func importingAgent(v variant.Variant, main *gotool.Package) variant.Variant {
	files := map[string][]byte{}
	for _, pkg := range v.Project.Own {
		if pkg == main || !pkg.Standard && slices.Contains(main.Deps, pkg.ImportPath) {
			files[filepath.Join(pkg.Dir, addedFile)] = fmt.Appendf(nil, "package %s\n\nimport _ \"runtime/pprof\"\n", pkg.Name)
		}
	}
	return v.With(files)
}

// deferringInMain records a program with no change to the standard library, by a defer at the top of main.
func deferringInMain(v variant.Variant, main *gotool.Package) (variant.Variant, error) {
	for _, name := range slices.Concat(main.GoFiles, main.CgoFiles) {
		path, fset := filepath.Join(main.Dir, name), token.NewFileSet()
		source, err := v.ReadFile(path)
		if err != nil {
			return v, err
		}
		file, _ := parser.ParseFile(fset, path, source, parser.SkipObjectResolution)
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Recv != nil || fn.Body == nil {
				continue
			}
			if fn.Name.Name == "main" {
				at := fset.PositionFor(fn.Body.Lbrace, false).Offset + 1
				return v.With(map[string][]byte{
					path:                               slices.Concat(source[:at], []byte(" defer pitstopRecord()();"), source[at:]),
					filepath.Join(main.Dir, addedFile): []byte(fallbackSource),
				}), nil
			}
		}
	}
	return v, errors.New("there is no func main")
}
