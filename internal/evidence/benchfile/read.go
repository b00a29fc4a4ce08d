package benchfile

import (
	"io"

	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// Read reads saved output. It works out from the names together which -N
// endings are GOMAXPROCS.
func Read(r io.Reader) (*File, error) { return ReadAt(r, 0) }

// ReadAt reads output that is known to come from one GOMAXPROCS, so that a
// name such as Sum/size-8 is never mistaken.
func ReadAt(r io.Reader, procs int) (*File, error) {
	p := newParser()
	lines := textfile.NewScanner(r)
	for lines.Scan() {
		p.line(lines.Text())
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	f := p.finish()
	f.Warnings = append(f.Warnings, lines.Warnings()...)
	splitNames(f, procs)
	return f, nil
}
