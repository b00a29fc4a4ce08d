package vet

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for pitstop as a -vettool.
func TestMain(m *testing.M) {
	if !AsTool(os.Args[1:]) {
		m.Run()
	}
}

func TestOwnCommandsAreNotTheGoCommand(t *testing.T) {
	for _, line := range []string{"", "vet", "-version", "diagnose vet.cfg", "-C dir show vet.cfg", "tune . -- -flags"} {
		if calledByGo(strings.Fields(line)) {
			t.Errorf("pitstop %s was taken for a call by go vet", line)
		}
	}
}

// colliding has two fixes for one loop.
const colliding = `
func Sizes(s string) (sizes []int) {
	for _, word := range strings.Fields(s) {
		sizes = append(sizes, len(word))
	}
	return sizes
}
`

// summarized has a fix that is safe only by the summary of another package, which must reach it as a fact.
const summarized = `package m

import "example.com/m/price"

type Order struct {
	Cents int
	Note  [600]byte
}

func Total(orders []Order) (total int) {
	for _, o := range orders {
		total += price.Taxed(o.Cents)
	}
	return total
}
`

func TestAsVetTool(t *testing.T) {
	dir := t.TempDir()
	source := filepath.Join(dir, "m.go")
	for path, text := range map[string]string{
		filepath.Join(dir, "go.mod"):            "module example.com/m\n\ngo 1.22\n",
		filepath.Join(dir, "total.go"):          summarized,
		filepath.Join(dir, "price", "price.go"): "package price\n\nfunc Taxed(cents int) int { return cents * 6 / 5 }\n",
		source:                                  "package m\n\nimport \"strings\"\n\nfunc User(s string) string {\n\tuser := strings.Split(s, \"@\")[0]\n\treturn user\n}\n" + colliding,
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	goVet := func(flags ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"vet", "-vettool=" + self}, flags...)...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := goVet(); err == nil || !strings.Contains(out, "m.go:6:10: splitting a whole text for a part of it [split-for-part]") {
		t.Fatalf("go vet gave %v:\n%s", err, out)
	}
	if out, err := goVet("-fix"); err != nil {
		t.Fatalf("go vet -fix gave %v:\n%s", err, out)
	}
	if fixed, _ := os.ReadFile(source); !strings.Contains(string(fixed), `user, _, _ := strings.Cut(s, "@")`) {
		t.Errorf("go vet -fix left:\n%s", fixed)
	}
	if fixed, _ := os.ReadFile(filepath.Join(dir, "total.go")); !strings.Contains(string(fixed), "o := &orders[i]") {
		t.Errorf("go vet -fix left:\n%s", fixed)
	}
}
