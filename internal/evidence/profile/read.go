package profile

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// Read reads a profile that a user saved: a pprof file, Go's text form or folded stacks.
// The name is for errors. A profile with no samples is not an error here: see Usable.
func Read(name string, r io.Reader) (*Profile, error) {
	file, err := textfile.ReadPacked(r)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, pastLimit(name, err)
	} else if err != nil {
		return nil, problem.New("cannot read %s: %v", name, err)
	}
	p, err := Parse(name, file)
	if err != nil {
		// The first error stands, since it is about the file as it is.
		if p, _ = Parse(name, unwrapped(file)); p == nil {
			return nil, err
		}
	}
	// Go gives its heap and goroutine profiles a duration only under ?seconds=, where every line may have gained.
	isSnapshot := p.has(AllocBytes) && p.has(InuseBytes) || p.Kind == Goroutine
	if isSnapshot && p.Duration > 0 && !p.ours {
		p.Delta = true
	}
	return p, nil
}

func pastLimit(name string, cause error) error {
	return problem.New("cannot read %s: %v", name, cause).Advise("Record a shorter profile, and give it to pitstop as Go wrote it.")
}

// unwrapped returns the packed profile in a file that has gained something on its
// way, or nil: the headers of curl -i, a byte order mark, a last line end, or base64.
// Gzip's checksum shows whether the profile itself is whole.
func unwrapped(file []byte) []byte {
	if bytes.HasPrefix(file, []byte("H4sI")) {
		decoded, _ := base64.StdEncoding.AppendDecode(nil, file)
		return decoded
	}
	start := bytes.Index(file[:min(len(file), headSize)], []byte{0x1f, 0x8b, 0x08})
	if inner := bytes.TrimRight(file[max(start, 0):], "\r\n"); start >= 0 && len(inner) < len(file) {
		return inner
	}
	return nil
}

// Parse is Read for a file in memory, which the profile keeps.
func Parse(name string, file []byte) (*Profile, error) {
	data, err := textfile.ReadAll(bytes.NewReader(file))
	if errors.Is(err, textfile.ErrTooLarge) || errors.Is(err, textfile.ErrTooNested) {
		return nil, pastLimit(name, err)
	}
	if head, isText := AsText(data); err == nil && isText && IsTextForm(head) {
		p, err := parseText(head, data)
		if err != nil {
			return nil, problem.New("cannot read the profile %s: %v", name, err).
				Advise("Give one profile to a file, as it was written. Folded stacks have one to a line: main;serve;parse 120")
		}
		p.Name = name
		return p, nil
	}
	var p *Profile
	if err == nil {
		p, err = decode(data)
	}
	if err == errTooMany {
		return nil, pastLimit(name, err)
	}
	if err != nil {
		return nil, unreadable(name, data, err)
	}
	// A gzip file ends with the size that it unpacks to.
	if bytes.HasPrefix(file, gzipMagic) && int(binary.LittleEndian.Uint32(file[len(file)-4:])) != len(data) {
		file = data // packed twice, which pprof cannot read
	}
	p.Name, p.Data = name, file
	return p, nil
}

// Usable returns nil if the profile has something to show, and else the likely reason why not.
func (p *Profile) Usable(name string) error {
	hasValue := func(s Sample) bool { return slices.ContainsFunc(s.Values, func(v int64) bool { return v != 0 }) }
	if slices.ContainsFunc(p.Samples, hasValue) {
		if !slices.ContainsFunc(p.Frames, func(f Frame) bool { return !f.IsUnnamed() }) {
			return problem.New("%s holds addresses but no function names", name).
				Advise("Add them from the binary that it was recorded from.").Try("go tool pprof -proto -output named.pprof BINARY %s", problem.Quote(name))
		}
		return nil
	}
	if p.Delta {
		return problem.New("%s has no samples: nothing changed in the %s that it covers", name, p.Duration.Round(time.Millisecond)).
			Advise("Fetch it without ?seconds=, or while the program is at work.")
	}
	switch p.Kind {
	case CPU:
		return problem.New("%s has no samples: the program was waiting or ran too briefly", name).
			Advise("Profile it for a second or more while it is busy. To see what it waits for, record an execution trace or a block profile.")
	case Block, Mutex:
		return problem.New("%s has no samples: contention profiling is off unless SetMutexProfileFraction or SetBlockProfileRate is called (or nothing waited)", name).
			Advise("Call runtime.SetMutexProfileFraction(1) and runtime.SetBlockProfileRate(1) as the program starts, and record again.")
	case Goroutine:
		if p.has("goroutineleak") {
			return problem.New("%s is empty: the runtime found no leaked goroutine", name).
				Advise("It finds only those that nothing can wake. To see the others, give two goroutine profiles taken some time apart.")
		}
	case Heap:
		return problem.New("%s has no samples, as when a program has allocated very little, or no collection has run yet", name).
			Advise("Call runtime.GC() just before writing the profile, or lower runtime.MemProfileRate.")
	}
	return problem.New("%s has no samples", name).Advise("Record it again while the program is at work.")
}
