package player

import (
	"bufio"
	"encoding/gob"
	"os"
	"reflect"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// A player is the process's end of the two pipes.
type player struct {
	Setup
	world    harness.World
	registry harness.Registry
	// firstSettings holds the registry's Variables as they were before the tests.
	firstSettings []Setting
	// dir is the folder that the process started in.
	dir     string
	printed func() string

	requests *gob.Decoder
	replies  *gob.Encoder
	flush    func() error
	serving  sync.Once
	// deadline is the uptime at which the watchdog ends the process; 0 while it waits for a request.
	deadline atomic.Int64
}

// Start watches the tests. It is called from an init function, and what it returns once they have ended.
func Start(registry harness.Registry) (serve func()) {
	world := registry.World
	out := bufio.NewWriter(os.NewFile(ReplyPipe, "replies"))
	p := &player{
		world: world, registry: registry,
		requests: gob.NewDecoder(os.NewFile(RequestPipe, "requests")), replies: gob.NewEncoder(out), flush: out.Flush,
	}
	check(p.requests.Decode(&p.Setup))
	p.dir, _ = os.Getwd()
	p.firstSettings = p.settings()
	r := &recorder{
		player: p, began: world.Uptime(), kept: map[uint64]*kept{}, objects: map[identity]*object{}, indexes: map[reflect.Type]int{},
		early: map[int]int{}, temporary: map[string]string{}, places: map[[2]string]*amount{}, tests: map[string]*progress{},
	}
	tap.Handler = r.handle
	tap.AfterTests = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.testsEnded = world.Uptime()
	}
	return r.serve
}

func check(err error) {
	if err != nil {
		println("player:", err.Error())
		syscall.Exit(harness.ExitOther)
	}
}

func (p *player) send(message any) {
	check(p.replies.Encode(message))
	check(p.flush())
}

// serve answers requests until pitstop closes the pipe. It does not return.
func (r *recorder) serve() {
	r.serving.Do(func() {
		tap.Pause()
		r.mu.Lock() // for good: a call that a test left running must not add to the recording
		probe.Paused = true
		clear(probe.Counts[:r.Blocks])
		r.sendRecording()
		r.leaveTests()
		go r.watchdog()
		debug.SetMaxStack(128 << 20)
		r.answerAll()
	})
}

func (r *recorder) sendRecording() {
	if r.KeysOnly {
		for i, call := range r.Calls {
			r.Calls[i] = Call{Step: Step{Key: call.Key}, Early: call.Early}
		}
	}
	r.CPU = cpuTime()
	r.send(r.Recording)
	// The collector need not go through these again and again.
	r.Recording, r.objects = Recording{}, nil
}

// leaveTests gives the cases their own output, arguments and temporary folder.
func (r *recorder) leaveTests() {
	out, err := os.CreateTemp(r.Temp, "stdout")
	check(err)
	// Both sides have this folder, and the same random names.
	check(os.Remove(out.Name()))
	os.Stdout, r.printed = out, harness.Tail(out)
	check(os.MkdirAll(r.caseDir(), 0o777))
	os.Setenv("TMPDIR", r.caseDir())
	os.Args = []string{"program"}
}

func (r *recorder) answerAll() {
	// A test's callback may end the goroutine, as t.FailNow does.
	defer syscall.Exit(harness.ExitOther)
	r.world.Own()
	for {
		var request Request
		if r.requests.Decode(&request) != nil {
			syscall.Exit(0)
		}
		r.answer(request)
	}
}

func (r *recorder) answer(request Request) {
	began := r.world.Uptime()
	if request.Loop != nil {
		r.deadline.Store(int64(began + 20*request.Time + request.Patience))
		r.send(r.loop(*request.Loop, request.Time))
	}
	for _, c := range request.Cases {
		now := r.world.Uptime()
		if request.Time > 0 && now-began > request.Time {
			break
		}
		r.deadline.Store(int64(now + request.Patience))
		r.send(r.playBounded(c, request.Verbose))
	}
	r.deadline.Store(0)
	r.send(Reply{End: true, CPU: cpuTime()})
}

// playBounded unwinds a case that executes too many blocks. That is far cheaper than running the tests again.
func (r *recorder) playBounded(c Case, verbose bool) Reply {
	probe.Steps, probe.Limit = 0, c.Limit
	probe.Spent = func(int) { panic(Stopped) }
	before := cpuTime()
	reply := r.newPlay(c, verbose).all()
	reply.CPU = cpuTime() - before
	if reply.Steps > c.Limit {
		reply.Seen = []harness.Observation{Ending(harness.ExitSteps)}
	}
	return reply
}

// Ending is the observation of a case that ended its process with the status, or would have.
func Ending(status int) harness.Observation {
	return harness.Observation{Key: harness.Key{Kind: harness.Ended}, Sum: uint64(status), Number: status}
}

// watchdog ends the process when a case takes too much time or memory.
func (p *player) watchdog() {
	memory := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(memory)
	most := 2*memory[0].Value.Uint64() + p.Memory
	for range time.Tick(20 * time.Millisecond) {
		deadline := time.Duration(p.deadline.Load())
		if deadline == 0 {
			continue
		}
		if metrics.Read(memory); memory[0].Value.Uint64() > most {
			syscall.Exit(harness.ExitMemory)
		}
		if p.world.Uptime() > deadline {
			syscall.Exit(harness.ExitTime)
		}
	}
}
