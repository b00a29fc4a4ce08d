package patch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// moving returns a set that edits one file, deletes another and adds a third in a new folder.
func moving(t *testing.T) *Set {
	original := Files{"p.go": []byte(source), "old.go": []byte("package p\n"), "sub/new.go": nil}
	after := Files{"p.go": []byte(strings.Replace(source, `"c"`, `  "z"`, 1)), "old.go": nil, "sub/new.go": []byte("package sub\r\n")}
	set := &Set{Original: original, Patched: after, Steps: []Step{{ID: "1", Round: 1, Base: original, Files: after}}, Diff: Diff(original, after)}
	set, err := Decode(set.Encode())
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestWriteAndGitAgreeOnAddedAndDeletedFiles(t *testing.T) {
	set := moving(t)
	for name, apply := range map[string]func(root string) error{
		"Write": func(root string) error {
			_, err := Write(root, set.Original, set.Patched)
			return err
		},
		"git": func(root string) error {
			git := exec.Command("git", "-c", "core.autocrlf=false", "apply")
			git.Dir, git.Stdin = root, strings.NewReader(set.Diff)
			return git.Run()
		},
	} {
		root := t.TempDir()
		os.WriteFile(filepath.Join(root, "p.go"), set.Original["p.go"], 0o666)
		os.WriteFile(filepath.Join(root, "old.go"), set.Original["old.go"], 0o666)
		if err := apply(root); err != nil {
			t.Fatal(name, err)
		}
		for file, want := range set.Patched {
			if got, _ := os.ReadFile(filepath.Join(root, file)); !Same(got, want) {
				t.Errorf("after %s, %s is %q, want %q", name, file, got, want)
			}
		}
		if written, err := Write(root, set.Original, set.Patched); err != nil || len(written) > 0 {
			t.Errorf("after %s, another Write gives %q, %v", name, written, err)
		}
	}
}

func TestAnAddedFileReplacesNoneOfTheUsers(t *testing.T) {
	root := t.TempDir()
	os.WriteFile(filepath.Join(root, "new.go"), nil, 0o666)
	if _, err := Write(root, Files{"new.go": nil}, Files{"new.go": []byte("package p\n")}); err == nil {
		t.Error("a file that the user has made since was replaced")
	}
}

func TestAWholeTextIsMergedOrRefused(t *testing.T) {
	original := Files{"p.go": []byte(source)}
	first := step(t, "1", 1, original, `"a"`, `"x"`)
	base, _ := Compose(original, []Step{first})
	whole := func(old, new string) Step {
		return Step{ID: "2", Round: 2, Base: base, Files: Files{"p.go": []byte(strings.Replace(string(base["p.go"]), old, new, 1))}}
	}
	files, err := Compose(original, []Step{whole(`"c"`, `  "z"`)})
	if want := strings.Replace(source, `"c"`, `  "z"`, 1); err != nil || string(files["p.go"]) != want {
		t.Errorf("without the first step, got %v and\n%s", err, files["p.go"])
	}
	if _, err := Compose(original, []Step{whole(`"x"`, `"y"`)}); !errors.Is(err, ErrDepends) {
		t.Errorf("an edit of a line that a missing step wrote gives %v", err)
	}
}
