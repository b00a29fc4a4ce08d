package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
)

const (
	mostPaths = 8
	// A variable that holds more values than this is looked at only in the first case of a batch.
	smallVariable = 500
	// A case that writes a file larger than this is not compared.
	largestFile = 64 << 20
	// FirstFileTime is when the first file that a caller writes seems to have been written, in seconds since 1970.
	// Each later one is two seconds younger, so that code that checks a file's time sees every change.
	FirstFileTime = 1_900_000_000
)

// A World holds the functions that package fixed adds to package time.
type World struct {
	Uptime  func() time.Duration
	Advance func(time.Duration)
	Own     func()
	Seed    func(uint64)
	Take    func() (uses int, paths []string)
}

// inWorld carries out a case from a known state of the world, and notes what it used.
func (r *run) inWorld() {
	r.World.Seed(r.Seed)
	if r.batch.Drift && !r.first {
		r.World.Advance(time.Duration(r.Seed % uint64(time.Hour)))
	}
	r.World.Take()
	before := allocated()
	r.all()
	for _, undo := range slices.Backward(r.undo) {
		undo()
	}
	r.outcome.Allocated = allocated() - before
	r.takeUses()
	if r.folder != nil && r.outcome.Uses.Has(Files|Outside) {
		r.folder.clear()
	}
}

var allocations = []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}

func allocated() uint64 {
	metrics.Read(allocations)
	return allocations[0].Value.Uint64()
}

// takeUses adds to the outcome what has been used since the last time.
func (r *run) takeUses() {
	uses, paths := r.World.Take()
	r.outcome.Uses |= Use(uses)
	for _, path := range paths {
		if r.folder != nil && strings.HasPrefix(path+"/", r.folder.path+"/") {
			path, _ = filepath.Rel(r.folder.path, path)
		}
		switch {
		case path == "" || path == os.DevNull:
		case !filepath.IsLocal(path):
			r.outcome.Uses |= Outside
		default:
			r.outcome.Uses |= Files
			if len(r.outcome.Paths) < mostPaths && !slices.Contains(r.outcome.Paths, path) {
				r.outcome.Paths = append(r.outcome.Paths, path)
			}
		}
	}
}

// prepare changes the world as a call asks.
func (r *run) prepare(call Call) {
	if r.batch.Together {
		return
	}
	if call.Wait > 0 {
		r.World.Advance(call.Wait)
	}
	for _, setting := range call.Settings {
		r.undo = append(r.undo, r.set(setting))
	}
	for _, file := range call.Files {
		switch {
		case file.Remove:
			os.Remove(file.Name)
		case file.Link != "":
			os.Symlink(file.Link, file.Name)
		default:
			r.folder.write(file.Name, r.text(file.Data))
		}
	}
}

// set changes a setting, and returns what changes it back.
func (r *run) set(s Setting) (undo func()) {
	if s.Env != "" {
		saved, wasSet := os.LookupEnv(s.Env)
		os.Setenv(s.Env, EnvValue(s.Value))
		if !wasSet {
			return func() { os.Unsetenv(s.Env) }
		}
		return func() { os.Setenv(s.Env, saved) }
	}
	variable := reflect.ValueOf(r.Variables[s.Variable]).Elem()
	saved := reflect.ValueOf(variable.Interface())
	variable.Set(r.build(s.Value, variable.Type()))
	return func() { variable.Set(saved) }
}

// largeVariables holds the indices of the variables that take too long to look at each time.
var largeVariables = map[int]bool{}

// lookAtWorld observes the package's variables and the folder's files.
func (r *run) lookAtWorld() {
	if r.batch.Together {
		return
	}
	for i, pointer := range r.Variables {
		variable := reflect.ValueOf(pointer).Elem()
		if r.first {
			w := r.walker(false)
			w.walk(variable, "", 0)
			largeVariables[i] = w.values > smallVariable
		}
		if r.first || !largeVariables[i] {
			r.look(Key{Kind: Variable, Index: i}, variable)
		}
	}
	if r.folder == nil {
		return
	}
	r.takeUses()
	if files := r.folder.contents(); len(files) > 0 {
		r.outcome.Uses |= Files
		r.observe(Key{Kind: Written}, files)
	}
	r.World.Take() // what the harness read is no use of the code's
}

// A folder is where the cases of a batch work.
type folder struct {
	path    string
	initial []string // what the initialisers made, which stays
	writes  int64
}

// enter changes to the folder at path, or returns nil if there is none.
func enter(path string) *folder {
	if path == "" {
		return nil
	}
	check(os.Chdir(path))
	f := &folder{path: path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		f.initial = append(f.initial, entry.Name())
	}
	return f
}

// write does nothing if the name is not one that a file can have.
func (f *folder) write(name, data string) {
	os.MkdirAll(filepath.Dir(name), 0o777)
	if os.WriteFile(name, []byte(data), 0o666) != nil {
		return
	}
	when := time.Unix(FirstFileTime+2*f.writes, 0)
	f.writes++
	// Where the confinement forbids that, a tick of the kernel's clock must pass.
	if os.Chtimes(name, when, when) != nil {
		<-time.After(11 * time.Millisecond)
	}
}

// contents returns the mode and the data of each file. A witness has the same code.
func (f *folder) contents() map[string]string {
	files := map[string]string{}
	filepath.Walk(f.path, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == f.path {
			return nil
		}
		name := path[len(f.path)+1:]
		files[name+": mode"] = info.Mode().String()
		if info.Size() > largestFile {
			os.Exit(ExitOther)
		}
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			files[name] = string(data)
		}
		return nil
	})
	return files
}

// clear removes what a case has left. If it cannot, later cases would not start alike.
func (f *folder) clear() {
	check(os.Chdir(f.path))
	entries, err := os.ReadDir(".")
	check(err)
	for _, entry := range entries {
		if !slices.Contains(f.initial, entry.Name()) {
			check(os.RemoveAll(entry.Name()))
		}
	}
}
