package harness

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"hash/maphash"
	"math/bits"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

const (
	grace     = 3 * time.Second
	mostStack = 128 << 20
	// mostPrinted is how much of one case's standard output is looked at.
	mostPrinted = 1 << 20
)

// A Registry is what generated code hands over. Cases refer to its parts by index.
type Registry struct {
	// Funcs holds functions and method expressions. Nil stands for a receiver that is a function.
	Funcs   []any
	Recipes []Recipe
	// Types holds a nil pointer to each type.
	Types []any
	// Errors holds errors that callers may test for, and ErrorNames how Go spells them.
	Errors     []error
	ErrorNames [][2]string // expression, import path
	// Variables holds a pointer to each package variable that other packages can see.
	Variables []any
	World     World
	// Package and Name are the import path and the name of the package under test.
	Package, Name string
}

// A Recipe makes a value of a library's type. Make returns the value, and a
// function that returns the parts to watch.
type Recipe struct {
	Make any
	// Watch is Watched; or Unread, whose parts are a reader's length and size; or Tripped, whose part is a bool.
	Watch Kind
}

// Run carries out the batch that the environment names, and exits.
func Run(registry Registry) {
	out, err := os.Create(os.Getenv(OutcomeFile))
	check(err)
	var batch Batch
	in, err := os.Open(os.Getenv(BatchFile))
	check(err)
	check(gob.NewDecoder(bufio.NewReader(in)).Decode(&batch))
	streams := []*tail{follow(StdoutFile), follow(StderrFile)}
	scatter()
	os.Args = []string{"program"} // each side has a path of its own
	world := registry.World
	world.Own()
	startupUses, _ := world.Take()
	folder := enter(batch.Folder)

	var began atomic.Int64
	start := world.Uptime()
	began.Store(int64(start))
	bound(&batch, func() time.Duration { return world.Uptime() - time.Duration(began.Load()) })
	// Each outcome is written at once, so that pitstop can tell which case ended the process.
	// The first says that the process started, and what its initialisers executed.
	outcomes := gob.NewEncoder(out)
	check(outcomes.Encode(Outcome{Hits: takeHits(batch.Blocks), Uses: Use(startupUses)}))
	probe.Steps = 0 // those of the initialisers are not the first case's
	if batch.Together {
		for _, r := range together(&registry, &batch) {
			check(outcomes.Encode(r.outcome))
		}
		batch.Cases = nil
	}
	for i, c := range batch.Cases {
		if world.Uptime()-start > batch.Time {
			break
		}
		began.Store(int64(world.Uptime()))
		r := &run{Registry: &registry, batch: &batch, Case: c, folder: folder, first: i == 0}
		if batch.Shared {
			r.share()
		} else {
			r.inWorld()
		}
		for index, stream := range streams {
			if text := stream.next(); text != "" {
				r.observe(Key{Kind: Printed, Index: index}, text)
			}
		}
		r.outcome.Steps, r.outcome.Hits = probe.Steps, takeHits(batch.Blocks)
		probe.Steps = 0
		check(outcomes.Encode(r.outcome))
	}
	if batch.Shake {
		<-time.After(2 * time.Millisecond) // a goroutine may be on its way to a crash
	}
	check(outcomes.Encode(Outcome{Steps: -1}))
	syscall.Exit(0)
}

func together(registry *Registry, batch *Batch) []*run {
	const goroutines = 4
	runs := make([]*run, len(batch.Cases))
	var wg sync.WaitGroup
	for first := range goroutines {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for i := first; i < len(runs); i += goroutines {
				runs[i] = &run{Registry: registry, batch: batch, Case: batch.Cases[i]}
				runs[i].all()
			}
		}()
	}
	wg.Wait()
	return runs
}

// IsEnd reports whether o only marks the end of a batch.
func (o Outcome) IsEnd() bool { return o.Steps < 0 }

func check(err error) {
	if err != nil {
		println("harness:", err.Error())
		os.Exit(ExitOther)
	}
}

// bound ends the process when a case takes too much.
func bound(batch *Batch, elapsed func() time.Duration) {
	debug.SetMaxStack(mostStack)
	probe.Limit, probe.Paused = batch.Steps, !batch.Together
	if batch.Shake || batch.Together {
		probe.Limit = 0
	}
	probe.Spent = func(int) {
		if probe.Steps > batch.Steps {
			os.Exit(ExitSteps)
		}
		early := probe.Steps < 200 || batch.Together && probe.Steps < 200_000
		if early && chance(4) == 0 {
			runtime.Gosched()
		}
	}
	// A ticker would read the clock, and that would count as a use by the code under test.
	const interval = 10 * time.Millisecond
	memory := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	var watchdog *time.Timer
	watchdog = time.AfterFunc(time.Hour, func() {
		if metrics.Read(memory); memory[0].Value.Uint64() > batch.Memory {
			os.Exit(ExitMemory)
		}
		// On a crowded machine, code that is not waiting gets longer.
		if over := elapsed() - batch.Patience; over > grace || over > 0 && allWait() {
			os.Exit(ExitTime)
		}
		watchdog.Reset(interval)
	})
	watchdog.Reset(interval)
	if batch.Folder == "" {
		_ = time.Now().String() // reads the time zone while that is still allowed
		forbidOpening()
	}
}

// chance returns a number below n. It leaves alone the random numbers that both sides share.
func chance(n uint64) uint64 { return maphash.String(maphash.MakeSeed(), "any") % n }

// allWait reports whether every goroutine but the caller's is blocked.
func allWait() bool {
	stacks := make([]byte, 1<<16)
	return !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte(" [runnable"))
}

var ballast []any

// scatter moves the heap's next addresses, so that code that prints one disagrees with itself.
func scatter() {
	for words := 1; words <= 32; words++ {
		for range chance(16) {
			ballast = append(ballast, make([]uintptr, words), make([]*int, words))
		}
	}
}

func takeHits(blocks int) []uint32 {
	var hits []uint32
	for id, count := range probe.Counts[:blocks] {
		if count > 0 {
			hits = append(hits, uint32(id<<3|min(bits.Len32(count-1), 7)))
			probe.Counts[id] = 0
		}
	}
	return hits
}

// A tail reads what has been added to a file.
type tail struct {
	file   *os.File
	offset int64
}

// follow opens the file that an environment variable names, and passes over what the initialisers printed.
func follow(variable string) *tail {
	file, err := os.Open(os.Getenv(variable))
	check(err)
	t := &tail{file: file}
	t.next()
	return t
}

func (t *tail) next() string {
	info, err := t.file.Stat()
	if err != nil || info.Size() == t.offset {
		return ""
	}
	if info.Size() > 64*mostPrinted {
		os.Exit(ExitOther)
	}
	text := make([]byte, min(info.Size()-t.offset, mostPrinted))
	n, _ := t.file.ReadAt(text, t.offset)
	t.offset = info.Size()
	return string(text[:n])
}
