package goroutines

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	maxDumps = 32  // the latest are kept
	maxDepth = 256 // the runtime prints 100 frames at most
)

var (
	// goroutine 7 gp=0xc0 m=nil [chan send, 5 minutes, locked to thread]:
	fullHeader = regexp.MustCompile(`goroutine (\d+)(?: \w+=\S+)* \[(.+?)\](?: \{.*\})?:"?$`)
	// goroutine profile: total 42
	profileHeader = regexp.MustCompile(`goroutine(leak)? profile: total (\d{1,9})$`)
	// 30 @ 0x47f5ce 0x460e92
	groupHeader = regexp.MustCompile(`^(\d{1,9}) @(?: 0x[0-9a-f]+)*$`)
)

// A Parser finds dumps in the lines that it is given. Lines that belong to no
// dump are passed over, also in the middle of one. The zero value is ready.
type Parser struct {
	dumps     []*Dump
	dump      *Dump
	seen      map[int]bool // a goroutine that comes again starts the next dump
	promised  int          // the total in the dump's header; 0 if it has none
	onlyLeaks bool         // the header is that of the goroutineleak profile
	missing   int
	count     int
	// prefix is what stood before the latest header: a logger may have put its like before every line.
	prefix string

	group    Group // being read, if its Count is not 0
	grouped  bool  // it is in the form of debug=1
	function string
	creating bool
}

// Add reads one line.
func (p *Parser) Add(line string) {
	line = strings.TrimSpace(line)
	whole := line
	line = strings.TrimSpace(cutLike(line, p.prefix))
	switch {
	case strings.Contains(line, "goroutine") && p.header(line):
		if at := strings.Index(whole, "goroutine"); !strings.HasPrefix(line, "[originating") {
			p.prefix = strings.TrimSpace(whole[:at])
		}
	case line == "runtime stack:":
		p.endGroup()
	case p.promised > 0 && p.groupLine(line):
	case p.group.Count > 0 && !p.grouped:
		p.stackLine(line)
	}
}

func (p *Parser) header(line string) bool {
	if strings.HasPrefix(line, "[originating from goroutine") {
		p.endGroup() // what follows is an ancestor's stack
		return true
	}
	if strings.HasPrefix(line, "created by ") {
		return false
	}
	if m := profileHeader.FindStringSubmatch(line); m != nil {
		p.endDump()
		p.promised, _ = strconv.Atoi(m[2])
		p.onlyLeaks = m[1] != ""
		if p.promised == 0 {
			p.dump = new(Dump) // as a profile of leaks is where there are none
		}
		return true
	}
	m := fullHeader.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	p.endGroup()
	id, _ := strconv.Atoi(m[1])
	if id == 0 {
		return true // a thread's own stack
	}
	if p.seen[id] || p.promised > 0 {
		p.endDump()
	}
	if p.seen == nil {
		p.seen = map[int]bool{}
	}
	p.seen[id] = true
	p.group.Count, p.grouped = 1, false
	p.readStatus(m[2])
	return true
}

func (p *Parser) readStatus(status string) {
	status, _, _ = strings.Cut(status, " labels:{")
	parts := strings.Split(status, ", ")
	p.group.State, p.group.Leaked = strings.CutSuffix(strings.TrimSuffix(parts[0], " (scan)"), " (leaked)")
	for _, part := range parts[1:] {
		if minutes, ok := strings.CutSuffix(part, " minutes"); ok {
			p.group.WaitMinutes, _ = strconv.Atoi(minutes)
		}
	}
	p.group.Locked = slices.Contains(parts, "locked to thread")
}

func (p *Parser) groupLine(line string) bool {
	if m := groupHeader.FindStringSubmatch(line); m != nil {
		p.endGroup()
		p.group.Count, _ = strconv.Atoi(m[1])
		p.grouped, p.group.Leaked = true, p.onlyLeaks
		return true
	}
	m := profile.DebugFrame.FindStringSubmatch(line)
	if m != nil && p.group.Count > 0 {
		number, _ := strconv.Atoi(m[3])
		p.push(profile.NewFrame(cmp.Or(m[1], profile.Unknown), m[2], number))
	}
	return m != nil
}

// stackLine reads a function, or the position that completes its frame.
func (p *Parser) stackLine(line string) {
	if creator, ok := strings.CutPrefix(line, "created by "); ok {
		p.function, _, _ = strings.Cut(creator, " in goroutine ")
		p.creating = true
	} else if name, ok := cutCall(line); ok {
		p.function, p.creating = name, false
	} else if file, number, ok := cutPosition(line); ok && p.function != "" {
		frame := profile.NewFrame(p.function, file, number)
		p.function = ""
		if p.creating {
			p.group.Creator = frame
			p.endGroup()
		} else {
			p.push(frame)
		}
	}
}

func (p *Parser) push(f profile.Frame) {
	if len(p.group.Stack) < maxDepth {
		p.group.Stack = append(p.group.Stack, f)
	}
}

// cutCall returns the function of a line such as main.(*T).f(0x1, {0x2, 0x3}).
func cutCall(line string) (string, bool) {
	open := strings.LastIndexByte(line, '(')
	if open <= 0 || !strings.HasSuffix(line, ")") {
		return "", false
	}
	name := line[:open]
	if name == "panic" {
		return "runtime.gopanic", true
	}
	beforeTypes, _, _ := strings.Cut(name, "[")
	return name, strings.Contains(name, ".") && !strings.Contains(beforeTypes, " ")
}

// cutPosition reads a line such as shop/main.go:21 +0x1a fp=0xc0.
func cutPosition(line string) (file string, number int, ok bool) {
	line, _, _ = strings.Cut(line, " fp=0x")
	line, _, _ = strings.Cut(line, " +0x")
	colon := strings.LastIndexByte(line, ':')
	if colon <= 0 {
		return "", 0, false
	}
	number, err := strconv.Atoi(line[colon+1:])
	file = line[:colon]
	name := file[strings.LastIndexAny(file, `/\`)+1:]
	return file, number, err == nil && !strings.Contains(name, ":") && strings.ContainsAny(name, ".<?")
}

func (p *Parser) endGroup() {
	if p.group.Count > 0 {
		if p.dump == nil {
			p.dump = new(Dump)
		}
		if p.grouped {
			p.group.State = stateOf(p.group.Stack)
		}
		p.dump.add(p.group)
	}
	p.group, p.function = Group{Stack: p.group.Stack[:0]}, ""
}

func (p *Parser) endDump() {
	p.endGroup()
	if p.dump != nil {
		p.count++
		p.missing = max(0, p.promised-p.dump.Total)
		p.dumps = append(p.dumps, p.dump.finish())
		if len(p.dumps) > maxDumps {
			p.dumps = slices.Delete(p.dumps, 0, 1)
		}
	}
	p.dump, p.seen, p.promised = nil, nil, 0
}

// Finish returns the dumps in order, and says what the last one lacks.
func (p *Parser) Finish() (dumps []*Dump, warnings []string) {
	endsAtHeader := p.group.Count > 0 && len(p.group.Stack) == 0 && !p.grouped
	cut := p.function != "" || endsAtHeader
	p.endDump()
	if p.count > 1 {
		warnings = append(warnings, fmt.Sprintf("there are %d goroutine dumps; the groups shown are those of the last", p.count))
	}
	if p.missing > 0 {
		warnings = append(warnings, fmt.Sprintf("the goroutine dump is cut off, and lacks %s of its total", report.Plural(p.missing, "goroutine")))
	} else if cut {
		warnings = append(warnings, "the goroutine dump is cut off, so there may have been more goroutines")
	}
	return p.dumps, warnings
}
