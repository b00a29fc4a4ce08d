package prove

import (
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload/catalog"
	"github.com/pitstop/pitstop/internal/workload/program"
)

func TestBuildAndTests(t *testing.T) {
	f := open(t, "shop")
	p := New(nil, f.old, Options{TestFlags: []string{"-short"}})
	const file = "price/price.go"
	both := []string{Build, Tests}
	f.expect(p, file, "func Tax", "func Levy", both, report.Failed, "till.test does not build", "till_test.go:10", "undefined: price.Tax")
	f.expect(p, file, "n * 2", "n + n", both, report.Passed, "3 tests pass", "too: TestBroken in example.com/shop/price", "flaky: TestFlaky")
	f.expect(p, file, "n / 10", "n / 9", both, report.Failed, "TestTax in example.com/shop/till fails: till_test.go:11: tax is 11")
	f.expect(p, file, "return 1 }", "panic(1) }", both, report.Failed, "TestBroken in example.com/shop/price crashes: panic: 1")

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := p.Run(ctx, f.old, []string{file}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past its deadline, Run returned %v", err)
	}
}

func TestRaceOnlyInBenchmark(t *testing.T) {
	f := open(t, "shop")
	pkg := f.old.Project.Package("example.com/shop/price")
	f.old.Project.Own = append(f.old.Project.Own[:0], pkg) // the importer only costs time here
	p := New(nil, f.old, Options{TestFlags: []string{"-short"}, Workloads: f.workloads(catalog.Request{Bench: "Visit"})})
	if build.Default.CgoEnabled {
		f.expect(p, "price/price.go", "atomic.AddInt64(&visits, 1)", "visits++; _ = atomic.AddInt64", []string{Race}, report.Failed,
			"new data race", "write at price/price.go:13")
	}
}

func TestProgram(t *testing.T) {
	f := open(t, "program")
	p := New(nil, f.old, Options{Workloads: f.workloads(catalog.Request{Program: new(program.Spec)})})
	tests := []string{Tests}
	f.expect(p, "main.go", "6*7", "42", tests, report.Passed, "no tests ran", "same output", "varies by itself in: its standard error")
	f.expect(p, "main.go", "6*7", "43", tests, report.Failed, "standard error differs at line 1")
	f.expect(p, "main.go", "done", "gone", tests, report.Failed, "out.txt has other contents")
	f.expect(p, "main.go", "6*7", "42", []string{Coverage}, report.Passed, "1 changed block ran")
}

func TestCompareText(t *testing.T) {
	for _, tc := range []struct {
		name string
		olds []string
		now  string
		same bool
	}{
		{"steady", []string{"a\nb\n", "a\nb\n"}, "b\na\n", false},
		{"last line break", []string{"a\n"}, "a", false},
		{"spaces", []string{"a b\n"}, "a  b\n", false},
		{"shuffled", []string{"a\nb\nc\n", "b\na\nc\n"}, "c\nb\na\n", true},
		{"shuffled, one lost", []string{"a\nb\nc\n", "b\na\nc\n"}, "a\na\nb\n", false},
		{"shuffled, one more", []string{"a\nb\n", "b\na\n"}, "a\nb\nb\n", false},
		{"clock", []string{"10:01 sum 7\n", "10:02 sum 7\n"}, "10:03 sum 7\n", true},
		{"clock, other sum", []string{"10:01 sum 7\n", "10:02 sum 7\n"}, "10:03 sum 8\n", false},
		{"JSON with a clock", []string{`{"at":"10:01","sum":7}`, `{"at":"10:02","sum":7}`}, `{"at":"10:03","sum":7}`, true},
		{"JSON with a clock, other sum", []string{`{"at":"10:01","sum":7}`, `{"at":"10:02","sum":7}`}, `{"at":"10:03","sum":8}`, false},
		{"CSV with a clock, other sum", []string{"10:01,7\n", "10:02,7\n"}, "10:03,8\n", false},
		{"own timing", []string{"7 rows, took 2s\n", "7 rows, took 2s\n"}, "7 rows, took 1.5ms\n", true},
		{"a duration as data", []string{"lap 2s\n"}, "lap 3s\n", false},
		{"progress lines", []string{".\n.\nsum 7\n", ".\nsum 7\n"}, ".\n.\n.\nsum 7\n", true},
		{"progress lines, other sum", []string{".\n.\nsum 7\n", ".\nsum 7\n"}, ".\nsum 8\n", false},
	} {
		if difference, _ := compareText(tc.olds, tc.now); (difference == "") != tc.same {
			t.Errorf("%s: difference %q, want same = %v", tc.name, difference, tc.same)
		}
	}
}

