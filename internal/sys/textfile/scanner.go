package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Scanner yields the lines that a program wrote, out of the file they were saved in.
type Scanner struct {
	r       *bufio.Reader
	newline byte
	long    []byte // reused for lines that outgrow r's buffer
	number  int
	queue   []line // decoded and waiting; the current one is queue[at]
	at      int
	partial map[string]*strings.Builder // the beginnings of lines, by origin
	skipped []int
	ended   bool
	cut     bool
	err     error
}

type line struct{ text, origin string }

// NewScanner reads r, which may be compressed, in any encoding that Decode knows.
func NewScanner(r io.Reader) *Scanner {
	s := &Scanner{newline: '\n', partial: map[string]*strings.Builder{}}
	unpacked, err := Unpack(r)
	if err != nil {
		s.ended, s.err = true, err
		return s
	}
	s.r = bufio.NewReaderSize(Decode(unpacked), bufferSize)
	head, _ := s.r.Peek(bufferSize) // the decoder repeats its error
	if bytes.IndexByte(head, '\n') < 0 && bytes.Count(head, []byte{'\r'}) > 1 {
		s.newline = '\r'
	}
	return s
}

// Scan moves to the next line, and reports whether there is one.
func (s *Scanner) Scan() bool {
	s.at++
	if s.at < len(s.queue) {
		return true
	}
	s.queue, s.at = s.queue[:0], 0
	for len(s.queue) == 0 && !s.ended {
		s.readLine()
	}
	return len(s.queue) > 0
}

// Text returns the line with no line end, colours or log prefix. Its indentation is kept.
func (s *Scanner) Text() string { return s.queue[s.at].text }

// Origin names the container, process or tested package that wrote the line, where the log says.
func (s *Scanner) Origin() string { return s.queue[s.at].origin }

// Err returns the error that ended the scan early, if any.
func (s *Scanner) Err() error { return s.err }

// Warnings says what was left out, once the scan has ended.
func (s *Scanner) Warnings() []string {
	var warnings []string
	if n := len(s.skipped); n == 1 {
		warnings = append(warnings, fmt.Sprintf("line %d is longer than 16 MiB and was skipped", s.skipped[0]))
	} else if n > 1 {
		warnings = append(warnings, fmt.Sprintf("%d lines are longer than 16 MiB and were skipped, from line %d on", n, s.skipped[0]))
	}
	if s.cut {
		warnings = append(warnings, "the compressed file is cut off; what came before the cut was read")
	}
	return warnings
}

func (s *Scanner) readLine() {
	raw, tooLong, err := s.readRaw()
	if len(raw) > 0 || tooLong {
		s.number++
	}
	if tooLong {
		s.skipped = append(s.skipped, s.number)
	} else if len(raw) > 0 {
		for text := range strings.SplitSeq(strings.TrimRight(string(raw), "\r\n"), "\r") {
			s.unwrap(text, "", 0)
		}
	}
	if err == nil {
		return
	}
	s.ended, s.cut = true, errors.Is(err, io.ErrUnexpectedEOF)
	if err != io.EOF && !s.cut {
		s.err = err
	}
	for _, origin := range slices.Sorted(maps.Keys(s.partial)) {
		s.join("\n", origin, 0)
	}
}

func (s *Scanner) readRaw() (raw []byte, tooLong bool, err error) {
	raw, err = s.r.ReadSlice(s.newline)
	if err != bufio.ErrBufferFull {
		return raw, false, err
	}
	s.long = append(s.long[:0], raw...)
	for err == bufio.ErrBufferFull {
		raw, err = s.r.ReadSlice(s.newline)
		tooLong = tooLong || len(s.long)+len(bytes.TrimRight(raw, "\r\n")) > MaxLine
		if !tooLong {
			s.long = append(s.long, raw...)
		}
	}
	return s.long, tooLong, err
}

// maxDepth bounds wrappers within wrappers, as when a container's log holds a JSON log.
const maxDepth = 4

// unwrap queues the lines that text stands for.
func (s *Scanner) unwrap(text, origin string, depth int) {
	rec := stripPrefixes(plain(text))
	if rec.origin == "" {
		rec.origin = origin
	}
	if depth < maxDepth {
		if rec.isPiece {
			s.join(rec.text, rec.origin, depth)
			return
		}
		if inner, ok := decodeRecord(rec); ok {
			if inner.isPiece {
				s.join(inner.text, inner.origin, depth)
			} else {
				s.unwrapAll(inner.text, inner.origin, depth)
			}
			return
		}
	}
	s.queue = append(s.queue, line{rec.text, rec.origin})
}

func (s *Scanner) unwrapAll(text, origin string, depth int) {
	for text := range strings.Lines(text) {
		s.unwrap(strings.TrimRight(text, "\r\n"), origin, depth+1)
	}
}

// join adds a piece of an origin's output, and queues the lines that it completes.
func (s *Scanner) join(piece, origin string, depth int) {
	end := strings.LastIndexByte(piece, '\n') + 1
	whole, rest := piece[:end], piece[end:]
	begun := s.partial[origin]
	if begun != nil && whole != "" {
		whole = begun.String() + whole
		delete(s.partial, origin)
		begun = nil
	}
	s.unwrapAll(whole, origin, depth)
	if rest == "" {
		return
	}
	if begun == nil {
		begun = new(strings.Builder)
		s.partial[origin] = begun
	}
	begun.WriteString(rest)
	if begun.Len() > MaxLine {
		s.skipped = append(s.skipped, s.number)
		delete(s.partial, origin)
	}
}
