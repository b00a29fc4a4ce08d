package gitrev

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// A Patch is a unified diff and the place that its paths start from.
type Patch struct {
	// Base is the folder that Files are relative to. They hold both names of a renamed file.
	Base  string
	Files []string

	name  string
	strip string
	// saved and unix are files that hold the patch with its own line ends, and without CRLF.
	saved, unix string
	// converted is set where the CRLFs came from saving the patch, and not from the files in it.
	converted bool
}

// ReadPatch reads a patch for the tree around dir. Its paths may start at dir or
// any folder above, with or without a/ and b/.
func ReadPatch(ctx context.Context, name, dir string, tmp *scratch.Dir) (*Patch, error) {
	p := &Patch{name: name}
	if err := p.decode(tmp); err != nil {
		return nil, problem.New("cannot read the patch: %v", err).Advise(giveADiff)
	}
	best := -1
	var complaint string
	for _, strip := range []string{"-p1", "-p0"} {
		var files []string
		// Of a rename or a copy, git gives the new name only; in reverse, the old.
		for _, direction := range []string{"--no-reverse", "--reverse"} {
			res, err := apply(ctx, tmp.Temp(), "--numstat", "-z", direction, strip, p.unix)
			if err != nil {
				return nil, err
			}
			complaint = cmp.Or(complaint, string(res.Stderr))
			for record := range strings.SplitSeq(string(res.Stdout), "\x00") {
				fields := strings.SplitN(record, "\t", 3) // added, removed, name
				if len(fields) == 3 && filepath.IsLocal(fields[2]) {
					files = append(files, fields[2])
				}
			}
		}
		slices.Sort(files)
		files = slices.Compact(files)
		for base, last := dir, ""; base != last && len(files) > 0; base, last = filepath.Dir(base), base {
			if n := fit(base, files); n > best {
				best, p.Base, p.Files, p.strip = n, base, files, strip
			}
		}
	}
	if len(p.Files) == 0 && complaint != "" {
		return nil, problem.New("git cannot read %s as a patch", name).Showing(complaint).Advise(giveADiff)
	}
	if len(p.Files) == 0 {
		return nil, problem.New("%s names no file at or below the folder that it starts from", name).Advise(giveADiff)
	}
	return p, nil
}

const giveADiff = "Give -patch a unified diff, such as git diff writes without --word-diff or --stat."

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// No line of a plain patch starts with a colour, though the text that it adds may hold one.
	colouredLine = regexp.MustCompile(`(?m)^\x1b\[`)
	// git ends this line with a bare newline even in the patch of a CRLF file.
	convertedHeader = regexp.MustCompile(`(?m)^\+\+\+ .*\r$`)
)

// decode writes the patch to scratch files, in the form that git reads.
func (p *Patch) decode(tmp *scratch.Dir) error {
	f, err := os.Open(p.name)
	if err != nil {
		return err
	}
	defer f.Close()
	raw, err := textfile.ReadAll(f)
	if err != nil {
		return err
	}
	text, err := textfile.ReadAll(textfile.Decode(bytes.NewReader(raw)))
	if err != nil {
		return err
	}
	if colouredLine.Match(text) {
		text = colour.ReplaceAll(text, nil)
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	p.converted = convertedHeader.Match(text)
	if p.saved, err = tmp.Write("patch", text); err != nil {
		return err
	}
	p.unix, err = tmp.Write("patch", bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	return err
}

// fit scores a folder as the one that files start from. A file that is there
// outweighs any that would be new, which count by the depth of their folder if that is there.
func fit(base string, files []string) int {
	const present = 1 << 16
	score := 0
	for _, file := range files {
		path := filepath.Join(base, file)
		if _, err := os.Stat(path); err == nil {
			score += present
		} else if _, err := os.Stat(filepath.Dir(path)); err == nil {
			score += 1 + strings.Count(file, "/")
		}
	}
	return score
}

// apply runs git apply in dir, as it works outside any repository.
func apply(ctx context.Context, dir string, args ...string) (proc.Result, error) {
	r := &Repo{Root: dir, env: []string{"GIT_DIR=" + filepath.Join(dir, ".no-repository")}}
	return r.run(ctx, append([]string{"apply", "--whitespace=nowarn"}, args...)...)
}

// Apply applies the patch in dir, a scratch copy of all or part of Base.
func (p *Patch) Apply(ctx context.Context, dir string) error {
	attempts := [][]string{{p.strip, p.saved}, {p.strip, p.unix}, {p.strip, "--ignore-whitespace", p.unix}}
	if p.converted {
		attempts[0], attempts[1] = attempts[1], attempts[0]
	}
	var complaint string
	for _, args := range attempts {
		res, err := apply(ctx, dir, args...)
		if err != nil || res.OK() {
			return err
		}
		complaint = string(res.Stderr)
	}
	advice := "Your files are unchanged. The patch must be made against the working tree as it is now, with lines of context (not -U0)."
	if res, err := apply(ctx, dir, "--check", "--reverse", p.strip, p.unix); err == nil && res.OK() {
		advice = fmt.Sprintf("It is already applied. Compare with a revision instead, or undo it first with git apply -R %s.", problem.Quote(p.name))
	}
	return problem.New("the patch %s does not apply", p.name).Showing(complaint).Advise("%s", advice)
}
