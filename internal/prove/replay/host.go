package replay

import (
	"context"
	"embed"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/overlaid"
	"github.com/pitstop/pitstop/internal/prove/overlaid/fixed"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload/calls/sites"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

const (
	// playerHost is the package of the standard library that takes in the player. Nothing there imports it.
	playerHost = "index/suffixarray"
	// serverName is the benchmark in which the player answers. Its file's name makes it the last.
	serverName, serverFile = "BenchmarkPitstopReplay", "zzzz_pitstop_replay_test.go"
	// mostStarts is how often the tests are started again without one that ended the process.
	mostStarts = 4
)

//go:embed player/*.go
var playerSource embed.FS

// A host is a package whose tests give calls.
type host struct {
	*Replayer
	pkg      *gotool.Package // as the old side has it
	binaries [2]*binaries.Binary
	views    map[string]harness.View
	// skip holds patterns of tests to leave out.
	skip []string
	// Both sides run in dir, which lies in root, the old side's copy of the user's files. temp is their TMPDIR.
	dir, root, temp string
}

// open builds a package's tests on both sides, and runs the named ones, or all for nil.
// It returns the calls that both made. The error is a noCalls if the tests cannot give any.
func (r *Replayer) open(ctx context.Context, importPath string, tests []string) (p *pair, rec *recording, leave func(), err error) {
	h, err := r.host(ctx, importPath)
	if err != nil {
		return nil, nil, nil, err
	}
	leaveCopy, err := r.Copies[oldSide].Enter(ctx, h.pkg)
	if err != nil {
		return nil, nil, nil, err
	}
	p = &pair{host: h, ctx: ctx, tests: tests}
	leave = func() {
		p.close()
		leaveCopy()
		scratch.RemoveAll(h.temp)
	}
	if h.temp, err = r.Sides[oldSide].Project.Go.Scratch.Mkdir("replay"); err == nil {
		rec, err = p.record()
	}
	if err != nil {
		leave()
		return nil, nil, nil, err
	}
	return p, rec, leave, nil
}

func (r *Replayer) host(ctx context.Context, importPath string) (*host, error) {
	if h := r.hosts[importPath]; h != nil {
		return h, nil
	}
	if runtime.GOOS == "windows" {
		return nil, noCalls{reason: "pitstop cannot do that on Windows"}
	}
	h := &host{Replayer: r, pkg: r.Sides[oldSide].Project.Package(importPath), root: r.Copies[oldSide].Top()}
	if h.root == "" {
		return nil, noCalls{reason: "the standard library's tests have no copy to run in"}
	}
	h.dir, h.views = r.Copies[oldSide].Dir(h.pkg), calls.Views(ctx, r.Graphs[oldSide], r.Graphs[newSide], r.Confined)
	for _, name := range r.Hung[importPath] {
		h.skip = append(h.skip, testflags.Pattern(name))
	}
	var group errgroup.Group
	for side := range h.binaries {
		group.Go(func() (err error) {
			h.binaries[side], err = h.build(ctx, side)
			return err
		})
	}
	err := group.Wait()
	if err == nil {
		r.hosts[importPath] = h
		return h, nil
	}
	if h.binaries[newSide] != nil {
		h.binaries[newSide].Remove()
	}
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
		return nil, noCalls{reason: "they do not build when they are watched: " + broken.First()}
	}
	return nil, err
}

func (h *host) build(ctx context.Context, side int) (*binaries.Binary, error) {
	v := h.Sides[side]
	pkg := v.Project.Package(h.pkg.ImportPath)
	return h.Rewriter.Build(ctx, v, pkg, func(v variant.Variant) (*binaries.Binary, error) {
		v = v.With(h.Blocks[side].Instrument()).With(overlaid.Files(v.Project.Go.GOROOT))
		v = v.With(playerFiles(v.Project.Go.GOROOT)).With(map[string][]byte{filepath.Join(pkg.Dir, serverFile): h.server()})
		v, _ = fixed.With(v) // where the patches do not fit, Confined is not set
		v = h.Copies[side].Located(ctx, v, pkg)
		if side == oldSide {
			return h.Binaries.Get(ctx, v, binaries.Tests(pkg), binaries.Options{Strip: true})
		}
		return binaries.Build(ctx, v, binaries.Tests(pkg), binaries.Options{Strip: true})
	})
}

