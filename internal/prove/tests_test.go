package prove

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

var testsGate = []string{Tests}

func (f fixture) prover(testFlags string) *Prover {
	return New(nil, f.old, Options{TestFlags: strings.Fields(testFlags)})
}

func TestWhatGoTestWouldNotice(t *testing.T) {
	t.Setenv("GOFLAGS", "-skip=TurnedOff")
	f := open(t, "tests")
	const file = "plain/plain.go"
	f.expect(f.prover(""), file, `"#%d"`, `"#%s"`, testsGate, report.Failed, "go test refuses", "plain.go:5", "wrong type int")
	p := f.prover("-vet=off")
	f.expect(p, file, `"#%d"`, `"#%s"`, testsGate, report.Passed, "1 test passes", "before the change too: TestSeeded/seed=")
	f.expect(p, file, "min(n, 1)", "n", testsGate, report.Failed, "TestSeeded/seed=", "not one")
	f.expect(p, file, "true", "false", testsGate, report.Failed, "TestFast now skips", "no fast path")
	f.expect(f.prover("-vet=off -tags integration"), "tagged/tagged.go", "1", "2", testsGate, report.Failed, "TestOne fails")
}

func TestASettingThatTurnsOffATestLeavesItUnchecked(t *testing.T) {
	f := open(t, "tests")
	next := f.old
	next.RunEnv = []string{"OUTSIDE=nowhere"}
	t.Setenv("OUTSIDE", "fussy.go")
	gates, err := f.prover("-vet=off -run=Fast|Optional -skip=TestOne").Run(t.Context(), next, nil, Tests)
	if err != nil || gates[0].Status != report.Partial || !strings.Contains(gates[0].Detail, "new settings: TestOptional") {
		t.Errorf("got %+v, %v", gates, err)
	}
}

func TestTestsThatDidNotRunGiveNoVerdict(t *testing.T) {
	f := open(t, "tests")
	const file = "plain/plain.go"
	f.refuses(f.prover("-vet=off -shrot"), file, "n, 1", "1, n", testsGate, "did not run", "not defined: -shrot")
	f.refuses(f.prover("-vet=off -run=Fsat"), file, "n, 1", "1, n", testsGate, "-run Fsat matches no test", "TestFast")
	f.refuses(f.prover(""), "stale/stale.go", "1", "2", []string{Build, Tests}, "do not build", "undefined: Gone")
	f.expect(f.prover("-skip=TestOne"), "stale/stale.go", "1", "2", testsGate, report.Skipped)
	f.expect(f.prover(""), "tagged/tagged.go", "1", "2", testsGate, report.Skipped, "no tests ran")
	t.Setenv("LEAVE_EARLY", "1")
	f.refuses(f.prover("-vet=off"), file, "n, 1", "1, n", testsGate, "status 0 before its first test")
}

func TestPitstopsOwnWaysHideNoFailure(t *testing.T) {
	f := open(t, "tests")
	t.Setenv("USERS_TEMP", os.TempDir())
	f.expect(f.prover("-vet=off -run=Temp"), "fussy/fussy.go", "1", "2", testsGate, report.Failed, "TestTemp fails")
	f.refuses(f.prover("-vet=off -run=Quiet"), "fussy/fussy.go", "1", "0 + 1", testsGate, "fail under -v", "TestQuiet")
	t.Setenv("OUTSIDE", "../../outside")
	must(t, os.WriteFile(f.old.Project.Abs("../outside"), nil, 0o666))
	f.expect(f.prover("-vet=off -run=Outside"), "fussy/fussy.go", "1", "0 + 1", testsGate, report.Passed, "1 test passes")
	f.expect(f.prover("-vet=off -run=Optional"), "fussy/fussy.go", "1", "2", testsGate, report.Failed, "TestOptional fails")
}

func TestGeneratedCodeThatDoesNotBuildGivesNoVerdict(t *testing.T) {
	f := open(t, "tests")
	// The generated file declares this name too.
	f.refuses(f.prover(""), "tagged/tagged.go", "1 }", "2 }\nvar PitstopFuncs int", []string{Equivalence}, "do not build", "PitstopFuncs")
	// The probes that count blocks need this one.
	const clash = "var pitstopProbe int\nfunc One() int { _ = pitstopProbe;"
	f.refuses(f.prover(""), "fussy/fussy.go", "func One() int {", clash, []string{Coverage}, "do not build", "pitstopProbe")
}

func TestAnAbsolutePathLeadsIntoTheCopy(t *testing.T) {
	if cmd := (proc.Cmd{Path: "/bin/sh"}); confine.Covering(t.Context(), cmd, "/a", "/b").Path == cmd.Path {
		t.Skip("a process cannot have mounts of its own here")
	}
	f := open(t, "tests")
	litter := f.old.Project.Abs("litter.txt")
	t.Setenv("LITTER", litter)
	f.expect(f.prover("-vet=off -run=Write"), "fussy/fussy.go", "1", "0 + 1", testsGate, report.Passed, "ran in a copy: litter.txt")
	if _, err := os.Stat(litter); err == nil {
		t.Error("a test wrote into the tree")
	}
}

func TestSlowTestsAreWaitedFor(t *testing.T) {
	f := open(t, "tests")
	pkg := f.old.Project.Package("example.com/tests/plain")
	edited := f.old.With(map[string][]byte{f.old.Project.Abs("plain/plain_test.go"): []byte("package plain")})
	for _, tc := range []struct {
		name, flags string
		new         variant.Variant
		want        time.Duration // 0 for as long as go test would
	}{
		{"the same tests", "", f.old, slowdown * time.Minute},
		{"-timeout", "-timeout=1h", f.old, 0},
		{"edited tests", "", edited, 0},
	} {
		c := &change{Prover: f.prover(tc.flags), new: newSide(tc.new, nil)}
		c.old = newSide(f.old, nil)
		c.baseline(pkg).runs = []*testrun.Result{{Slowest: time.Minute}}
		bin := &binaries.Binary{Pkg: pkg, Variant: f.old}
		if old, new := c.testRun(c.old, bin).Patience, c.testRun(c.new, bin).Patience; old != 0 || new != tc.want {
			t.Errorf("%s: patience is %v before and %v after, want 0s and %v", tc.name, old, new, tc.want)
		}
	}
}

func TestTestsThatImportsDoNotLeadTo(t *testing.T) {
	f := open(t, "reach")
	p := f.prover("-vet=off")
	f.expect(p, "config/rate.txt", "5", "6", testsGate, report.Failed, "TestRate")
	f.expect(p, "app/main.go", "1", "2", testsGate, report.Failed, "TestApp")
	f.expect(p, "config/rate.txt", "5", "5 ", testsGate, report.Passed, "TestMain exits first, as it did before: m/db")
	f.expect(f.prover("-vet=off"), "dep/dep.go", "1", "2", testsGate, report.Failed, "TestOne")
}
