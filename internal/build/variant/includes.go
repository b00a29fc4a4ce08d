package variant

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

// Go's build cache knows only the files in a package's own folder. After an edit
// to a header elsewhere it hands back the old object. So a digest of all that the
// package includes is added, as a comment, to one of its Go files.
//
// A static library needs none of this: every binary is linked afresh.

// stampIncludes returns v with a digest in each package that includes files from outside its folder.
func (v Variant) stampIncludes() (Variant, error) {
	stamped := map[string][]byte{}
	for _, pkg := range v.Project.Native {
		digest, _ := v.digestIncludes(pkg)
		names := slices.Concat(pkg.GoFiles, pkg.CgoFiles)
		if digest == "" || len(names) == 0 {
			continue
		}
		path := filepath.Join(pkg.Dir, names[0])
		source, err := v.ReadFile(path)
		if err != nil {
			return v, err
		}
		stamped[path] = fmt.Appendf(slices.Clip(source), "\n// includes %s\n", digest)
	}
	return v.With(stamped), nil
}

// Includes lists the files that the package in dir includes, beyond those that go list names.
func (v Variant) Includes(dir string) []string {
	i := slices.IndexFunc(v.Project.Native, func(pkg *gotool.Package) bool { return pkg.Dir == dir })
	if i < 0 {
		return nil
	}
	_, files := v.digestIncludes(v.Project.Native[i])
	return files
}

// directive matches what brings in another file. The name is empty where a macro gives it.
var directive = regexp.MustCompile(`(?:#\s*(?:include|include_next|import|embed)|\.include|\.incbin)\b\s*(?:\\?["<]([^">\\]+)|[A-Z_]\w*\s*(?:\(|/|$))`)

// digestIncludes follows the package's #include lines, whatever #if they stand
// under. It returns "" if they lead to no file that the build cache would miss.
// The system's headers are taken not to change.
func (v Variant) digestIncludes(pkg *gotool.Package) (digest string, files []string) {
	var queue []string
	queued := map[string]bool{}
	follow := func(name string, dirs ...string) {
		for _, dir := range dirs {
			if path := resolve(dir, name); !queued[path] {
				queue, queued[path] = append(queue, path), true
			}
		}
	}
	for _, name := range slices.Concat(pkg.CgoFiles, pkg.CFiles, pkg.CXXFiles, pkg.MFiles, pkg.SFiles, pkg.HFiles) {
		follow(name, pkg.Dir)
	}
	known := len(queue)
	dirs, forced := v.includeFlags(pkg)
	for _, name := range forced {
		follow(name, dirs...)
	}
	var missed []byte
	for i := 0; i < len(queue); i++ {
		read := v.ReadFile
		if i >= known {
			read = os.ReadFile // the C compiler knows of no overlay
		}
		source, err := read(queue[i])
		if err != nil {
			continue // the file is in another of the folders
		}
		if i >= known {
			missed = fmt.Appendf(missed, "%d %x\n", i, sha256.Sum256(source))
			files = append(files, queue[i])
		}
		for _, name := range includedBy(source) {
			if name == "" {
				return thisRun, files // only the compiler can tell, so it must run
			}
			follow(name, filepath.Dir(queue[i]))
			follow(name, dirs...)
		}
	}
	if missed == nil {
		return "", nil
	}
	return fmt.Sprintf("%x", sha256.Sum256(missed)), files
}

// thisRun is a digest that no earlier run has used.
var thisRun = rand.Text()

func includedBy(source []byte) []string {
	var names []string
	for line := range bytes.Lines(source) {
		// The pattern is too slow for every line of an amalgamation such as SQLite's.
		if !bytes.ContainsAny(line, "#") && !bytes.Contains(line, []byte(".inc")) {
			continue
		}
		if match := directive.FindSubmatch(line); match != nil {
			names = append(names, string(match[1]))
		}
	}
	return names
}

var includeFlag = regexp.MustCompile(`^-(I|iquote|isystem|idirafter|include|imacros)=?(.*)`)

// includeFlags returns the folders in which includes are looked for, and the names that flags include.
func (v Variant) includeFlags(pkg *gotool.Package) (dirs, forced []string) {
	tool := v.Project.Go
	words := slices.Concat(pkg.CgoCPPFLAGS, pkg.CgoCFLAGS, pkg.CgoCXXFLAGS)
	for _, list := range []string{tool.CGO_CPPFLAGS, tool.CGO_CFLAGS, tool.CGO_CXXFLAGS, v.Flag("asmflags")} {
		words = append(words, gotool.SplitGOFLAGS(list)...)
	}
	dirs = []string{pkg.Dir}
	for _, key := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"} {
		dirs = append(dirs, filepath.SplitList(tool.Getenv(key))...)
	}
	for i, word := range words {
		match := includeFlag.FindStringSubmatch(word)
		if match == nil {
			continue
		}
		value := match[2]
		if value == "" && i+1 < len(words) {
			value = words[i+1]
		}
		if match[1] == "include" || match[1] == "imacros" {
			forced = append(forced, value)
		} else {
			dirs = append(dirs, resolve(pkg.Dir, value))
		}
	}
	return dirs, forced
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
