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
	"strings"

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

// A patch changes or adds one file of the standard library. It adds no line
// to a file that exists, so that profiles agree with the source on disk.
type patch struct {
	file string // below GOROOT/src
	// old must occur once in the file. If it is empty, new is the whole of a new file.
	old, new string
}

func after(file, old, added string) patch { return patch{file, old, old + added} }

// agent makes runtime/pprof record any binary that links it, when PITSTOP_RECORD is set.
var agent = []patch{
	{"runtime/pprof/pitstop_recorder.go", "", recorderSource},
	{"runtime/pprof/pitstop_timer.go", "", timerSource},
	{"runtime/pprof/pprof.go", "const hz = 100", "hz := pitstopHz()"},
	{"runtime/pprof/pprof.go", "eof := readProfile()", "eof := pitstopReadProfile()"},
	// The runtime's frames tell an append from a conversion on the same line.
	{"runtime/pprof/protomem.go", "hideRuntime := true", "hideRuntime := !pitstop.on"},
	after("runtime/pprof/pprof.go", "func StartCPUProfile(w io.Writer) error {", " if pitstop.on { return nil };"),
	after("runtime/pprof/pprof.go", "func StopCPUProfile() {", " if !pitstop.on { pitstopStopCPUProfile() } }; func pitstopStopCPUProfile() {"),
	{"os/signal/pitstop.go", "", `package signal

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
var timer = []patch{
	{"testing/pitstop.go", "", "package testing\n\nvar PitstopTimer = func(name, event string) {}\n"},
	{"testing/internal/testdeps/pitstop.go", "", "package testdeps\n\nimport (\n\t\"runtime/pprof\"\n\t\"testing\"\n)\n\nfunc init() { testing.PitstopTimer = pprof.PitstopTimer }\n"},
	after("testing/benchmark.go", "func (b *B) runN(n int) {", ` PitstopTimer(b.name, "begin"); defer PitstopTimer(b.name, "end");`),
	after("testing/benchmark.go", "func (b *B) ResetTimer() {", ` PitstopTimer(b.name, "reset");`),
	after("testing/benchmark.go", "func (b *B) StartTimer() {", ` PitstopTimer(b.name, "start");`),
	after("testing/benchmark.go", "func (b *B) StopTimer() {", ` defer PitstopTimer(b.name, "stop");`),
}

// panics runs the exit hooks before a panic on any goroutine ends the program.
// Changing the runtime rebuilds every package, once for each toolchain.
var panics = []patch{{"runtime/panic.go", "\tpreprintpanics(&p)", "\trunExitHooks(2); preprintpanics(&p)"}}

// patched returns v with the patches, or an error if the toolchain's source is not as they expect.
func patched(v variant.Variant, patches ...[]patch) (variant.Variant, error) {
	for _, p := range slices.Concat(patches...) {
		path, text := filepath.Join(v.Project.Go.GOROOT, "src", p.file), p.new
		if p.old != "" {
			source, err := v.ReadFile(path)
			if err != nil {
				return v, err
			}
			if strings.Count(string(source), p.old) != 1 {
				return v, fmt.Errorf("%s of %s is not as pitstop knows it", p.file, v.Project.Go.GOVERSION)
			}
			text = strings.Replace(string(source), p.old, p.new, 1)
		}
		v = v.With(map[string][]byte{path: []byte(text)})
	}
	return v, nil
}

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
