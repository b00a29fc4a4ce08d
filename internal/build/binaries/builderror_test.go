package binaries

import (
	"errors"
	"testing"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

func TestAFullDiskIsNotBlamedOnTheCode(t *testing.T) {
	full := BuildFailure("a", "# a.test\nlink: mapping output file failed: no space left on device\n")
	if _, blamed := errors.AsType[*BuildError](full); blamed || problem.NoRoom(full) == "" {
		t.Errorf("a full disk gave %#v", full)
	}
	if broken, ok := errors.AsType[*BuildError](BuildFailure("a", "# a\n./a.go:3:1: undefined: x\n")); !ok || broken.First() != "a.go:3:1: undefined: x" {
		t.Errorf("a compiler's error gave %#v", broken)
	}
}
