// Package evidence tells by its content what kind of file a user has saved.
// The readers of each kind are in the packages below it.
package evidence

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// A Kind says which reader a file is for.
type Kind int

// The kinds.
const (
	// Profile also takes what is none of the others, since its reader says best what a file is instead.
	Profile Kind = iota
	Trace
	Log     // text that may hold collections or goroutines anywhere in it
	Results // go test's benchmark output
	Report  // pitstop's own JSON
)

const headSize = 64 << 10

var (
	reportStart = regexp.MustCompile(`^\s*\{\s*"schema"\s*:`)
	resultLine  = regexp.MustCompile(`(?m)\bBenchmark\S*\s+\d+\s+[\d.]+ ns/op`)
	runtimeLine = regexp.MustCompile(`\bgc \d+ @|\bgoroutine(?:leak)? (\d+ |profile:)`)
)

// Detect returns the kind of what r holds, and a reader of all of it, unchanged.
// The name decides only which reader explains a file that has nothing to go by.
func Detect(name string, r io.Reader) (Kind, io.Reader) {
	whole := bufio.NewReaderSize(r, headSize)
	head, _ := whole.Peek(headSize)
	if unpacked, err := textfile.Unpack(bytes.NewReader(head)); err == nil {
		head, _ = unpacked.Peek(headSize)
	}
	return kindOf(name, head), whole
}

func kindOf(name string, head []byte) Kind {
	text, isText := profile.AsText(head)
	switch {
	case trace.Is(head):
		return Trace
	case len(head) == 0:
		return kindByName(name, Profile)
	case !isText:
		return Profile
	case strings.HasPrefix(text, "H4sI") && kindByName(name, Profile) == Profile: // gzip in base64
		return Profile
	case reportStart.MatchString(text):
		return Report
	case runtimeLine.MatchString(text):
		return Log
	case resultLine.MatchString(text):
		return Results
	case profile.IsTextForm(text), profile.IsResponse(text), kindByName(name, Log) == Trace:
		return Profile
	case len(head) == headSize:
		return Log
	}
	return kindByName(name, Log)
}

func kindByName(name string, otherwise Kind) Kind {
	name = strings.ToLower(strings.TrimSuffix(filepath.Base(name), ".gz"))
	switch {
	case strings.Contains(name, "gctrace") || strings.HasSuffix(name, ".log") || strings.HasSuffix(name, ".txt"):
		return Log
	case strings.Contains(name, "trace"):
		return Trace
	case strings.Contains(name, "prof") || strings.HasSuffix(name, ".pb"):
		return Profile
	}
	return otherwise
}
