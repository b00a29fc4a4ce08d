package sides

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// noteDifferences adds to Files all that differs between two trees, at or below name.
func (m *maker) noteDifferences(old, new *standIn, name string) {
	oldInfo, _ := os.Stat(filepath.Join(old.root, name))
	newInfo, _ := os.Stat(filepath.Join(new.root, name))
	if os.SameFile(oldInfo, newInfo) {
		return // one is a link to the other
	}
	oldContent, oldEntries := old.content(name)
	newContent, newEntries := new.content(name)
	if oldContent != newContent {
		m.Files = append(m.Files, m.Variants[New].Project.Rel(filepath.Join(new.root, name)))
	}
	for _, entry := range slices.Compact(slices.Sorted(slices.Values(append(oldEntries, newEntries...)))) {
		ours := entry == ".pitstop" || strings.HasPrefix(entry, scratch.Prefix)
		if entry != ".git" && !ours {
			m.noteDifferences(old, new, filepath.Join(name, entry))
		}
	}
}

// content returns a file's digest, where a link to a folder leads, or the names in a folder.
func (s *standIn) content(name string) (content string, entries []string) {
	path := filepath.Join(s.root, name)
	if digest, redirected := s.digests[path]; redirected {
		return digest, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", nil
	}
	if info.Mode().IsRegular() {
		return tree.Digest(path), nil
	}
	// A link to a folder is not followed, since it may lead in a circle.
	if real, _ := filepath.EvalSymlinks(path); real != path {
		if tree.Within(s.root, real) {
			return rebase(real, s.root, s.origin), nil
		}
		return real, nil
	}
	if info.IsDir() {
		inside, _ := os.ReadDir(path)
		for _, entry := range inside {
			entries = append(entries, entry.Name())
		}
	}
	return "", entries
}

// itself stands for the user's own tree in noteDifferences.
func itself(root string) *standIn { return &standIn{origin: root, root: root} }
