package finding

import (
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A Locator finds the user's source behind frames that come one at a time, as those of a trace do.
type Locator struct {
	src      *source
	packages map[[2]string]*gotool.Package // by a frame's package and file
}

// NewLocator returns a Locator for v, whose Project is nil where there is no source.
func NewLocator(v variant.Variant) *Locator {
	return &Locator{src: newSource(v), packages: map[[2]string]*gotool.Package{}}
}

func (l *Locator) packageOf(f *profile.Frame) *gotool.Package {
	key := [2]string{f.Pkg, f.File}
	pkg, known := l.packages[key]
	if !known {
		dir, _ := splitPath(f.File)
		pkg = l.src.packagesByDir(&profile.Profile{Frames: []profile.Frame{*f}})[dir]
		if pkg != nil || isDeclared(f.Func) {
			l.packages[key] = pkg
		}
	}
	return pkg
}

// Own reports whether a frame is the user's: in their module, or else neither standard nor a dependency.
func (l *Locator) Own(f *profile.Frame) bool {
	switch {
	case l.packageOf(f) != nil:
		return true
	case !f.OutsideStandard() || isSynthetic(f.File) || strings.HasSuffix(f.File, "_testmain.go"):
		return false
	case l.src.Project != nil && tree.Within(l.src.Project.Go.GOROOT, filepath.FromSlash(f.File)):
		return false
	}
	return f.Pkg == "main" || !isDependency(f.File, "")
}

// Locate returns a frame's place in a report, and its file if that is at hand and still fits the frame.
func (l *Locator) Locate(f *profile.Frame) (place report.Place, path string) {
	place = report.Place{Pkg: f.Pkg, Func: f.Func, File: f.File, Line: f.Line}
	if pkg := l.packageOf(f); pkg != nil {
		_, base := splitPath(f.File)
		path = filepath.Join(pkg.Dir, base)
		if l.src.outline(path).fits(f) {
			place.Pkg, place.File = pkg.ImportPath, l.src.Project.Rel(path)
			return place, path
		}
	}
	return place, ""
}

// Overheads are the parts of a CPU profile, each from 0 to 1, that the runtime took.
type Overheads struct {
	Allocation, Collection, Scheduling float64
	// IdleMarking is the part of the profile, within Collection, that ran on cores with nothing else to do.
	IdleMarking float64
	// SweepersYields is the part, within Scheduling, that the lines are charged as collection.
	SweepersYields float64
}

// OverheadsOf measures the runtime's parts of a CPU profile.
func OverheadsOf(p *profile.Profile) Overheads {
	column := p.Column(profile.CPUTime)
	total := float64(p.Total(column))
	if total <= 0 {
		return Overheads{}
	}
	byFrame, isIdle := make([]phase, len(p.Frames)), make([]bool, len(p.Frames))
	for i := range p.Frames {
		byFrame[i], isIdle[i] = phaseOf(&p.Frames[i]), p.Frames[i].Name == "runtime.gcDrainMarkWorkerIdle"
	}
	var shares [phases]float64
	var idle, yields, sweeps float64
	for _, s := range p.Samples {
		greatest := inCode
		for _, frame := range s.Stack {
			if isIdle[frame] {
				idle += float64(s.Values[column]) / total
			}
			switch p.Frames[frame].Name {
			case yielding:
				yields += float64(s.Values[column]) / total
			case sweeping:
				sweeps += float64(s.Values[column]) / total
			}
			greatest = max(greatest, byFrame[frame])
		}
		shares[greatest] += float64(s.Values[column]) / total
	}
	if yields > mostYieldsPerSweep*sweeps {
		yields = 0
	}
	return Overheads{shares[inAllocation], shares[inCollection], shares[inScheduler], idle, yields}
}
