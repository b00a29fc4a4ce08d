package gotool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

var (
	// ignored are the flags that leave the code alone, and would get in pitstop's way.
	ignored = slices.Concat(
		// What the go command prints, keeps or does again, and where it writes.
		strings.Fields("a n v x json work o c debug-actiongraph debug-runtime-trace debug-trace"),
		// A version stamp needs git, which refuses a repository that another user owns.
		[]string{"buildvcs"},
		// GOFLAGS may hold any command's flags, and these change what go list answers.
		strings.Fields("compiled deps e export f find m retracted reuse test u versions"),
		// These are for a run of go test, and some instrument its build.
		strings.Fields("coverprofile fuzz outputdir"),
	)
	// coverage flags make the compiler read the files on disk, whatever the overlay holds.
	coverage = []string{"cover", "covermode", "coverpkg"}
	// valued are the flags whose value may be the next word of a command line.
	valued = strings.Fields(`asmflags buildmode compiler covermode coverpkg coverprofile gccgoflags gcflags installsuffix
		ldflags mod modfile o overlay p pgo pkgdir tags toolexec`)

	// goflagsWord is how the go command splits GOFLAGS: a quote counts only at the start of a word.
	goflagsWord = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)
)

// Flags are flags of the go command, each one word: -name or -name=value.
type Flags []string

// SplitGOFLAGS returns the flags in a value of GOFLAGS.
func SplitGOFLAGS(value string) Flags {
	var flags Flags
	for _, match := range goflagsWord.FindAllStringSubmatch(value, -1) {
		flags = append(flags, match[1]+match[2]+match[3])
	}
	return flags
}

// ParseFlags reads build flags from the words of a command line.
func ParseFlags(words []string) (Flags, error) {
	var flags Flags
	for i := 0; i < len(words); i++ {
		flag := words[i]
		if !strings.HasPrefix(flag, "-") {
			return nil, problem.New("%s is not a build flag", problem.Quote(flag)).
				Advise("Quote a value that has spaces, as in -flags \"-gcflags='-N -l'\".")
		}
		if slices.Contains(valued, strings.TrimLeft(flag, "-")) && i+1 < len(words) {
			i++
			flag += "=" + words[i]
		}
		flags = append(flags, flag)
	}
	return flags.neutral(), nil
}

func cutFlag(flag string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name, value
}

// neutral returns the flags less those that only disturb pitstop or the user's files.
func (f Flags) neutral() Flags {
	f = f.Without(ignored...)
	if f.Value("mod") == "mod" {
		// This too leaves the vendor folder aside, but does not write to go.mod and go.sum.
		f = append(f.Without("mod"), "-mod=readonly")
	}
	return f
}

// Without returns the flags that have none of the names.
func (f Flags) Without(names ...string) Flags {
	return slices.DeleteFunc(slices.Clone(f), func(flag string) bool {
		name, _ := cutFlag(flag)
		return slices.Contains(names, name)
	})
}

// Values returns every value that a flag is given, in order.
func (f Flags) Values(name string) []string {
	var values []string
	for _, flag := range f {
		if given, value := cutFlag(flag); given == name {
			values = append(values, value)
		}
	}
	return values
}

// Value returns the last value of a flag, or "".
func (f Flags) Value(name string) string {
	values := f.Values(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Covers reports whether the flags ask for coverage.
func (f Flags) Covers() bool { return len(f.Without(coverage...)) < len(f) }

// Check refuses flags under which the go command builds nothing that pitstop can measure.
func (f Flags) Check() error {
	const advice = "Take it out of GOFLAGS or -flags."
	if mode := f.Value("buildmode"); !slices.Contains([]string{"", "default", "exe", "pie"}, mode) {
		return problem.New("-buildmode=%s builds no program that pitstop can run", mode).Advise(advice)
	}
	if compiler := f.Value("compiler"); compiler != "" && compiler != "gc" {
		return problem.New("pitstop works with the gc compiler only, not with -compiler=%s", compiler).Advise(advice)
	}
	return nil
}

// goflags writes the flags as the go command's setting. It is never empty, so it hides what go env -w has set.
func (f Flags) goflags() string {
	words := []string{"-buildvcs=false"}
	for _, flag := range f {
		switch {
		case !strings.ContainsAny(flag, " \t\r\n"):
			words = append(words, flag)
		case strings.Contains(flag, "'"):
			words = append(words, `"`+flag+`"`)
		default:
			words = append(words, "'"+flag+"'")
		}
	}
	return "GOFLAGS=" + strings.Join(words, " ")
}
