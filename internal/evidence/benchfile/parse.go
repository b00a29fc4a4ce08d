package benchfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	prefix = "Benchmark"
	// detailLines bounds how much of the reason for a failure is kept.
	detailLines = 12
)

var (
	// announced matches the name that go test prints before it runs a benchmark.
	announced   = regexp.MustCompile(`(?:^Benchmark(\S*)(?: *\t|  )|Benchmark(\S+) *\t)`)
	outcome     = regexp.MustCompile(`--- (FAIL|SKIP): (\S+)`)
	packageEnd  = regexp.MustCompile(`^(ok|FAIL)\s+(\S+)\s+(\[(?:build|setup) failed\]|\(cached\)|[\d.]+s)`)
	crash       = regexp.MustCompile(`(?:^|\s)((?:panic|fatal error): .*)`)
	stackFrame  = regexp.MustCompile(`^\S+\.Benchmark([\pL\pN_]*)[.(]`)
	compileLine = regexp.MustCompile(`^\S+:\d+(:\d+)?: `)
	logLine     = regexp.MustCompile(`^(\S+\.go:\d+: |#|//)`)
)

// A parser takes the output line by line. Names keep their -N until splitNames.
type parser struct {
	file    *File
	strings map[string]string
	fields  []string

	pkg string
	// running is the benchmark whose name was printed, and whose numbers are still to come.
	running string
	// firstResult and firstFailure are where the current package's entries start.
	firstResult, firstFailure int
	// explaining counts the lines that the last failure's Detail may still take.
	explaining int
	crashed    bool
	compiler   []string
	notFinite  int
	lastResult bool // the last line was a result
}

func newParser() *parser {
	return &parser{file: &File{Config: map[string][]string{}, Units: map[string]Unit{}}, strings: map[string]string{}}
}

func (p *parser) line(raw string) {
	line := strings.TrimSpace(raw)
	if line == "" {
		return
	}
	p.lastResult = p.result(line)
	if p.lastResult {
		p.explaining = 0
		return
	}
	if m := announced.FindStringSubmatch(strings.TrimLeft(raw, " ")); m != nil && !logLine.MatchString(line) {
		p.abandon()
		p.running, p.explaining = m[1]+m[2], 0
	}
	if !p.config(line) && !p.ending(line) {
		p.explanation(line)
	}
}

// result reads a line that ends in "N value unit value unit ...". It works
// from the right, because the code under test may have printed anything before.
func (p *parser) result(line string) bool {
	p.fields = slices.AppendSeq(p.fields[:0], strings.FieldsSeq(line))
	fields := p.fields
	first := len(fields)
	for first >= 3 && !isNumber(fields[first-1]) && isNumber(fields[first-2]) {
		first -= 2
	}
	if first == len(fields) {
		return false
	}
	count := fields[first-1]
	n, err := strconv.Atoi(count[len(strings.TrimRight(count, "0123456789")):])
	if err != nil {
		return false
	}
	name, named := "", false
	if first >= 2 && (first == 2 || !logLine.MatchString(line)) {
		name, named = nameIn(fields[:first-1], line)
	}
	switch {
	case named && first == 2 && isNumber(count):
	case !slices.Contains(fields[first:], "ns/op") && !strings.Contains(line, count+"\t"):
		return false
	case !named && p.running == "":
		return false
	case !named && logLine.MatchString(line) && !strings.Contains(line, count+"\t"): // b.Log printed the figures
		return false
	case !named:
		name = p.running
	}
	if p.running != name {
		p.abandon()
	}
	p.running = ""
	p.file.Results = append(p.file.Results, Result{Pkg: p.pkg, Name: p.intern(name), N: n, Values: p.values(fields[first:])})
	return true
}

// nameIn finds the benchmark's name among the fields before a result's numbers.
func nameIn(fields []string, line string) (name string, ok bool) {
	if name, ok = strings.CutPrefix(fields[0], prefix); ok && len(fields) == 1 {
		return name, true
	}
	if m := announced.FindStringSubmatch(line); m != nil {
		return m[1] + m[2], true
	}
	return strings.CutPrefix(fields[len(fields)-1], prefix)
}

