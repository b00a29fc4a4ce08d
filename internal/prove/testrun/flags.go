package testrun

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/workload"
)

// Flags are go test's flags, sorted by who takes them.
type Flags struct {
	Build   []string      // for the go command
	Timeout time.Duration // -timeout, or 0

	args []string // for the test binary
	skip string
}

var (
	testSwitches  = []string{"short", "failfast", "fullpath"}
	testValues    = []string{"run", "count", "cpu", "parallel", "shuffle", "timeout"}
	buildSwitches = []string{"race", "msan", "asan", "trimpath"}
	buildValues   = []string{"tags", "ldflags", "gcflags", "asmflags", "mod", "modfile", "p", "pgo"}
	// The idle flags only choose what go test prints or measures.
	idleSwitches = []string{"v", "json", "x", "cover", "benchmem"}
	idleValues   = []string{"vet", "bench", "benchtime", "covermode", "coverpkg", "coverprofile"}
)

// ParseFlags reads flags as go test does. Those that it does not know are the tests' own.
func ParseFlags(words []string) Flags {
	var f Flags
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(word, "-"), "test."), "=")
		if !strings.HasPrefix(word, "-") {
			name = ""
		}
		takesValue := name == "skip" || slices.Contains(slices.Concat(testValues, buildValues, idleValues), name)
		if takesValue && !hasValue && i+1 < len(words) {
			i++
			value, hasValue = words[i], true
		}
		spelled := name
		if hasValue {
			spelled += "=" + value
		}
		switch {
		case name == "args":
			f.args = append(f.args, words[i+1:]...)
			return f
		case name == "skip":
			f.skip = value
		case slices.Contains(testSwitches, name) || slices.Contains(testValues, name):
			f.args = append(f.args, "-test."+spelled)
		case slices.Contains(buildSwitches, name) || slices.Contains(buildValues, name):
			f.Build = append(f.Build, "-"+spelled)
		case !slices.Contains(idleSwitches, name) && !slices.Contains(idleValues, name):
			f.args = append(f.args, word)
		}
		if name == "timeout" {
			f.Timeout, _ = time.ParseDuration(value)
		}
	}
	return f
}

// Repeating returns flags that run only the named test, count times.
func (f Flags) Repeating(name string, count int) Flags {
	others := slices.DeleteFunc(slices.Clone(f.args), func(arg string) bool {
		return strings.HasPrefix(arg, "-test.run=") || strings.HasPrefix(arg, "-test.count=")
	})
	f.args = append([]string{"-test.run=" + workload.Pattern(name), "-test.count=" + strconv.Itoa(count)}, others...)
	return f
}
