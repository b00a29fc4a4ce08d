// Package unbufferedio is the cause unbuffered-io.
package unbufferedio

import (
	"go/ast"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "unbuffered-io",
	Area:   "I/O",
	Title:  "making a system call for every small read or write",
	Why:    "A file or a connection has no buffer, so each call enters the kernel, however few bytes it moves.",
	Remedy: "Put a bufio.Reader or a bufio.Writer in between, and flush the writer on every way out.",
	Before: "for _, row := range rows {\n\tfmt.Fprintln(f, row)\n}",
	After:  "bw := bufio.NewWriter(f)\ndefer bw.Flush()\nfor _, row := range rows {\n\tfmt.Fprintln(bw, row)\n}\nbw.Flush()",
	HoldsBack: []string{
		"Datagrams are no match. Nor is a function's one Read or Write of a whole message on a connection or an interface, as in a logger.",
		"A reader is for review, as it now reads ahead, unless the function opens the file, is its only reader, and reads it to the end.",
		"A file that is also sought, written to, returned or stored while it is read gets no edit.",
		"A writer is always for review: its bytes and its errors come later.",
		"A writer gets no edit if its loop waits, starts goroutines, or calls a function that may end the program.",
		"Standard input and output get one buffer for the whole program where several functions use them.",
	},
}, find)

// A direction is that of a transfer.
type direction int

const (
	reads direction = iota
	writes
)

func (dir direction) pick(ifReads, ifWrites string) string {
	if dir == reads {
		return ifReads
	}
	return ifWrites
}

// A match gathers the fixes for the transfers around one line.
type match struct {
	transfers []transfer
	has       map[*ast.CallExpr]bool // the calls of the transfers
	fixes     []*rule.Draft
	certain   bool // the stream is known to be a file or a connection
}

type finder struct {
	*rule.Pass
	matches []*match
	byLead  map[*ast.CallExpr]*match
	covered map[*ast.CallExpr]bool // the calls that are a transfer of any match
}

func find(p *rule.Pass) {
	f := &finder{Pass: p, byLead: map[*ast.CallExpr]*match{}, covered: map[*ast.CallExpr]bool{}}
	streams := slices.DeleteFunc(f.streams(), (*stream).datagrams)
	for _, dir := range []direction{reads, writes} {
		for _, s := range streams {
			if busy := s.busyUses(dir); len(busy) > 0 {
				f.add(transfersOf(busy, dir), s.buffer(busy, dir), s.certain && !s.stderr())
			}
		}
		f.findStandard(streams, dir)
		for _, s := range streams {
			f.findLoose(s, dir)
		}
	}
	for _, m := range f.matches {
		f.report(m)
	}
}

// add records a fix. One that covers the same transfers as another is its alternative.
func (f *finder) add(transfers []transfer, d *rule.Draft, certain bool) {
	lead := f.leading(transfers)
	m := f.byLead[lead.call]
	if m == nil {
		m = &match{has: map[*ast.CallExpr]bool{}}
		f.byLead[lead.call], f.matches = m, append(f.matches, m)
	}
	for _, t := range transfers {
		if !m.has[t.call] {
			m.transfers = append(m.transfers, t)
		}
		m.has[t.call], f.covered[t.call] = true, true
	}
	if certain && !m.certain {
		m.fixes, m.certain = slices.Insert(m.fixes, 0, d), true
	} else {
		m.fixes = append(m.fixes, d)
	}
}

// leading returns the first of the transfers that the most loops repeat.
func (f *finder) leading(transfers []transfer) transfer {
	depth := func(t transfer) (n int) {
		for loop := f.Loop(t.call); loop != nil; loop = f.Loop(loop) {
			n++
		}
		return n + t.loops
	}
	return slices.MaxFunc(transfers, func(a, b transfer) int { return depth(a) - depth(b) })
}

// findLoose matches, for advice, transfers whose loop is out of sight.
func (f *finder) findLoose(s *stream, dir direction) {
	// A function that opens a file and writes to it once is no fault of buffering.
	if s.local() || s.stderr() {
		return
	}
	isFile := analysis.TypeName(s.holder.Type()) == "os.File"
	loose := slices.DeleteFunc(transfersOf(s.uses, dir), func(t transfer) bool {
		isWholeMessage := t.message && !isFile
		needsNoBuffer := t.large || isWholeMessage || f.RunsOnce(t.call)
		return needsNoBuffer || f.covered[t.call] || f.Func(t.call) != s.fn
	})
	if len(loose) == 0 {
		return
	}
	// Whoever is behind a connection or an interface may be waiting for a lone call.
	several := len(loose) > 1 && (s.certain || s.field())
	if isFile || f.Repeated(loose[0].call) || several {
		d := f.Draft(loose[0].call, "")
		d.Refuse("the stream outlives this function, so its buffer must be added where it is opened and closed")
		f.add(loose, d, false)
	}
}

func (f *finder) report(m *match) {
	lead := f.leading(m.transfers)
	site := rule.Site{Node: lead.call, Fixes: m.fixes, Doubtful: !m.certain}
	if lead.dir == reads {
		site.Title, site.Remedy = "making a system call for every small read", "Read through a bufio.Reader."
	} else {
		site.Title, site.Remedy = "making a system call for every small write", "Write through a bufio.Writer, and flush it on every way out."
	}
	verb := lead.dir.pick("Read", "Write")
	for _, t := range m.transfers {
		cost := f.Cost(t.call, "os.(*File)."+verb, "net.(*conn)."+verb, "crypto/tls.(*Conn)."+verb)
		cost.Except = []string{"bufio."}
		site.Costs = append(site.Costs, cost)
	}
	f.Found(site)
}
