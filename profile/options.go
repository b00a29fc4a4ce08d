package profile

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// The environment variables. Each overrides what the code chose.
const (
	// EnvKinds lists kinds by name, such as cpu,heap. It may also be all or off.
	EnvKinds = "PITSTOP_PROFILE"
	// EnvDir names the folder.
	EnvDir = "PITSTOP_PROFILE_DIR"
)

// An Option is a Kind, or one of the settings below.
type Option interface{ apply(*config) }

// A Kind is something to record. Kinds may be joined with |.
type Kind uint

// The kinds.
const (
	CPU       Kind = 1 << iota // cpu.pprof: where processor time goes
	Heap                       // heap.pprof: the memory in use at the end
	Allocs                     // allocs.pprof: all that was allocated
	Block                      // block.pprof: waits on channels, locks and wait groups
	Mutex                      // mutex.pprof: the holders of locks that others waited for
	Goroutine                  // goroutine.pprof: the goroutines at the end
	Trace                      // trace.out: the execution trace, which grows by megabytes a second

	All = CPU | Heap | Allocs | Block | Mutex | Goroutine | Trace
)

// String lists the kinds as EnvKinds takes them.
func (k Kind) String() string {
	var names []string
	for _, p := range profilers {
		if k&p.kind != 0 {
			names = append(names, p.name)
		}
	}
	if names == nil {
		return "off"
	}
	return strings.Join(names, ",")
}

func (k Kind) apply(c *config) { c.kinds |= k & All }

type setting func(*config)

func (s setting) apply(c *config) { s(c) }

// Dir chooses the folder, which is made if need be. Files of the same kinds in
// it are replaced. The default is a new folder in the system's temporary one.
func Dir(path string) Option { return setting(func(c *config) { c.dir = path }) }

// Log sends the package's few messages to w instead of standard error. Use io.Discard for silence.
func Log(w io.Writer) Option { return setting(func(c *config) { c.log = w }) }

// OwnSignals says that the program listens for the interrupt and SIGTERM itself, so
// that neither is ever sent again. It is needed only where the program does not
// call signal.Notify or NotifyContext directly, but through a variable or a plugin.
func OwnSignals() Option { return setting(func(c *config) { c.ownSignals = true }) }

// NoSignals leaves signals alone, so that only Stop ends the recording. It is
// for a program that carries on after an interrupt, or whose shutdown is to be profiled.
func NoSignals() Option { return setting(func(c *config) { c.noSignals = true }) }

type config struct {
	kinds      Kind
	dir        string
	log        io.Writer
	noSignals  bool
	ownSignals bool
}

// configure applies the options and then the environment. With an error, the rest still holds.
func configure(options []Option, getenv func(string) string) (c config, err error) {
	for _, o := range options {
		if o != nil {
			o.apply(&c)
		}
	}
	if c.log == nil {
		c.log = os.Stderr
	}
	if dir := getenv(EnvDir); dir != "" {
		c.dir = dir
	}
	if list := getenv(EnvKinds); strings.TrimSpace(list) != "" {
		c.kinds, err = parseKinds(list)
	}
	return c, err
}

func parseKinds(list string) (kinds Kind, err error) {
	known := map[string]Kind{"all": All, "off": 0, "none": 0, "0": 0, "mem": Heap, "goroutines": Goroutine}
	for _, p := range profilers {
		known[p.name] = p.kind
	}
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"'`, r) }) {
		kind, ok := known[strings.ToLower(name)]
		if !ok {
			err = fmt.Errorf("%s has %q, which is left out; choose from %v, all and off", EnvKinds, name, All)
		}
		kinds |= kind
	}
	return kinds, err
}

// quote writes a path so that a shell takes it as one word.
func quote(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:"+string(os.PathSeparator), r)
	}) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
