// Package trace sums up an execution trace as it streams by. What it keeps
// grows with the program's lines and live goroutines, never with the events.
package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// The formats that can be read, by the minor version in their header.
const (
	oldestFormat = 11
	newestFormat = 26
)

const headerSize = 16

var header = regexp.MustCompile(`^go 1\.(\d{1,3}) trace\x00`)

// Is reports whether a file that begins with head is a trace.
func Is(head []byte) bool { return header.Match(head) }

// Read sums up the trace in r, which may be compressed. The name is for
// errors, and own tells the user's frames from the rest. A trace that is cut
// off or damaged yields what comes before, with a warning.
func Read(ctx context.Context, name string, r io.Reader, own func(*profile.Frame) bool) (*Summary, error) {
	unpacked, err := textfile.Unpack(r)
	if err != nil {
		return nil, problem.New("cannot read %s: %v", name, err)
	}
	format, err := readFormat(name, unpacked)
	if err != nil {
		return nil, err
	}
	source := &endWatcher{r: unpacked}
	a := newAnalysis(own)
	err = a.consume(ctx, source)
	cut := err != nil && source.ended && cutWords.MatchString(err.Error())
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case source.failure != nil:
		return nil, problem.New("cannot read %s: %v", name, source.failure)
	case a.transitions == 0 && (err == nil || cut):
		return nil, problem.New("the trace %s is cut off with no usable events, as when trace.Stop was not called, or the file was not copied whole", name).
			Advise("Call trace.Stop before the program ends; os.Exit and log.Fatal skip deferred calls. Or let pitstop record the program.").
			Try("pitstop diagnose . -- ARGS")
	case a.transitions == 0:
		return nil, problem.New("the trace %s is damaged: %s", name, firstLine(err)).
			Advise("Record it again into a file that nothing else writes to, and copy it as binary data.")
	}
	s := a.finish(format)
	if cut {
		s.Warning = fmt.Sprintf("the end of the trace is cut off; its first %.3g seconds were read", s.Duration.Seconds())
	} else if err != nil {
		s.Warning = fmt.Sprintf("the trace is damaged (%s); its first %.3g seconds were read", firstLine(err), s.Duration.Seconds())
	}
	return s, nil
}

func readFormat(name string, r *bufio.Reader) (string, error) {
	head, _ := r.Peek(headerSize)
	m := header.FindSubmatch(head)
	switch {
	case len(head) == 0:
		return "", problem.New("the trace %s is empty", name).Advise("Call trace.Stop before the program ends.")
	case m == nil:
		return "", problem.New("%s is not an execution trace", name).Advise("Record one with go test -trace or runtime/trace.")
	}
	switch minor, _ := strconv.Atoi(string(m[1])); {
	case minor < oldestFormat:
		return "", problem.New("the trace %s is in the Go 1.%d format, which is too old", name, minor).
			Advise("Record it again with Go 1.%d or later.", oldestFormat)
	case minor > newestFormat:
		return "", problem.New("the trace %s is in the Go 1.%d format, which is newer than this pitstop", name, minor).
			Advise("Update pitstop, or record it with Go 1.%d.", newestFormat)
	}
	return "1." + string(m[1]), nil
}

// cutWords matches what the parser says of a trace that ends early. Its errors have no types.
var cutWords = regexp.MustCompile(`EOF|full batch|no frequency|no EvFrequency|incomplete|no clock snapshot|trace is empty`)

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return problem.Excerpt(line, 1)
}

// An endWatcher notes how its reader ended, which the parser's errors do not tell.
type endWatcher struct {
	r       io.Reader
	ended   bool
	failure error
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF) {
		w.ended = true
	} else if err != nil {
		w.failure = err
	}
	return n, err
}
