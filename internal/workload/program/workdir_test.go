//go:build unix

package program

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

func openWorkdir(t *testing.T, origin string, args ...string) *workdir {
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tmp.Remove() })
	w, err := newWorkdir(tmp, origin, Spec{Args: args})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestArgumentsLeadIntoTheCopy(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	origin := filepath.Join(top, "m")
	for _, name := range []string{"m/in.txt", "out.txt", "data/a,b.txt", "data/in.txt"} {
		os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777)
		os.WriteFile(filepath.Join(top, name), []byte("mine"), 0o666)
	}
	os.Symlink("../data", filepath.Join(origin, "relative"))
	os.Symlink(top+"/out.txt", filepath.Join(origin, "absolute"))
	os.Symlink(top+"/missing.txt", filepath.Join(origin, "dangling"))
	before := tree.Read(top, tree.NoLimit)

	for _, c := range []struct{ prefix, name, suffix, written string }{
		{"", "../out.txt", "", "../out.txt"},
		{"", "../new.txt", "", "../new.txt"},
		{"-o=", "../out.txt", "", "../out.txt"},
		{"-o", top + "/out.txt", "", "../out.txt"},
		{"", top + "/m/in.txt", "", "in.txt"},
		{"--out=", top + "/data/new.txt", "", "../data/new.txt"},
		{"", "../data/a,b.txt", "", "../data/a,b.txt"},
		{"a=1,b=", top + "/out.txt", ",c=2", "../out.txt"},
		{"file://", top + "/out.txt", "?mode=rw", "../out.txt"},
		{"", strings.Repeat("../", 30) + top[1:] + "/out.txt", "", "../out.txt"},
		{"", "relative/in.txt", "", "../data/in.txt"},
		{"", "absolute", "", "../out.txt"},
		{"", "dangling", "", "../missing.txt"},
	} {
		w := openWorkdir(t, origin, c.prefix+c.name+c.suffix)
		t.Chdir(w.path)
		name := strings.TrimSuffix(strings.TrimPrefix(w.args[0], c.prefix), c.suffix)
		want, _ := os.ReadFile(filepath.Join(origin, c.written))
		for range 2 {
			if got, _ := os.ReadFile(name); string(got) != string(want) {
				t.Errorf("%s holds %q, want %q", c.name, got, want)
			}
			os.WriteFile(name, []byte("output"), 0o666)
			if written := w.written(); len(written) != 1 || written[c.written] == "" {
				t.Errorf("a write to %s is listed as %v", c.name, written)
			}
			if err := w.reset(); err != nil {
				t.Fatal(err)
			}
		}
	}
	if changed := tree.Read(top, tree.NoLimit).ChangedSince(before); len(changed) > 0 {
		t.Errorf("the user's files were written: %v", changed)
	}
}

func TestWhatIsNoFileIsPassedAsItIs(t *testing.T) {
	origin, _ := filepath.EvalSymlinks(t.TempDir())
	args := []string{"/", "-route=/api/v1", "/dev/stdout", "http://tmp/x", "s/a/b/", "./x", "1/2", ""}
	if got := openWorkdir(t, origin, args...).args; !slices.Equal(got, args) {
		t.Errorf("got %q", got)
	}
}