func isNumber(s string) bool {
	if strings.IndexByte("0123456789-+.", s[0]) < 0 && s != "NaN" {
		return false
	}
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

func (p *parser) values(pairs []string) map[string]float64 {
	values := make(map[string]float64, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		v, _ := strconv.ParseFloat(pairs[i], 64)
		v, unit := benchunit.Tidy(v, p.intern(pairs[i+1]))
		if math.IsNaN(v) || math.IsInf(v, 0) {
			p.notFinite++
			continue
		}
		values[unit] = v
	}
	return values
}

// intern keeps a result from holding on to its whole line.
func (p *parser) intern(s string) string {
	kept, ok := p.strings[s]
	if !ok {
		kept = strings.Clone(s)
		p.strings[kept] = kept
	}
	return kept
}

// config reads the header lines and the declarations of units.
func (p *parser) config(line string) bool {
	if len(p.fields) >= 3 && p.fields[0] == "Unit" {
		p.declare(p.fields[1], p.fields[2:])
		return true
	}
	key, value, _ := strings.Cut(line, ": ")
	value = strings.TrimSpace(value)
	switch {
	case p.running != "" && key != "goos":
		return false // printed by the code under test
	case key == "pkg":
		p.pkg = value
	case key == "goos" || key == "goarch" || key == "cpu":
		p.abandon()
		if !slices.Contains(p.file.Config[key], value) {
			p.file.Config[key] = append(p.file.Config[key], value)
		}
	default:
		return false
	}
	p.explaining = 0
	return true
}

func (p *parser) declare(unit string, properties []string) {
	_, unit = benchunit.Tidy(1, unit)
	u := p.file.Units[unit]
	for _, property := range properties {
		switch property {
		case "better=higher", "better=lower":
			u.Better = strings.TrimPrefix(property, "better=")
		case "assume=exact":
			u.Exact = true
		default:
			continue
		}
		p.file.Units[unit] = u
	}
}

// ending reads the lines that end a benchmark without a result, or end a package.
func (p *parser) ending(line string) bool {
	if m := outcome.FindStringSubmatch(line); m != nil {
		p.running, p.explaining = "", 0
		switch name, isBenchmark := strings.CutPrefix(m[2], prefix); {
		case m[1] == "FAIL" && isBenchmark:
			p.fail(name, "")
		case m[1] == "FAIL":
			p.fail("", m[0])
		case isBenchmark:
			p.file.Skipped = append(p.file.Skipped, name)
		}
		return true
	}
	if m := packageEnd.FindStringSubmatch(line); m != nil {
		p.endPackage(m[2], m[1] == "FAIL", strings.HasPrefix(m[3], "["))
		return true
	}
	if line == "PASS" || line == "FAIL" {
		p.abandon()
		p.explaining = 0
		return true
	}
	return false
}

func (p *parser) fail(name, detail string) {
	p.file.Failures = append(p.file.Failures, Failure{Pkg: p.pkg, Name: name, Detail: detail})
	p.running, p.explaining = "", detailLines
}

// abandon records that the running benchmark will print no result.
func (p *parser) abandon() {
	if p.running != "" {
		p.fail(p.running, "it printed no result")
		p.explaining = 0
	}
}

// explanation keeps what may say why a benchmark or a build failed.
func (p *parser) explanation(line string) {
	if m := crash.FindStringSubmatch(line); m != nil && !p.crashed && p.isCrash(line, m[1]) {
		p.fail(p.running, m[1])
		p.crashed, p.explaining = true, 0
		return
	}
	if len(p.compiler) < detailLines && compileLine.MatchString(line) {
		p.compiler = append(p.compiler, line)
	}
	if len(p.file.Failures) == p.firstFailure {
		return
	}
	last := &p.file.Failures[len(p.file.Failures)-1]
	if m := stackFrame.FindStringSubmatch(line); m != nil && p.crashed && last.Name == "" {
		last.Name = m[1]
	}
	if p.explaining > 0 && !strings.HasPrefix(line, prefix) {
		last.Detail = strings.TrimPrefix(last.Detail+"\n"+line, "\n")
		p.explaining--
	}
}

// isCrash tells the runtime's message, which starts a line or follows the
// name, from a log line that mentions a panic.
func (p *parser) isCrash(line, message string) bool {
	before := strings.TrimSpace(strings.TrimSuffix(line, message))
	return before == "" || before == prefix+p.running
}

func (p *parser) endPackage(pkg string, failed, inBuild bool) {
	isAnother := p.pkg != "" && p.pkg != pkg
	if !failed && p.running != "" && isAnother {
		return // go test -json lets another package end in the middle of a result
	}
	p.abandon()
	f := p.file
	switch {
	case inBuild:
		f.BuildFailures = append(f.BuildFailures, Failure{Pkg: pkg, Detail: strings.Join(p.compiler, "\n")})
	case failed && len(f.Failures) == p.firstFailure:
		p.fail("", "")
	}
	// A run that fails before its first result prints no pkg line.
	for i := p.firstFailure; i < len(f.Failures) && !inBuild; i++ {
		if f.Failures[i].Pkg == "" {
			f.Failures[i].Pkg = pkg
		}
	}
	for i := p.firstResult; i < len(f.Results) && !inBuild; i++ {
		if f.Results[i].Pkg == "" {
			f.Results[i].Pkg = pkg
		}
	}
	p.firstResult, p.firstFailure = len(f.Results), len(f.Failures)
	p.pkg, p.crashed, p.explaining, p.compiler = "", false, 0, nil
}

func (p *parser) finish() *File {
	f := p.file
	if p.running != "" {
		p.fail(p.running, "the output ends before its result")
	}
	if n := len(f.Results); p.lastResult && n > 1 {
		dropCutUnit(f.Results[n-1].Values, f.Results[n-2].Values)
	}
	if p.notFinite > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("left out %s that are not finite numbers", report.Plural(p.notFinite, "value")))
	}
	return f
}

// dropCutUnit removes from the last result a unit that the end of the file cut short.
func dropCutUnit(last, previous map[string]float64) {
	for unit := range last {
		if _, known := previous[unit]; known {
			continue
		}
		for whole := range previous {
			if strings.HasPrefix(whole, unit) || strings.HasPrefix("ns/op", unit) {
				delete(last, unit)
			}
		}
	}
}
