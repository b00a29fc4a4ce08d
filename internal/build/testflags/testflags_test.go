package testflags

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	words := strings.Fields
	for _, tc := range []struct {
		goflags, line string
		want          Flags
	}{
		{"", "-short --run X -v -tags a,b -test.count=2 -vet off -golden dir -timeout 1m -skip Y -args -run", Flags{
			Build: words("-tags=a,b"), Run: "X", Skip: "Y", Timeout: time.Minute, Vet: "off",
			Test: words("-test.short -test.count=2 -golden dir -run"), Bench: words("-test.short -golden dir -run"),
		}},
		{"-short -skip=Slow -tags=a -u -count=1 -vet=off", "", Flags{
			Skip: "Slow", Vet: "off", Test: words("-test.short -test.count=1"), Bench: words("-test.short"),
		}},
		{"-short -skip=Slow '-exec=env A=b'", "-short=false -skip= -race", Flags{
			Build: words("-race"), Exec: words("env A=b"),
			Test: words("-test.short -test.short=false"), Bench: words("-test.short -test.short=false"),
		}},
		{"-failfast -cpuprofile=cpu.out", "-coverprofile c.out", Flags{}},
		{"", "-timeout soon -run", Flags{Test: words("-test.timeout=soon -run"), Bench: words("-test.timeout=soon -run")}},
		{"", "-- -short", Flags{Test: words("-- -short"), Bench: words("-- -short")}},
	} {
		if got := Parse(tc.goflags, words(tc.line)); !reflect.DeepEqual(got, tc.want) {
			t.Errorf("GOFLAGS=%q %s:\n got %+v\nwant %+v", tc.goflags, tc.line, got, tc.want)
		}
	}
}

// FuzzParse checks that the flags for the build are all for the build, and whole.
func FuzzParse(f *testing.F) {
	f.Add("-short -tags a,b -timeout=1m -args -x")
	f.Add("- = -race -tags")
	f.Fuzz(func(t *testing.T, line string) {
		flags := Parse("", strings.Fields(line))
		if again := Parse("", flags.Build); !slices.Equal(again.Build, flags.Build) || again.Test != nil {
			t.Errorf("%q gives the build %q, then %+v", line, flags.Build, again)
		}
	})
}
