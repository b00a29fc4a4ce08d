package replay

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

const (
	writeHelper = `
// witnessWrite writes a file, until the test ends.
func witnessWrite(t *testing.T, path, text string) {
	if before, err := os.ReadFile(path); err == nil {
		t.Cleanup(func() { os.WriteFile(path, before, 0666) })
	}
	if err := os.WriteFile(path, []byte(text), 0666); err != nil {
		t.Fatal(err)
	}
}
`
	filesHelper = `
func witnessFiles(dir string) map[string]string {
	files := map[string]string{}
	filepath.Walk(dir, func(path string, _ os.FileInfo, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			files[%q+path[len(dir):]] = string(data)
		}
		return nil
	})
	return files
}
`
)

func (w *witness) source() string {
	var code strings.Builder
	last := w.story[len(w.story)-1].call
	fmt.Fprintf(&code, "// These are calls of %s (%s), with other data.\n", strings.Join(w.story.tests(), " and "), last.Place)
	if w.lacks {
		code.WriteString("// A part could not be written as Go. Fill it in where a comment says so.\n")
	}
	code.WriteString("func TestWitness(t *testing.T) {\n")
	if w.usesTemp {
		code.WriteString("dir := t.TempDir()\n")
	}
	code.WriteString(w.withoutUnused(w.body.String()) + "}\n")
	if w.writesFiles {
		w.imports["os"] = ""
		code.WriteString(writeHelper)
	}
	if w.key.Kind == harness.Written {
		w.imports["os"], w.imports["path/filepath"] = "", ""
		fmt.Fprintf(&code, filesHelper, player.TempMark)
	}
	source := fmt.Sprintf("package %s\n\nimport (\n%s)\n\n%s", w.packageName, w.importLines(code.String()), &code)
	if formatted, err := format.Source([]byte(source)); err == nil {
		return string(formatted)
	}
	return source
}

// withoutUnused uses the variables that were declared for steps which the witness stops short of.
func (w *witness) withoutUnused(body string) string {
	for _, name := range slices.Compact(regexp.MustCompile(`\b(v|err)\d+\b`).FindAllString(body, -1)) {
		mentions := regexp.MustCompile(`\b` + name + `\b`)
		isDeclared := regexp.MustCompile(`(?m)^[\w, ]*\b` + name + `\b[\w, ]* := `).MatchString(body)
		if isDeclared && len(mentions.FindAllString(body, 2)) == 1 {
			body += "_ = " + name + "\n"
		}
	}
	return body
}

// importLines imports those of the packages that the code mentions.
func (w *witness) importLines(code string) string {
	var lines strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(w.imports)) {
		alias := w.imports[importPath]
		name := alias
		if name == "" {
			name = w.nameOfPackage(importPath)
		}
		mentioned := regexp.MustCompile(`(^|[^\w."])` + regexp.QuoteMeta(name) + `\.[A-Z]`).MatchString(code)
		if importPath != "" && name != w.packageName && mentioned {
			fmt.Fprintln(&lines, alias, strconv.Quote(importPath))
		}
	}
	return lines.String()
}

var versionSuffix = regexp.MustCompile(`[./]v\d+$`)

func (w *witness) nameOfPackage(importPath string) string {
	if pkg := w.Sides[oldSide].Project.Package(importPath); pkg != nil {
		return pkg.Name
	}
	return strings.TrimPrefix(path.Base(versionSuffix.ReplaceAllString(importPath, "")), "go-")
}
