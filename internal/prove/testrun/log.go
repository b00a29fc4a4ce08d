package testrun

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/proc"
)

const (
	// frame begins each of the testing package's own lines under -test.v=test2json.
	frame = '\x16'
	// errorMarks stand around the message of a failure from Go 1.27.
	errorMarks = "\x0f\x0e"
	// longestLine is how much of a line is kept.
	longestLine = 4 << 10
	// longestPreamble is about how much is kept of the output before the first test.
	longestPreamble = 500
	// floodBytes is the output from which a test is said to flood.
	floodBytes = 16 << 20
)

// A log reads a test binary's output as it comes, and keeps little of it.
type log struct {
	tests    map[string]*Test
	running  map[string]bool // begun, and neither paused nor ended
	current  string          // the test whose output this is
	written  int             // bytes since the last framed line
	line     []byte
	lastSaid string
	preamble string // the start of what came before the first test
	noMatch  bool

	justFailed []string // the tests that failed since another began or passed
	crash      string   // the first line of the latest panic or fatal error
	complete   bool     // the testing package gave its verdict
	hung       bool

	progress  func()
	lastEvent time.Time
	slowest   time.Duration
}

func newLog(progress func()) *log {
	return &log{tests: map[string]*Test{}, running: map[string]bool{}, progress: progress, lastEvent: time.Now()}
}

func (l *log) Write(p []byte) (int, error) {
	l.written += len(p)
	if l.written > floodBytes && l.tests[l.current] != nil {
		l.tests[l.current].Flooded = true
	}
	for rest := p; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\n"+string(frame))
		if end < 0 {
			l.gather(rest)
			break
		}
		l.gather(rest[:end])
		l.endLine()
		if rest[end] == frame {
			l.line = append(l.line, frame)
		}
		rest = rest[end+1:]
	}
	return len(p), nil
}

func (l *log) gather(p []byte) {
	l.line = append(l.line, p[:min(len(p), longestLine-len(l.line))]...)
}

func (l *log) endLine() {
	line := strings.Trim(string(l.line), errorMarks)
	l.line = l.line[:0]
	if event, ok := strings.CutPrefix(line, string(frame)); ok {
		l.event(strings.TrimSpace(event))
		return
	}
	if len(l.tests) == 0 && len(l.preamble) < longestPreamble {
		l.preamble += line + "\n"
	}
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		l.crash, _, _ = strings.Cut(line, " [recovered")
		return
	}
	match := reported.FindStringSubmatch(line)
	line = strings.TrimSpace(line)
	if line == "" {
		return
	}
	l.lastSaid = line
	l.noMatch = l.noMatch || line == "testing: warning: no tests to run"
	test := l.tests[l.current]
	if test == nil {
		return
	}
	// What a test reports through t names a line; prefer that to what it prints.
	if len(test.Places) == 0 {
		test.Message = line
	}
	if match != nil {
		if test.Places == nil {
			test.Places = map[string]int{}
		}
		test.Places[filepath.Base(match[1])]++
	}
}

// reported matches the place before what a test says through t. Later lines of a message are indented further.
var reported = regexp.MustCompile(`^ {4}(\S.*?\.go:\d+): `)

var verdicts = map[string]Outcome{"PASS:": Passed, "FAIL:": Failed, "SKIP:": Skipped}

func (l *log) event(line string) {
	if line == "PASS" || line == "FAIL" {
		l.complete = true
		l.tick()
		return
	}
	words := strings.Fields(line)
	if len(words) < 3 {
		return
	}
	verb, name := words[1], words[2]
	if l.tests[name] == nil {
		l.tests[name] = new(Test)
	}
	l.current = name
	switch outcome := verdicts[verb]; {
	case verb == "RUN" || verb == "CONT":
		l.running[name], l.justFailed, l.crash, l.complete = true, nil, "", false
	case verb == "PAUSE":
		delete(l.running, name)
	case outcome != 0:
		delete(l.running, name)
		l.tests[name].Outcome = max(l.tests[name].Outcome, outcome)
		l.justFailed = append(l.justFailed, name)
		if outcome != Failed {
			l.justFailed = nil
		}
	default:
		return
	}
	l.tick()
}

func (l *log) tick() {
	now := time.Now()
	l.slowest, l.lastEvent, l.written = max(l.slowest, now.Sub(l.lastEvent)), now, 0
	l.progress()
}

// close settles the outcomes once the process has ended, and returns the tests that ended it early.
func (l *log) close(ended proc.Result) (culprits []string) {
	l.endLine()
	l.hung = ended.TimedOut || strings.HasPrefix(l.crash, "panic: test timed out")
	outcome, message := Hung, l.crash
	if !l.hung {
		l.tick()
		outcome = Crashed
		message = cmp.Or(l.crash, strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", ended.ExitCode, l.lastSaid), ": "))
	} else if message == "" {
		message = fmt.Sprintf("it was stopped after %v; -testflags -timeout=D waits longer", time.Since(l.lastEvent).Round(time.Second))
	}
	if !l.complete {
		culprits = l.suspects()
	}
	anyBad := false
	for name, test := range l.tests {
		if slices.Contains(culprits, name) {
			test.Outcome, test.Message = outcome, message
		}
		anyBad = anyBad || test.Bad()
	}
	// If no test accounts for how the process ended, the code around them does.
	failedNormally := l.complete && anyBad && !l.hung
	if !ended.OK() && len(culprits) == 0 && !failedNormally {
		l.tests[Outside] = &Test{Outcome: outcome, Message: message}
	}
	return culprits
}

// suspects returns the tests that may have ended the process. One that panics
// on its own goroutine is reported as failed just before, with its parents.
func (l *log) suspects() []string {
	n := len(l.justFailed)
	panicked := l.crash != "" && !l.hung
	if !panicked || n == 0 || strings.Contains(l.justFailed[n-1], "/") {
		return innermost(l.running)
	}
	for n > 1 && strings.HasPrefix(l.justFailed[n-2], l.justFailed[n-1]+"/") {
		n--
	}
	return l.justFailed[n-1 : n]
}

// finishedWithout lists the top-level tests that ended and hold none of the culprits.
func (l *log) finishedWithout(culprits []string) []string {
	var names []string
	for name, test := range l.tests {
		holds := func(culprit string) bool { return strings.HasPrefix(culprit+"/", name+"/") }
		if test.Outcome != 0 && !strings.Contains(name, "/") && !slices.ContainsFunc(culprits, holds) {
			names = append(names, name)
		}
	}
	return names
}
