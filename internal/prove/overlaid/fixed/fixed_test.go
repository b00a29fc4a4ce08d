package fixed

import (
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

const program = `package main

import (
	secret "crypto/rand"
	"math/rand"
	v2 "math/rand/v2"
	"os"
	"time"
)

func main() {
	start := time.Now()
	time.Sleep(time.Millisecond)
	println(start.Equal(` + Start + `), time.Since(start) == time.Millisecond)
	println(rand.Int63())
	println(v2.Uint64())
	println(secret.Text())
	os.Stat("named")
	uses, paths := time.PitstopTake()
	println(uses, len(paths))
}
`

func TestSameClockAndNumbers(t *testing.T) {
	v, fits := With(variant.Of(projecttest.Write(t, t.TempDir(), map[string]string{"main.go": program})))
	if !fits {
		t.Fatal("the patches do not fit this toolchain")
	}
	bin, err := binaries.Build(t.Context(), v, binaries.Target{Pkg: "a"}, binaries.Options{Strip: true})
	if err != nil {
		t.Fatal(err)
	}
	run := func(env ...string) []string {
		res, err := proc.Run(t.Context(), proc.Cmd{Path: bin.Path, Env: env, Timeout: time.Minute})
		if err != nil || !res.OK() {
			t.Fatal(err, res.Output())
		}
		return strings.Split(strings.TrimSpace(res.Output()), "\n")
	}
	first, second, real := run(Env), run(Env), run()
	// It has used the clock, random numbers and, to sleep, a timer.
	if first[0] != "true true" || first[4] != "11 1" {
		t.Errorf("got %q", first)
	}
	for i := range first {
		if first[i] != second[i] || first[i] == real[i] {
			t.Errorf("line %d is %q and %q with the patches on, and %q with them off", i+1, first[i], second[i], real[i])
		}
	}
}
