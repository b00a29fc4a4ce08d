package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Add has the copy hold an absolute path, all below it, and all that its links
// lead to. If nothing is at the path, the copy holds the folders on the way to
// it. They are there after the next Reset.
func (p *Private) Add(path string) { p.add(filepath.Clean(path), true) }

// add notes path, and if deep what lies below it.
func (p *Private) add(path string, deep bool) {
	parent := filepath.Dir(path)
	if parent == path {
		p.wanted[nameOf(path)] = original{Entry: Entry{Mode: fs.ModeDir}}
		return
	}
	if _, seen := p.added[parent]; !seen {
		p.add(parent, false)
	}
	parent, err := filepath.EvalSymlinks(parent)
	if err != nil {
		return
	}
	path = filepath.Join(parent, filepath.Base(path))
	if info, err := os.Lstat(path); err == nil {
		p.addFound(original{Entry: EntryOf(info), path: path}, deep)
	}
}

// addFound is add for a path that exists and has no link before its last element.
func (p *Private) addFound(found original, deep bool) {
	path := found.path
	if wasDeep, seen := p.added[path]; wasDeep || seen && !deep {
		return
	}
	p.added[path], p.wanted[nameOf(path)] = deep, found
	switch {
	case found.isLink():
		if _, target := readLink(path); !IsSystem(target) {
			// A link to a folder above itself could bring in the whole disk.
			p.add(target, deep && !Within(target, path))
		}
	case !deep:
	case found.Mode.IsRegular() && filepath.Base(path) == ".git":
		p.addLinkedRepository(found)
	case found.Mode.IsDir() && holdsGitObjects(path):
		// They may be gigabytes, and git can read them where they are and write new ones here.
		for _, dir := range []string{"info", "pack"} {
			p.wanted[nameOf(path)+"/"+dir] = original{Entry: found.Entry}
		}
		p.wanted[nameOf(path)+"/info/alternates"] = original{text: filepath.ToSlash(path) + "\n"}
	case found.Mode.IsDir():
		children, _ := os.ReadDir(path) // the user's code could not read it either
		for _, child := range children {
			if info, err := child.Info(); err == nil && !isOurs(child.Name()) {
				p.addFound(original{Entry: EntryOf(info), path: filepath.Join(path, child.Name())}, true)
			}
		}
	}
}

// addLinkedRepository follows the .git file of a worktree or submodule, which names the real folder.
func (p *Private) addLinkedRepository(file original) {
	data, _ := os.ReadFile(file.path)
	dir, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "gitdir: ")
	if !ok {
		return
	}
	dir = resolve(filepath.Dir(file.path), dir)
	file.text = "gitdir: " + p.Path(dir) + "\n"
	p.wanted[nameOf(file.path)] = file
	p.add(dir, true)
	if common, err := os.ReadFile(filepath.Join(dir, "commondir")); err == nil {
		p.add(resolve(dir, strings.TrimSpace(string(common))), true)
	}
}

func holdsGitObjects(dir string) bool {
	_, inside, _ := strings.Cut(filepath.ToSlash(dir), "/.git/")
	return filepath.Base(inside) == "objects" && !strings.Contains(inside, "refs/") // a branch may have that name
}

// readLink returns a link's text, and the absolute path that it stands for.
func readLink(path string) (text, target string) {
	text, _ = os.Readlink(path)
	return text, resolve(filepath.Dir(path), text)
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

var system = regexp.MustCompile(`^/(dev|proc|sys|nix|snap|opt/homebrew|(usr/(local/)?)?(s?bin|lib|lib64|share))(/|$)`)

// IsSystem reports whether an absolute path is that of a device or of installed
// software. Those work only where they are.
func IsSystem(path string) bool {
	return system.MatchString(path) && !Within("/dev/shm", path)
}
