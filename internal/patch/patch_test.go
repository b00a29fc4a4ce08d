package patch

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

const source = `package p

func a() string { return "a" }

func b() string { return "b" }

func c() string { return "c" }
`

func step(t *testing.T, id string, round int, base Files, old, new string, imports ...string) Step {
	t.Helper()
	at := strings.Index(string(base["p.go"]), old)
	if at < 0 {
		t.Fatalf("no %q in the base", old)
	}
	change := edit.Change{Edits: []edit.Edit{{File: "p.go", Start: at, End: at + len(old), Text: new}}}
	for _, path := range imports {
		change.Imports = append(change.Imports, edit.Import{File: "p.go", Path: path})
	}
	return Step{ID: id, Round: round, Base: base, Changes: []edit.Change{change}}
}

// threeSteps has a first round that adds an import and lines, and a second that uses the import and edits those lines.
func threeSteps(t *testing.T) *Set {
	original := Files{"p.go": []byte(source)}
	first := step(t, "1", 1, original, `return "a"`, "\nn := 1\nreturn strconv.Itoa(n)\n", "strconv")
	base, err := Compose(original, []Step{first})
	if err != nil {
		t.Fatal(err)
	}
	set := &Set{Original: original, Steps: []Step{first, step(t, "2", 2, base, `"c"`, "strconv.Itoa(3)"), step(t, "3", 2, base, "n := 1", "n := 2")}}
	if set.Patched, err = Compose(original, set.Steps); err != nil {
		t.Fatal(err)
	}
	return set
}

func TestALaterStepAloneMovesAndBringsItsImport(t *testing.T) {
	set, err := Decode(threeSteps(t).Encode())
	if err != nil {
		t.Fatal(err)
	}
	files, err := set.Only([]string{"2"})
	want := strings.NewReplacer("package p\n", "package p\n\nimport \"strconv\"\n", `"c"`, "strconv.Itoa(3)").Replace(source)
	if err != nil || string(files["p.go"]) != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, files["p.go"], want)
	}
	if all := string(set.Patched["p.go"]); !strings.Contains(all, "n := 2") || !strings.Contains(all, "Itoa(3)") {
		t.Errorf("the whole patch lacks a step:\n%s", all)
	}
}

func TestAStepNeedsTheOneWhoseLinesItEdits(t *testing.T) {
	set := threeSteps(t)
	if _, err := Compose(set.Original, set.Steps[2:]); !errors.Is(err, ErrDepends) {
		t.Errorf("got %v, want ErrDepends", err)
	}
}

func TestOriginalLine(t *testing.T) {
	original, edited := "a\nb\nc\nd\ne\n", "new\nnew2\na\nB1\nB2\nc\ne\n"
	for line, want := range map[int][2]any{1: {1, false}, 3: {1, true}, 4: {2, false}, 5: {2, false}, 6: {3, true}, 7: {5, true}} {
		if got, exact := OriginalLine([]byte(original), []byte(edited), line); [2]any{got, exact} != want {
			t.Errorf("line %d maps to %d, %v; want %v", line, got, exact, want)
		}
	}
}

// A source file above the module may be that of a replaced one, which apply checks.
func TestDecodeRefusesWhatIsNoSourceOfAProject(t *testing.T) {
	for _, path := range []string{"/etc/p.go", ".git/config", "../.profile"} {
		if _, err := Decode((&Set{Original: Files{path: []byte("x")}}).Encode()); err == nil {
			t.Errorf("%s was accepted", path)
		}
	}
}

func TestWrite(t *testing.T) {
	original, patched := Files{"a.go": []byte("a"), "b.go": []byte("b")}, Files{"a.go": []byte("A"), "b.go": []byte("B")}
	for name, test := range map[string]struct {
		a, b  string
		mode  os.FileMode
		want  string
		fails bool
	}{
		"as read":          {"a", "b", 0o640, "AB", false},
		"killed halfway":   {"A", "b", 0o640, "AB", false},
		"one was edited":   {"a", "mine", 0o640, "amine", true},
		"one is read-only": {"a", "b", 0o440, "ab", true},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			os.WriteFile(filepath.Join(root, "a.go"), []byte(test.a), 0o640)
			os.WriteFile(filepath.Join(root, "b.go"), []byte(test.b), test.mode)
			_, err := Write(root, original, patched)
			a, _ := os.ReadFile(filepath.Join(root, "a.go"))
			b, _ := os.ReadFile(filepath.Join(root, "b.go"))
			if string(a)+string(b) != test.want || (err != nil) != test.fails {
				t.Errorf("the files hold %q and %q, with error %v", a, b, err)
			}
			if entries, _ := os.ReadDir(root); len(entries) != 2 {
				t.Errorf("%d files are left", len(entries))
			}
			if info, _ := os.Stat(filepath.Join(root, "b.go")); runtime.GOOS != "windows" && info.Mode().Perm() != test.mode {
				t.Errorf("the mode is now %v", info.Mode())
			}
		})
	}
}

func TestWriteKeepsASymlink(t *testing.T) {
	root := t.TempDir()
	real := filepath.Join(t.TempDir(), "real.go")
	os.WriteFile(real, []byte("a"), 0o644)
	if err := os.Symlink(real, filepath.Join(root, "a.go")); err != nil {
		t.Skip(err)
	}
	_, err := Write(root, Files{"a.go": []byte("a")}, Files{"a.go": []byte("A")})
	if text, _ := os.ReadFile(real); err != nil || string(text) != "A" {
		t.Errorf("the link's target holds %q, with error %v", text, err)
	}
}
