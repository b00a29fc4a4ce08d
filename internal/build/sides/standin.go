package sides

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A standIn is a scratch folder that holds another version of a tree of the user's.
type standIn struct {
	user         *gotool.Tool
	origin, root string // the user's tree, and this one
	// base holds root, and stand-ins for the folders above it.
	base string
	// digests holds, by path, the digest that a go.mod or go.work had before it was redirected.
	digests map[string]string
}

func newStandIn(user *gotool.Tool, origin string) (*standIn, error) {
	s := &standIn{user: user, origin: origin, base: user.Scratch.Path("tree"), digests: map[string]string{}}
	return s, s.linkParents()
}

// linkParents makes the folders above root, with links to what the user has beside the tree.
func (s *standIn) linkParents() (err error) {
	// As far up as a relative path in a benchmark is likely to lead, and as far as the workspace.
	parents := 3
	if work := filepath.Dir(s.user.GOWORK); tree.Within(work, s.origin) {
		parents = max(parents, 1+strings.Count(rebase(s.origin, work, "."), string(filepath.Separator)))
	}
	s.root, err = tree.StandIn(s.base, s.origin, parents)
	return err
}

// unlinkParents removes those links.
func (s *standIn) unlinkParents() {
	for dir := filepath.Dir(s.root); tree.Within(s.base, dir); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

// rebase returns the path that stands to the folder to as path does to from.
func rebase(path, from, to string) string {
	rel, _ := filepath.Rel(from, path)
	return filepath.Join(to, rel)
}

// open opens the project as the go command would in the user's folder, if the tree there were this one.
func (s *standIn) open(ctx context.Context, env, flags, patterns []string) (variant.Variant, error) {
	work, err := s.placeWorkspace()
	if err != nil {
		return variant.Variant{}, err
	}
	if filepath.IsAbs(os.Getenv("GOWORK")) {
		env = append(slices.Clip(env), "GOWORK="+work)
	}
	p, err := project.Move{Go: s.user, From: s.origin, To: s.root, Prepare: s.redirectModules}.Open(ctx, env, flags, patterns)
	return variant.Of(p), err
}

// counterpart returns where a path of the user's should lead on this side: into
// the stand-in if it leads into the user's tree, by whatever links, or else where it did.
func (s *standIn) counterpart(path string) string {
	result := path
	// The outermost folder that is in the tree counts. Links below it are the tree's own, and may differ here.
	for dir, last := path, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		if real, err := filepath.EvalSymlinks(dir); err == nil && tree.Within(s.origin, real) {
			result = rebase(path, dir, rebase(real, s.origin, s.root))
		}
	}
	return result
}

// redirect returns what to write in place of a path, so that from dir it leads
// to the counterpart of where it led from the user's folder.
func (s *standIn) redirect(path, dir, userDir string) string {
	if filepath.IsAbs(path) {
		if want := s.counterpart(filepath.Clean(path)); want != filepath.Clean(path) {
			return want
		}
		return path
	}
	now := filepath.Join(dir, path)
	if tree.Within(s.root, now) {
		return path
	}
	return s.counterpart(filepath.Join(userDir, path))
}

// redirectLinks keeps the symbolic links in the stand-in from leading back into the user's tree.
func (s *standIn) redirectLinks() error {
	return filepath.WalkDir(s.root, func(link string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		target, err := os.Readlink(link)
		if err != nil {
			return err
		}
		dir := filepath.Dir(link)
		want := s.redirect(target, dir, rebase(dir, s.root, s.origin))
		// A link to its own original was lent on purpose.
		if want == target || want == link {
			return nil
		}
		if err := os.Remove(link); err != nil {
			return err
		}
		return os.Symlink(want, link)
	})
}

// check fails if the side would be built from the user's tree, whatever leads there.
// The files in lent are known to be the user's.
func (s *standIn) check(in *inputs, lent []string) error {
	var strays []string
	for _, pkg := range in.packages {
		paths := in.editable(pkg)
		if len(paths) > 0 && pkg.Module != nil {
			paths = append(paths, pkg.Module.GoMod)
		}
		if pkg.isNative() && len(paths) > 0 {
			paths = slices.Concat(paths, in.searchPaths(pkg), in.Includes(pkg.Dir))
		}
		for _, path := range paths {
			real, err := filepath.EvalSymlinks(path)
			if err != nil || tree.Within(s.base, real) {
				continue
			}
			isLent := slices.ContainsFunc(lent, func(dir string) bool { return tree.Within(dir, path) })
			if tree.Within(s.origin, real) && !isLent {
				strays = append(strays, real)
			}
		}
	}
	if len(strays) == 0 {
		return nil
	}
	slices.Sort(strays)
	return problem.New("the build would read files of the working tree in place of that side's own").Showing(strings.Join(slices.Compact(strays), "\n")).
		Advise("Nothing was measured. Commit them, or make the path that leads to them relative, as ${SRCDIR}/include is in a #cgo line. %s", useBinaries)
}

const useBinaries = "Or build each side yourself with go test -c, and compare the two test binaries."

// searchPaths returns the absolute paths in the flags that a package's C compiler and linker get.
func (in *inputs) searchPaths(p *listed) []string {
	tool := in.Project.Go
	flags := slices.Concat(p.CgoCFLAGS, p.CgoCPPFLAGS, p.CgoCXXFLAGS, p.CgoLDFLAGS)
	for _, list := range []string{tool.CGO_CFLAGS, tool.CGO_CPPFLAGS, tool.CGO_CXXFLAGS, tool.Getenv("CGO_LDFLAGS"), in.Flag("asmflags")} {
		flags = append(flags, gotool.SplitGOFLAGS(list)...)
	}
	for _, name := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"} {
		flags = append(flags, filepath.SplitList(tool.Getenv(name))...)
	}
	var paths []string
	for _, flag := range flags {
		// The path is the whole word, or follows an option such as -I or -isystem.
		path := flag
		if strings.HasPrefix(flag, "-") {
			path = flag[max(0, strings.IndexAny(flag, `/\`)):]
		}
		if filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}
