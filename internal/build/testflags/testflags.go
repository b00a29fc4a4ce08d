// Package testflags reads the flags of go test. pitstop starts test binaries
// itself, so it must hand them what go test would have.
package testflags

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
)

// Flags are go test's flags, sorted by who takes them.
type Flags struct {
	// Build is for the go command. It leaves out those of GOFLAGS, which that command reads itself.
	Build []string
	// Test is for a binary that runs tests. It may end in words that are not
	// flags, so it goes last on the command line. Run, Skip and Timeout are not in it.
	Test []string
	// Bench is the part of Test that also applies to benchmarks: -test.short
	// and the tests' own flags. It goes last too.
	Bench []string

	Run, Skip string        // the patterns of -run and -skip, or ""
	Timeout   time.Duration // -timeout, or 0 if it is not given
	Vet       string        // "off", "all" or a list of analyzers; "" for go test's own choice
	Exec      []string      // -exec: the command that starts the binary
}

// noTimeout stands for -timeout=0, since every process gets a deadline.
const noTimeout = 30 * 24 * time.Hour

// A switch stands alone or has "=value". The other flags may have their value in the next word.
var (
	testSwitches  = []string{"short", "failfast", "fullpath"}
	testValues    = []string{"count", "cpu", "parallel", "shuffle", "list"}
	buildSwitches = []string{"race", "msan", "asan", "trimpath", "buildvcs", "linkshared", "modcacherw"}
	buildValues   = []string{"tags", "ldflags", "gcflags", "asmflags", "mod", "modfile", "p", "pgo",
		"buildmode", "compiler", "gccgoflags", "installsuffix", "pkgdir", "toolexec"}
	fieldValues = []string{"run", "skip", "timeout", "vet", "exec"}
	// These are dropped: they only choose what go test prints, keeps or measures.
	droppedSwitches = []string{"a", "v", "x", "json", "work", "cover", "benchmem", "artifacts"}
	droppedValues   = []string{"bench", "benchtime", "covermode", "coverpkg", "coverprofile", "outputdir", "trace",
		"cpuprofile", "memprofile", "memprofilerate", "blockprofile", "blockprofilerate",
		"mutexprofile", "mutexprofilefraction", "fuzz", "fuzztime", "fuzzminimizetime"}

	valueFlags = slices.Concat(testValues, buildValues, fieldValues, droppedValues)
	knownFlags = slices.Concat(valueFlags, testSwitches, buildSwitches, droppedSwitches)
)

// Parse reads goflags, the value of GOFLAGS, and then words, which override it.
// Words that go test does not know are the tests' own.
func Parse(goflags string, words []string) Flags {
	var f Flags
	inherited, _ := variant.SplitFlags(goflags) // the go command has accepted them
	for _, word := range inherited {
		// GOFLAGS may also hold flags of other go commands.
		if name, value := cut(word); slices.Contains(knownFlags, name) {
			f.set(name, value)
		}
	}
	f.Build = nil

	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		name, value := cut(word)
		switch {
		case name == "args":
			f.addOwn(words...)
			return f
		case word == "--":
			f.addOwn(word)
			f.addOwn(words...)
			return f
		case !slices.Contains(knownFlags, name):
			f.addOwn(word)
		case value != "" || !slices.Contains(valueFlags, name):
			f.set(name, value)
		case len(words) == 0:
			f.addOwn(word) // it lacks its value, and the binary will refuse it
		default:
			f.set(name, "="+words[0])
			words = words[1:]
		}
	}
	return f
}

// cut splits "-test.run=X" into "run" and "=X". A word that is no flag has no name.
func cut(word string) (name, value string) {
	if !strings.HasPrefix(word, "-") {
		return "", ""
	}
	word = strings.TrimPrefix(strings.TrimLeft(word, "-"), "test.")
	name, _, _ = strings.Cut(word, "=")
	return name, word[len(name):]
}

// set takes a flag that go test knows. The suffix is "" or "=value".
func (f *Flags) set(name, suffix string) {
	value := strings.TrimPrefix(suffix, "=")
	switch name {
	case "run":
		f.Run = value
	case "skip":
		f.Skip = value
	case "vet":
		f.Vet = value
	case "exec":
		f.Exec, _ = variant.SplitFlags(value)
	case "timeout":
		var err error
		if f.Timeout, err = time.ParseDuration(value); err != nil {
			f.addOwn("-test.timeout" + suffix) // the binary will refuse it
		} else if f.Timeout <= 0 {
			f.Timeout = noTimeout
		}
	case "short", "fullpath":
		f.addOwn("-test." + name + suffix)
	case "failfast":
		// Dropped, because a test that always fails would hide those after it.
	default:
		if slices.Contains(testValues, name) {
			f.Test = append(f.Test, "-test."+name+suffix)
		}
		if slices.Contains(buildSwitches, name) || slices.Contains(buildValues, name) {
			f.Build = append(f.Build, "-"+name+suffix)
		}
	}
}

// addOwn adds arguments that hold for tests and benchmarks alike.
func (f *Flags) addOwn(args ...string) {
	f.Test = append(f.Test, args...)
	f.Bench = append(f.Bench, args...)
}

// Limit returns how long go test would let the tests of one package run.
func (f Flags) Limit() time.Duration { return cmp.Or(f.Timeout, 10*time.Minute) }

// Excludes reports whether -run or -skip is sure to leave out a top-level test.
// A pattern with a slash is for subtests, and is not looked into.
func (f Flags) Excludes(name string) bool {
	matches := func(pattern string, otherwise bool) bool {
		re, err := regexp.Compile(pattern)
		if err != nil || pattern == "" || strings.Contains(pattern, "/") {
			return otherwise
		}
		return re.MatchString(name)
	}
	return !matches(f.Run, true) || matches(f.Skip, false)
}

// Pattern returns the -run, -skip or -bench pattern for the named test and its subtests.
func Pattern(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}
