package unruly

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestFails(t *testing.T) {
	os.Stdout.WriteString("noise with no line break")
	t.Error("the reason")
}

func TestCrashesElsewhere(t *testing.T) {
	go panic("in a goroutine")
	time.Sleep(time.Hour)
}

func TestParallel(t *testing.T) { t.Parallel() }

func TestTable(t *testing.T) {
	t.Run("fails", func(t *testing.T) { t.Fail() })
	t.Run("panics (a|b)", func(t *testing.T) { panic("boom") })
	t.Run("passes", func(t *testing.T) {})
}

func TestExits(t *testing.T) { os.Exit(3) }

func TestFloods(t *testing.T) {
	for range 20 {
		os.Stdout.WriteString(strings.Repeat("x", 1<<20))
	}
}

func TestSkips(t *testing.T) { t.Skip() }

func TestHangs(t *testing.T) { time.Sleep(time.Hour) }

func TestLast(t *testing.T) {}
