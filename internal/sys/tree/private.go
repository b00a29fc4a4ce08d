package tree

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// A Private is a copy of some of the user's files, for their code to run in.
// Each lies at its absolute path below one folder, so a path such as ../x leads
// where it did, and no link in the copy leads to a file of the user's.
//
// Add what is needed, then Reset before each run. It is not safe for concurrent use.
type Private struct {
	base     string
	wanted   map[string]original // by name within base
	added    map[string]bool     // by the user's path; true if with all below it
	replaced map[string][]byte
	clean    Tree // the copy after the latest Reset
}

// An original is what an entry of the copy is made from.
type original struct {
	Entry
	path string
	text string // if not empty, the file's content in the copy
}

// NewPrivate returns an empty copy, which Reset will make in the folder base.
func NewPrivate(base string) *Private {
	return &Private{base: base, wanted: map[string]original{}, added: map[string]bool{}}
}

// Path returns where the copy has one of the user's absolute paths.
func (p *Private) Path(path string) string { return filepath.Join(p.base, nameOf(path)) }

// nameOf is an absolute path's key in a Tree of the copy: home/me/x, or C/Users/me/x.
func nameOf(path string) string {
	volume := filepath.VolumeName(path)
	return strings.TrimLeft(filepath.ToSlash(strings.TrimSuffix(volume, ":")+path[len(volume):]), "/")
}

// Reset makes the copy hold what was added, but for the files in replaced, where
// nil deletes one. After the first time it copies only what was changed.
func (p *Private) Reset(replaced map[string][]byte) error {
	if err := p.reset(replaced); err != nil {
		return problem.New("cannot copy your files to a scratch folder: %v", err).
			Advise("Your code runs only in that copy, so your files are unchanged. To put the copy elsewhere, set GOTMPDIR.")
	}
	return nil
}

func (p *Private) reset(replaced map[string][]byte) error {
	stale := p.read().ChangedSince(p.clean)
	for name := range p.wanted {
		if _, copied := p.clean[name]; !copied && name != "" {
			stale = append(stale, name)
		}
	}
	for path := range p.replaced {
		stale = append(stale, nameOf(path))
	}
	if len(stale)+len(replaced) == 0 {
		return nil
	}
	slices.Sort(stale) // folders before their contents
	if err := p.restore(slices.Compact(stale)); err != nil {
		return err
	}
	for path, data := range replaced {
		if err := p.replace(nameOf(path), data); err != nil {
			return err
		}
	}
	p.replaced, p.clean = replaced, p.read()
	return nil
}

func (p *Private) read() Tree { return read(p.base, NoLimit, true) }

// restore puts the named entries back as the user has them.
func (p *Private) restore(names []string) error {
	if err := os.MkdirAll(p.base, 0o777); err != nil {
		return err
	}
	var files []string
	for _, name := range names {
		from, wanted := p.wanted[name]
		path := filepath.Join(p.base, name)
		info, err := os.Lstat(path)
		switch {
		case err != nil: // there is nothing to remove
		case info.IsDir() && from.Mode.IsDir():
			os.Chmod(path, 0o755)
		default:
			if err := scratch.RemoveAll(path); err != nil {
				return err
			}
		}
		if from.Mode.IsDir() {
			if err := os.MkdirAll(path, 0o755); err != nil {
				return err
			}
		} else if wanted {
			files = append(files, name)
		}
	}
	// Neighbours go to one worker, because writers in one folder wait for each other.
	const batch = 256
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(files, batch) {
		group.Go(func() error {
			for _, name := range some {
				if err := p.place(p.wanted[name], filepath.Join(p.base, name)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// place makes one entry that is not a folder.
func (p *Private) place(from original, path string) error {
	switch {
	case from.text != "":
		return os.WriteFile(path, []byte(from.text), 0o666)
	case from.Mode.IsRegular():
		return from.copyFile(from.path, path)
	case !from.isLink(): // a socket, pipe or device holds nothing to lose
		return os.Symlink(from.path, path)
	}
	text, target := readLink(from.path)
	if _, copied := p.wanted[nameOf(target)]; !copied && IsSystem(target) {
		return os.Symlink(target, path)
	}
	if filepath.IsAbs(text) {
		text = p.Path(target)
	}
	return os.Symlink(text, path)
}

// replace writes or, for nil, deletes a file. It follows no link out of the copy.
func (p *Private) replace(name string, data []byte) error {
	root, err := os.OpenRoot(p.base)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(name); err != nil || data == nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if err := root.WriteFile(name, data, 0o666); err != nil {
		return err
	}
	// A write within the same tick of the clock must show.
	return root.Chtimes(name, time.Time{}, time.Now().Add(-time.Minute))
}

// Written is Tree.Written for what has changed since Reset, by path from the user's folder dir.
func (p *Private) Written(dir string) map[string]string {
	written := map[string]string{}
	for name, state := range p.read().Written(p.base, p.clean) {
		// Even git status writes there.
		if !strings.Contains(name+"/", "/.git/") {
			rel, _ := filepath.Rel(p.Path(dir), filepath.Join(p.base, name))
			written[filepath.ToSlash(rel)] = state
		}
	}
	return written
}