func TestAwkwardTree(t *testing.T) {
	t.Setenv("GOFLAGS", "-tags=extra")
	f := open(t, "awkward")
	p := unconfined(f)
	const file = "notes.go"
	gate := f.expect(p, file, "line[:20]", "tidy.Line(line[:20])", []string{Tests, Coverage, Equivalence}, report.Failed, "the result of Title(")
	if !strings.Contains(gate.Witness, "func TestWitness(") {
		t.Errorf("the witness is %q", gate.Witness)
	}
	f.expect(p, file, "return len(data), nil", "return 0 + len(data), nil", []string{Tests}, report.Passed, "ran in a copy: litter.txt")
	f.expect(p, file, "return len(data), nil", "return 0 + len(data), nil", []string{Coverage}, report.Passed, "1 changed block ran")
	f.expect(p, file, "return -1, nil", "return -2, nil", []string{Coverage}, report.Partial, "nothing executed notes.go:24")
	f.expect(p, file, "return 0, err", "return -1, err", []string{Coverage}, report.Passed, "only return an error: notes.go:21")
	if _, err := os.Stat(f.old.Project.Abs("litter.txt")); err == nil {
		t.Error("a test wrote into the tree")
	}
}

// unconfined returns a Prover as on a system that cannot confine a process.
func unconfined(f fixture) *Prover {
	p := New(nil, f.old, Options{})
	p.canConfine = func(context.Context) error { return errors.New("this test forbids confinement") }
	return p
}

func TestRegisteredCodeIsNotCalledUnconfined(t *testing.T) {
	f := open(t, "hidden")
	p := unconfined(f)
	f.expect(p, "hidden.go", `name+""`, "name", []string{Equivalence}, report.Partial, "Visit can reach os.Chdir, and this test forbids")
	f.expect(p, "hidden.go", `""+name`, "name", []string{Equivalence}, report.Partial, "Has can reach os.Stat")
}

func TestAChangedConstantMustBeUsed(t *testing.T) {
	f := open(t, "hidden")
	p := unconfined(f)
	f.expect(p, "hidden.go", "slack = 16", "slack = 17", []string{Coverage}, report.Partial, "nothing executed a use of slack (hidden.go:31)")
	f.expect(p, "hidden.go", "width = 8", "width = 9", []string{Coverage}, report.Passed, "code that uses width ran")
}

func TestOnlyARulesOwnBranchMayGoUnexecuted(t *testing.T) {
	t.Setenv("GOFLAGS", "-tags=extra")
	f := open(t, "awkward")
	const from, guard = "return line[:20]", "if len(line) > 1<<40 {\nline = line[:1<<40]\n}\n"
	p := New(nil, f.old, Options{})
	p.AddRuleCode(strings.ReplaceAll(guard, "\n", "\n\t"))
	f.expect(p, "notes.go", from, guard+from, []string{Coverage}, report.Passed, "a rule's own guards: notes.go")
	f.expect(p, "notes.go", from, strings.ReplaceAll(guard, "40", "41")+from, []string{Coverage}, report.Partial, "nothing executed notes.go")
}

// BenchmarkGates times all the gates on a small package. Each edit is new to the build cache.
func BenchmarkGates(b *testing.B) {
	b.Setenv("GOFLAGS", "-tags=extra")
	f := open(b, "awkward")
	for b.Loop() {
		edit := fmt.Sprintf("line[:20+%[1]d-%[1]d]", time.Now().UnixNano())
		f.expect(New(nil, f.old, Options{}), "notes.go", "line[:20]", edit, nil, report.Passed, "same results")
	}
}
