package profile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// This file reads the two text forms of a profile: Go's own, which an endpoint
// gives under ?debug=1, and folded stacks. Both become pprof files.

var (
	// debugHeader matches the first line of Go's form. Its groups hold the number of objects or stacks that follow.
	debugHeader = regexp.MustCompile(`heap profile: \d+: \d+ \[(\d+):.*|--- (?:contention|mutex):|\S+ profile: total (\d+)`)
	// 2: 4096 [7: 14336] @ 0x4a1b 0x4a2c, or 13 @ 0x4a1b, or 8123456 40 @ 0x4a1b
	debugRecord = regexp.MustCompile(`^(?:\d+: \d+ \[(\d+): \d+\]|(\d+)|\d+ \d+) @`)
	// DebugFrame matches the comment that names a frame: #  0x4ddc8c  main.(*store).update+0x2c  shop/main.go:18
	DebugFrame = regexp.MustCompile(`^#\s+0x[0-9a-f]+(?:\s+(\S.*?)\+0x[0-9a-f]+\s+(.+):(\d{1,9}))?$`)

	// main.main;main.serve;regexp.MustCompile 700
	foldedLine = regexp.MustCompile(`^(.*?)((?:\s+-?[\d.]+)+)$`)
	foldedLook = regexp.MustCompile(`(?m)\S;\S.*[ \t]-?[\d.]+\s*$`)
	// perfMark is how stackcollapse-perf marks a frame of the kernel, or an inlined one.
	perfMark = regexp.MustCompile(`_\[[kij]\]$`)
)

// IsTextForm reports whether a file that begins with text is a profile in one of the text forms.
func IsTextForm(text string) bool { return debugHeader.MatchString(text) || isFolded(text) }

// isFolded goes by most lines, since a stack of one frame has no semicolon.
func isFolded(text string) bool {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	stacks := 0
	for _, line := range lines {
		if foldedLook.MatchString(line) {
			stacks++
		}
	}
	return stacks > 0 && 3*stacks >= len(lines)
}

// parseText reads a file that begins with head, for which IsTextForm holds.
func parseText(head string, data []byte) (*Profile, error) {
	t := &textProfile{lines: textfile.NewScanner(bytes.NewReader(data)), known: map[Frame]*pprof.Location{}}
	read := t.readFolded
	if debugHeader.MatchString(head) {
		read = t.readDebug
	}
	src, err := read()
	if err != nil {
		return nil, err
	}
	src.Location, src.Function, src.Mapping = t.locations, t.functions, nil
	var file bytes.Buffer
	src.WriteUncompressed(&file) // a Buffer takes every write
	p, err := decode(file.Bytes())
	if err == nil {
		p.Data, p.Warnings = file.Bytes(), append(t.warnings, t.lines.Warnings()...)
	}
	return p, err
}

// A textProfile gathers the frames that a text names.
type textProfile struct {
	lines     *textfile.Scanner
	known     map[Frame]*pprof.Location
	locations []*pprof.Location
	functions []*pprof.Function
	warnings  []string
}

func (t *textProfile) location(name, file string, line int) *pprof.Location {
	key := Frame{Name: name, File: file, Line: line}
	if t.known[key] == nil {
		id := uint64(len(t.known) + 1)
		fn := &pprof.Function{ID: id, Name: name, Filename: file}
		t.known[key] = &pprof.Location{ID: id, Line: []pprof.Line{{Function: fn, Line: int64(line)}}}
		t.locations, t.functions = append(t.locations, t.known[key]), append(t.functions, fn)
	}
	return t.known[key]
}

// readDebug leaves the figures to pprof, which scales them up from the samples.
// It takes the stacks from the comments, which pprof passes over.
func (t *textProfile) readDebug() (*pprof.Profile, error) {
	var figures bytes.Buffer
	var stacks [][]*pprof.Location
	missing := 0
	for t.lines.Scan() {
		line := strings.TrimSpace(t.lines.Text())
		if m := DebugFrame.FindStringSubmatch(line); m != nil && stacks != nil {
			last := len(stacks) - 1
			stacks[last] = append(stacks[last], t.location(m[1], m[2], atoi(m[3])))
		} else if m := debugRecord.FindStringSubmatch(line); m != nil {
			stacks = append(stacks, nil)
			missing -= atoi(m[1] + m[2])
			fmt.Fprintln(&figures, m[0], "0x1") // pprof wants an address
		} else if m := debugHeader.FindStringSubmatch(line); m != nil {
			if figures.Len() > 0 {
				return nil, errConcatenated
			}
			missing = atoi(m[1] + m[2])
			fmt.Fprintln(&figures, m[0])
		} else if strings.HasPrefix(line, "cycles/second=") {
			fmt.Fprintln(&figures, line)
		} else if period, ok := strings.CutPrefix(line, "sampling period="); ok && atoi(period) > 1 {
			t.warnings = append(t.warnings, "the runtime has already scaled these figures by the sampling period of "+period+
				"; go tool pprof does so a second time for the text form, and shows that much more")
		}
	}
	if missing > 0 {
		t.warnings = append(t.warnings, "its records add up to less than its first line says, so a part of it is missing")
	}
	src, err := pprof.ParseData(figures.Bytes())
	if err != nil {
		return nil, err
	}
	if len(src.Sample) != len(stacks) {
		return nil, errors.New("its records do not fit its first line")
	}
	for i, s := range src.Sample {
		s.Location = stacks[i]
	}
	return src, nil
}

// readFolded calls the figures samples, since the form does not say what they count.
func (t *textProfile) readFolded() (*pprof.Profile, error) {
	src := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: SampleCount, Unit: UnitCount}}}
	rootsLast := 0
	for number := 1; t.lines.Scan(); number++ {
		line := strings.TrimSpace(t.lines.Text())
		if line == "" || line[0] == '#' {
			continue
		}
		m := foldedLine.FindStringSubmatch(" " + line) // a stack may be empty
		if m == nil {
			return nil, fmt.Errorf("line %d of its folded stacks does not end in a count", number)
		}
		count, err := strconv.ParseInt(strings.TrimSpace(m[2]), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("line %d of its folded stacks ends in %q, and not in one whole number", number, strings.TrimSpace(m[2]))
		}
		// A struct among a function's type arguments has "; " between its fields.
		names := strings.Split(strings.ReplaceAll(strings.TrimSpace(m[1]), "; ", ", "), ";")
		s := &pprof.Sample{Value: []int64{count}}
		for _, name := range names {
			s.Location = append(s.Location, t.location(perfMark.ReplaceAllString(name, ""), "", 0))
		}
		src.Sample = append(src.Sample, s)
		rootsLast += cmp.Compare(rootRank(names[len(names)-1]), rootRank(names[0]))
	}
	// The root usually comes first, but some versions of fgprof write the leaf first, as pprof does.
	if rootsLast <= 0 {
		for _, s := range src.Sample {
			slices.Reverse(s.Location)
		}
	}
	return src, nil
}

// rootRank is higher the nearer to the root of a stack a function is known to be.
func rootRank(name string) int {
	return slices.Index([]string{"main.main", "runtime.main", "runtime.goexit"}, name)
}

// atoi reads what a pattern has matched. It is 0 for an empty group.
func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}
