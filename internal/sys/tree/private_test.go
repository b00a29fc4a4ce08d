//go:build unix

package tree

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func shell(t testing.TB, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
}

func TestResetUndoesWhateverARunDid(t *testing.T) {
	origin, _ := filepath.EvalSymlinks(t.TempDir())
	shell(t, origin, "mkdir d e; echo mine >d/f; echo mine >e/f; echo mine >g; ln g hard; ln -s . loop")
	before := Read(origin, NoLimit)
	p := NewPrivate(filepath.Join(t.TempDir(), "copy"))
	p.Add(origin)
	reset := func(replaced map[string][]byte) {
		if err := p.Reset(replaced); err != nil {
			t.Fatal(err)
		}
	}
	reset(map[string][]byte{origin + "/g": []byte("new\n"), origin + "/e/f": nil})
	shell(t, p.Path(origin), "grep -q new g; test ! -e e/f; : >loop/hard; rm -r d; ln -s "+origin+"/d d; mkdir e/made; chmod 500 e")
	if got := fmt.Sprint(slices.Sorted(maps.Keys(p.Written(origin)))); got != "[d d/f e e/made hard]" {
		t.Errorf("written: %s", got)
	}
	reset(nil)
	shell(t, p.Path(origin), `test "$(cat d/f e/f g hard | grep -c mine)" = 4; test ! -L d; test ! -e e/made`)
	if changed := Read(origin, NoLimit).ChangedSince(before); len(changed) > 0 {
		t.Errorf("the user's files were written: %v", changed)
	}
}

func BenchmarkPrivate(b *testing.B) {
	origin := b.TempDir()
	for i := range 50_000 {
		dir := filepath.Join(origin, fmt.Sprint(i/20))
		os.Mkdir(dir, 0o777)
		os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), make([]byte, 2000), 0o666)
	}
	var p *Private
	b.Run("copy", func(b *testing.B) {
		for b.Loop() {
			p = NewPrivate(b.TempDir())
			p.Add(origin)
			p.Reset(nil)
		}
	})
	p.Reset(nil)
	b.Run("reset", func(b *testing.B) {
		for b.Loop() {
			p.Reset(nil)
		}
	})
}
