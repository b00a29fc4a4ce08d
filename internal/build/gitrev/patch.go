package gitrev

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// A Patch is a unified diff and the place that its paths start from.
type Patch struct {
	// Base is the folder that Files are relative to.
	Base  string
	Files []string

	name  string
	strip string
	// spellings are files that hold the patch as saved, and with other line ends.
	spellings []string
}

// ReadPatch reads a patch for the tree around dir. Its paths may start at dir or
// any folder above, with or without a/ and b/.
func ReadPatch(ctx context.Context, name, dir string, tmp *scratch.Dir) (*Patch, error) {
	p := &Patch{name: name}
	if err := p.spell(tmp); err != nil {
		return nil, problem.New("cannot read the patch: %v", err).Advise("Give -patch a unified diff, such as git diff writes.")
	}
	best, complaint := -1, ""
	for _, strip := range []string{"-p1", "-p0"} {
		res, err := run(ctx, tmp.Temp(), outsideRepository(tmp.Temp()), "apply", "--numstat", "-z", strip, p.spellings[1])
		if err != nil {
			return nil, err
		}
		if !res.OK() {
			complaint = string(res.Stderr)
			continue
		}
		var files []string
		for record := range strings.SplitSeq(string(res.Stdout), "\x00") {
			if fields := strings.SplitN(record, "\t", 3); len(fields) == 3 && filepath.IsLocal(fields[2]) {
				files = append(files, fields[2])
			}
		}
		for base, last := dir, ""; base != last; base, last = filepath.Dir(base), base {
			if n := fit(base, files); n > best {
				best, p.Base, p.Files, p.strip = n, base, files, strip
			}
		}
	}
	if len(p.Files) == 0 {
		return nil, problem.New("%s is not a patch that changes a file here", name).Showing(complaint).Advise("Give -patch a unified diff, such as git diff writes.")
	}
	return p, nil
}

func (p *Patch) spell(tmp *scratch.Dir) error {
	f, err := os.Open(p.name)
	if err != nil {
		return err
	}
	defer f.Close()
	raw, err := textfile.ReadAll(f)
	if err != nil {
		return err
	}
	saved, err := textfile.ReadAll(textfile.Decode(bytes.NewReader(raw)))
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(saved, []byte("\n")) {
		saved = append(saved, '\n')
	}
	unix := bytes.ReplaceAll(saved, []byte("\r\n"), []byte("\n"))
	for _, text := range [][]byte{saved, unix} {
		path, err := tmp.Write("patch", text)
		if err != nil {
			return err
		}
		p.spellings = append(p.spellings, path)
	}
	return nil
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

func outsideRepository(dir string) []string {
	return []string{"GIT_DIR=" + filepath.Join(dir, ".no-repository")}
}

// Apply applies the patch in dir, a scratch copy of all or part of Base.
func (p *Patch) Apply(ctx context.Context, dir string) error {
	attempts := [][]string{{p.spellings[0]}, {p.spellings[1]}, {"--ignore-whitespace", p.spellings[1]}}
	var complaint string
	for _, attempt := range attempts {
		res, err := run(ctx, dir, outsideRepository(dir), append([]string{"apply", "--whitespace=nowarn", p.strip}, attempt...)...)
		if err != nil || res.OK() {
			return err
		}
		complaint = string(res.Stderr)
	}
	advice := "Your files are unchanged. Make the patch against the working tree as it is now."
	if res, _ := run(ctx, dir, outsideRepository(dir), "apply", "--check", "--reverse", p.strip, p.spellings[1]); res.OK() {
		advice = fmt.Sprintf("It is already applied. Compare with a revision instead, or undo it first with git apply -R %s.", problem.Quote(p.name))
	}
	return problem.New("the patch %s does not apply", p.name).Showing(complaint).Advise("%s", advice)
}
