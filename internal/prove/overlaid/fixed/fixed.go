// Package fixed patches the standard library so that both sides of a change get
// the same clock and the same random numbers, and so that it is known what a call
// has used of the world. The functions that it adds to package time are in time.go.txt.
//
// The clock stands still unless it is told to move, or Sleep is called. Timers are real.
package fixed

import (
	_ "embed"
	"slices"

	"github.com/pitstop/pitstop/internal/build/variant"
)

// Env switches the patches on, in the environment of a binary that has them.
const Env = "PITSTOP_FIXED=1"

// Start is Go source for the time at which the clock starts.
const Start = "time.Date(2031, 3, 4, 5, 6, 7, 89012345, time.UTC)"

//go:embed time.go.txt
var timeSource string

// With returns v with the patches, if they fit its toolchain. The added functions exist either way.
// Every user gets the same files, so the go command compiles what imports them only once.
func With(v variant.Variant) (patched variant.Variant, fits bool) {
	v, _ = v.WithPatches([]variant.Patch{{File: "time/pitstop_fixed.go", New: timeSource}}) // a new file always fits
	patched, err := v.WithPatches(clock, random, watch())
	if err != nil {
		return v, false
	}
	return patched, true
}

var clock = []variant.Patch{
	{File: "time/time.go", Old: "sec, nsec, mono := runtimeNow()", New: "sec, nsec, mono := pitstopNow()"},
	{File: "time/time.go", Old: "subMono(runtimeNano()-startNano", New: "subMono(pitstopNano()-startNano"},
	{File: "time/time.go", Old: "subMono(t.ext, runtimeNano()", New: "subMono(t.ext, pitstopNano()"},
	variant.After("time/sleep.go", "func NewTimer(d Duration) *Timer {", " pitstop.uses.Or(pitstopTimer);"),
	variant.After("time/sleep.go", "func AfterFunc(d Duration, f func()) *Timer {", " pitstop.uses.Or(pitstopTimer);"),
	variant.After("time/tick.go", "func NewTicker(d Duration) *Ticker {", " pitstop.uses.Or(pitstopTimer);"),
	// The runtime has a symbol called time.Sleep, so this one needs another name.
	{File: "time/sleep.go", Old: "\nfunc Sleep(d Duration)\n", New: "\nfunc Sleep(d Duration) { pitstopSleep(d) }\n//go:linkname Sleep time.pitstopRenamedSleep"},
}

var random = []variant.Patch{
	importTime("math/rand/rand.go", "rand"),
	{File: "math/rand/rand.go", Old: "int64(runtime_rand() &", New: "int64(pitstop.PitstopRandom(runtime_rand) &"},
	{File: "math/rand/rand.go", Old: "return runtime_rand()", New: "return pitstop.PitstopRandom(runtime_rand)"},
	// These are often seeded from the clock.
	variant.After("math/rand/rand.go", "func NewSource(seed int64) Source {", " pitstop.PitstopDraws();"),
	variant.After("math/rand/rand.go", "\nfunc Seed(seed int64) {", " pitstop.PitstopDraws();"),
	importTime("math/rand/v2/rand.go", "rand"),
	variant.After("math/rand/v2/rand.go", "func New(src Source) *Rand {", " pitstop.PitstopDraws();"),
	{File: "math/rand/v2/rand.go", Old: "return runtime_rand()", New: "return pitstop.PitstopRandom(runtime_rand)"},
	variant.After("crypto/internal/sysrand/rand.go", "func Read(b []byte) {", " if time.PitstopFill(b) { return };"),
	importTime("os/tempfile.go", "os"),
	{File: "os/tempfile.go", Old: "uint32(runtime_rand())", New: "uint32(pitstop.PitstopRandom(runtime_rand))"},
}

// pathFunctions lists the functions of package os that take paths, by file, with the names of those parameters.
var pathFunctions = []struct {
	file, header string
	paths        []string
}{
	{"file.go", "OpenFile(name string, flag int, perm FileMode) (*File, error)", []string{"name"}},
	{"file.go", "openDir(name string) (*File, error)", []string{"name"}},
	{"file.go", "Mkdir(name string, perm FileMode) error", []string{"name"}},
	{"file.go", "Chdir(dir string) error", []string{"dir"}},
	{"file.go", "Rename(oldpath, newpath string) error", []string{"oldpath", "newpath"}},
	{"file.go", "Readlink(name string) (string, error)", []string{"name"}},
	{"file.go", "Chmod(name string, mode FileMode) error", []string{"name"}},
	{"file_unix.go", "Truncate(name string, size int64) error", []string{"name"}},
	{"file_unix.go", "Remove(name string) error", []string{"name"}},
	{"file_unix.go", "Link(oldname, newname string) error", []string{"oldname", "newname"}},
	{"file_unix.go", "Symlink(oldname, newname string) error", []string{"oldname", "newname"}},
	{"file_posix.go", "Chown(name string, uid, gid int) error", []string{"name"}},
	{"file_posix.go", "Chtimes(name string, atime time.Time, mtime time.Time) error", []string{"name"}},
	{"stat.go", "Stat(name string) (FileInfo, error)", []string{"name"}},
	{"stat.go", "Lstat(name string) (FileInfo, error)", []string{"name"}},
	{"path.go", "RemoveAll(path string) error", []string{"path"}},
	{"root.go", "OpenRoot(name string) (*Root, error)", []string{"name"}},
}

// watch returns the patches that note files, sockets and processes.
func watch() []variant.Patch {
	patches := []variant.Patch{
		importTime("net/sock_posix.go", "net"),
		variant.After("net/sock_posix.go", "syscall.RawConn) error) (fd *netFD, err error) {", " pitstop.PitstopOutside();"),
		variant.After("os/exec/exec.go", "func (c *Cmd) Start() error {", " time.PitstopOutside();"),
		variant.After("os/exec.go", "attr *ProcAttr) (*Process, error) {", " time.PitstopOutside();"),
	}
	for _, fn := range pathFunctions {
		file := "os/" + fn.file
		if imported := importTime(file, "os"); !slices.Contains(patches, imported) {
			patches = append(patches, imported)
		}
		for _, name := range fn.paths {
			patches = append(patches, variant.After(file, "\nfunc "+fn.header+" {", " pitstop.PitstopPath("+name+");"))
		}
	}
	return patches
}

func importTime(file, pkg string) variant.Patch {
	clause := "\npackage " + pkg
	return variant.Patch{File: file, Old: clause + "\n", New: clause + "; import pitstop \"time\"\n"}
}
