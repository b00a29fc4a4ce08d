package edit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const tidy = `package p

import (
	"fmt"
	_ "image/png"
	"os"
)

// F formats n.
func F(n int) string {
	return fmt.Sprint(n) // as decimal
}

func G(a, b int) {
	if a > b {
		os.Exit(a + b)
	}
}
`

func replace(src, old, text string) Edit {
	i := strings.Index(src, old)
	return Edit{File: "p.go", Start: i, End: i + len(old), Text: text}
}

func apply(src string, changes ...Change) (string, error) {
	files, err := Apply(func(string) ([]byte, error) { return []byte(src), nil }, changes...)
	return string(files["p.go"]), err
}

// layouts are the ways in which people save the same file.
var layouts = map[string]func(string) string{
	"gofmt":            func(s string) string { return s },
	"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":              func(s string) string { return bom + s },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"mixed line ends":  func(s string) string { return strings.Replace(s, "b {\n", "b {\r\n", 1) },
	"untidy":           strings.NewReplacer("\tif a > b {\n\t\tos.Exit(a + b)\n\t}", "  if (a>b) { os.Exit(a+b) }\n\n", "F(n int)", "F( n int )").Replace,
}

func TestHelperIsDeclaredOnce(t *testing.T) {
	const src = "package p\n"
	adds := func(file string) Change {
		return Change{Edits: []Edit{{File: file, Start: len(src), End: len(src), Text: "func helper() {}\n", Declares: "helper"}}}
	}
	files, err := Apply(func(string) ([]byte, error) { return []byte(src), nil }, adds("p/b.go"), adds("p/a.go"), adds("q/a.go"))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{"p/b.go": true, "p/a.go": false, "q/a.go": true} {
		if got := strings.Contains(string(files[file]), "helper"); got != want {
			t.Errorf("%s has the helper: %t, want %t", file, got, want)
		}
	}
}

func TestApplyChangesNothingElse(t *testing.T) {
	edited := strings.NewReplacer("\t\"fmt\"\n", "", "\t\"os\"\n", "\t\"os\"\n\t\"strconv\"\n", "fmt.Sprint", "strconv.Itoa").Replace(tidy)
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			src := layout(tidy)
			got, err := apply(src, Change{
				Edits:   []Edit{replace(src, "fmt.Sprint(n)", "strconv.Itoa( n )")},
				Imports: []Import{{File: "p.go", Path: "strconv"}, {File: "p.go", Path: "unused"}},
			})
			if want := layout(edited); err != nil || got != want {
				t.Fatalf("got %q, %v\nwant %q", got, err, want)
			}
			checkGitApplies(t, src, got)
		})
	}
}

func checkGitApplies(t *testing.T, old, new string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	path := filepath.Join(t.TempDir(), "a file.go")
	if err := os.WriteFile(path, []byte(old), 0o666); err != nil {
		t.Fatal(err)
	}
	git := exec.CommandContext(t.Context(), "git", "-c", "core.autocrlf=false", "apply")
	git.Dir, git.Stdin = filepath.Dir(path), strings.NewReader(Diff("a file.go", []byte(old), []byte(new)))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, out)
	}
	if got, _ := os.ReadFile(path); string(got) != new {
		t.Errorf("git apply gave %q, want %q", got, new)
	}
}

func TestApplyCombines(t *testing.T) {
	at := strings.Index(tidy, "return")
	insert := func(text string) Change { return Change{Edits: []Edit{{File: "p.go", Start: at, End: at, Text: text}}} }
	whole := Change{Edits: []Edit{replace(tidy, "return fmt.Sprint(n)", "return fmt.Sprint(-n)")}}
	part := Change{Edits: []Edit{replace(tidy, "Sprint", "Sprintln")}}

	got, err := apply(tidy, whole, insert("n++\n"), insert("n *= 2\n"), insert("n++\n"), whole)
	if err != nil || !strings.Contains(got, "{\n\tn++\n\tn *= 2\n\treturn fmt.Sprint(-n) //") {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := apply(tidy, whole, part); !errors.Is(err, ErrConflict) {
		t.Errorf("overlapping edits gave %v", err)
	}
	if !Conflicts(whole, part) || Conflicts(whole, whole) || Conflicts(whole, insert("n++\n")) {
		t.Error("Conflicts disagrees with Apply")
	}
	if _, err := apply(tidy, insert("}}")); err == nil {
		t.Error("an edit that breaks the syntax gave no error")
	}
}