// playerFiles returns the files of package player by their paths in goroot.
func playerFiles(goroot string) map[string][]byte {
	moved := strings.NewReplacer(
		"package player", "package "+path.Base(playerHost),
		strconv.Quote(reflect.TypeFor[probe.Hook]().PkgPath()), "probe "+strconv.Quote(overlaid.Probe),
		strconv.Quote(reflect.TypeFor[harness.Key]().PkgPath()), "harness "+strconv.Quote(overlaid.Harness),
		strconv.Quote(reflect.TypeFor[tap.Call]().PkgPath()), "tap "+strconv.Quote(sites.Host),
	)
	files := map[string][]byte{}
	entries, _ := playerSource.ReadDir("player")
	for _, entry := range entries {
		if data, err := playerSource.ReadFile("player/" + entry.Name()); err == nil && !strings.HasSuffix(entry.Name(), "_test.go") {
			files[filepath.Join(goroot, "src", playerHost, "pitstop_"+entry.Name())] = []byte(moved.Replace(string(data)))
		}
	}
	return files
}

// record starts both sides, and returns the calls that can be made again.
func (p *pair) record() (*recording, error) {
	for side := range p.processes {
		var err error
		for range mostStarts {
			p.processes[side], err = p.start(p.ctx, side, p.tests, side == newSide)
			ended, _ := errors.AsType[noCalls](err)
			if ended.culprit == "" {
				break
			}
			p.skip = append(p.skip, testflags.Pattern(ended.culprit))
		}
		if err != nil {
			return nil, err
		}
	}
	for side, process := range p.processes {
		p.early[side] = map[uint64][]int{}
		for _, call := range process.recording.Calls {
			p.early[side][call.Key] = call.Early
		}
	}
	onBoth := map[uint64]bool{}
	for _, call := range p.processes[newSide].recording.Calls {
		onBoth[call.Key] = true
	}
	concurrent := concurrentTests(p.processes[oldSide].recording.Calls)
	return newRecording(&p.processes[oldSide].recording, func(call *player.Call) bool {
		// Each side's copies of the arguments were taken at other moments. A benchmark that is asked for by name is only timed.
		isOnlyTimed := p.tests != nil && isBenchmark(call)
		if concurrent[call.Test] && !isOnlyTimed {
			return false
		}
		return onBoth[call.Key] && (p.Confined || p.isHarmless(call))
	}), p.ctx.Err()
}

// isHarmless reports whether the source of both sides shows that a call cannot leave the process.
func (p *pair) isHarmless(call *player.Call) bool {
	if call.Func != nil || call.Indirect || len(call.Files) > 0 {
		return false
	}
	// What the test made itself, such as a function or a stub, has not been examined.
	for _, arg := range call.Args {
		if !isPlain(&arg) {
			return false
		}
	}
	if slices.ContainsFunc(call.Sets, func(set player.Set) bool { return !isPlain(&set.Value) }) {
		return false
	}
	key := p.keyOf(call)
	for _, g := range p.Graphs {
		if g.Decls[key] == nil {
			return false
		}
		if hazard, err := g.Hazard(p.ctx, []string{key}); hazard != "" || err != nil {
			return false
		}
	}
	return true
}

// isPlain reports whether v holds only data, and what earlier calls made.
func isPlain(v *player.Value) bool {
	switch {
	case v.Source != nil:
		return true
	case v.Form == player.Opaque || v.Form == player.Wrapper:
		return false
	case v.Form == player.Interface && v.Elems[0].Source == nil:
		// A value of a declared type may have methods.
		return v.Elems[0].Form == player.Stream || slices.Contains(plainForms, v.Elems[0].Form)
	}
	return !slices.ContainsFunc(v.Elems, func(elem player.Value) bool { return !isPlain(&elem) })
}

// keyOf returns a callee's key in the code graph, if the graph has its package.
func (h *host) keyOf(call *player.Call) string {
	first, rest, _ := strings.Cut(call.Callee, ".")
	for _, importPath := range slices.Sorted(maps.Keys(h.Graphs[oldSide].Packages)) {
		if key := importPath + "." + rest; path.Base(importPath) == first && h.Graphs[oldSide].Decls[key] != nil {
			return key
		}
	}
	return h.pkg.ImportPath + "." + call.Callee
}
