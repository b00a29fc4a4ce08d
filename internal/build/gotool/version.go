package gotool

import (
	"go/build"
	"go/version"
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

const (
	// oldest is the first toolchain that pitstop works with.
	oldest = "go1.24"
	// newest is the last language that an older type checker is known to read
	// soundly: it refuses what is new, and all else means what it did.
	newest = "go1.27"
)

// builtWith is the language that pitstop's own parser and type checker know.
var builtWith = build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1]

var release = regexp.MustCompile(`go1\.\d+`)

// language returns the toolchain's version as in "go1.26", or "" if it does not say.
func (t *Tool) language() string { return release.FindString(t.GOVERSION) }

// AtLeast reports whether the toolchain is the given version, such as "go1.25", or later.
func (t *Tool) AtLeast(v string) bool {
	return t.language() == "" || version.Compare(t.language(), v) >= 0
}

// IsNewer reports whether the toolchain knows a later language than pitstop, so that Load may fail on code that builds.
func (t *Tool) IsNewer() bool { return version.Compare(t.language(), builtWith) > 0 }

// readAs returns the version as which code of version v is type-checked.
func readAs(v string) string {
	if version.Compare(version.Lang(v), builtWith) > 0 {
		return builtWith
	}
	return v
}

// A TooNewError says that only a pitstop built with a later Go can read the code.
type TooNewError struct{ error }

func (e TooNewError) Unwrap() error { return e.error }

func (t *Tool) tooNew(evidence string) error {
	return TooNewError{problem.New("this pitstop was built with %s, and cannot read this code for %s", builtWith, t.GOVERSION).Showing(evidence).
		Advise("Build pitstop with that Go.").Try("%s", t.InstallCommand())}
}

// checkVersion refuses a language in which old syntax may have a new meaning, as loop variables got in Go 1.22.
func (t *Tool) checkVersion() error {
	if t.IsNewer() && version.Compare(t.language(), newest) > 0 {
		return t.tooNew("")
	}
	return nil
}

// unreadable is the error for code that the compiler accepts and pitstop's type checker does not.
func (t *Tool) unreadable(err error) error {
	if t.IsNewer() {
		return t.tooNew(err.Error())
	}
	return problem.New("the code builds, but pitstop cannot type-check it").Showing(err.Error()).
		Advise("If a file changed meanwhile, run pitstop again. Otherwise please report this.")
}

// InstallCommand returns the command that builds pitstop with this toolchain.
func (t *Tool) InstallCommand() string {
	const command = "go install github.com/pitstop/pitstop/cmd/pitstop@latest"
	name, _, _ := strings.Cut(strings.Replace(t.GOVERSION, "-", " ", 1), " ") // less "-X:experiment"
	if !version.IsValid(name) {
		return command // a development build cannot be asked for by name
	}
	return "GOTOOLCHAIN=" + name + " " + command
}

var genericMethod = regexp.MustCompile(`(?m)^func \(.*?\) \w+\[`)

// readGenericMethods lets a pitstop built with Go 1.26 read math/rand/v2, whose
// export data has a generic method. It reads the source less that method. No
// interface can ask for one, so only code that calls it can tell, and fails.
func (l *loader) readGenericMethods() error {
	pkg := l.byID["math/rand/v2"]
	if pkg == nil || !l.IsNewer() || l.imported[pkg.PkgPath] == nil {
		return nil
	}
	read := l.read
	defer func() { l.read = read }()
	l.read = func(path string) ([]byte, error) {
		source, err := read(path)
		return genericMethod.ReplaceAll(source, []byte("func _[")), err
	}
	l.check[pkg.ID] = func() error { return nil }
	return l.checkSource(pkg, false)
}
