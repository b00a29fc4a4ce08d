// Package progress tells the user what is going on: one live line on a
// terminal, plain lines elsewhere.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"
)

// A Meter writes progress. A nil Meter writes nothing.
type Meter struct {
	mu      sync.Mutex
	w       io.Writer
	width   int // of the terminal; 0 where there is none
	verbose bool
	live    bool   // a live line is on the screen
	doing   string // the latest step or tick
}

// New returns a meter for a terminal of the given width, or for a log if that is 0.
func New(w io.Writer, width int, verbose bool) *Meter {
	return &Meter{w: w, width: width, verbose: verbose}
}

// Step announces the next piece of work.
func (m *Meter) Step(format string, args ...any) {
	if m != nil {
		m.remember(format, args)
		m.write(m.width > 0 && !m.verbose, format, args)
	}
}

// Tick updates the live line. It is left out of logs, so it may be called often.
func (m *Meter) Tick(format string, args ...any) {
	if m == nil {
		return
	}
	m.remember(format, args)
	if m.width > 0 {
		m.write(true, format, args)
	}
}

func (m *Meter) remember(format string, args []any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.doing = fmt.Sprintf(format, args...)
}

// Doing returns the text of the latest Step or Tick.
func (m *Meter) Doing() string {
	if m == nil {
		return ""
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.doing
}

// Note writes a line that stays.
func (m *Meter) Note(format string, args ...any) {
	if m != nil {
		m.write(false, format, args)
	}
}

// Detail writes a line that stays, under -v only.
func (m *Meter) Detail(format string, args ...any) {
	if m != nil && m.verbose {
		m.write(false, format, args)
	}
}

// Clear removes the live line, before anything else is written to the terminal.
func (m *Meter) Clear() {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.clear()
	}
}

func (m *Meter) clear() {
	if m.live {
		io.WriteString(m.w, "\r\x1b[K")
		m.live = false
	}
}

func (m *Meter) write(live bool, format string, args []any) {
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clear()
	if !live {
		fmt.Fprintln(m.w, line)
		return
	}
	runes := []rune(line)
	io.WriteString(m.w, string(runes[:min(len(runes), m.width-1)]))
	m.live = true
}
