package cli

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pitstop/pitstop/internal/measure/verdict"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"512MiB": 512 << 20, "1.5GB": 1.5e9, "64m": 64e6, " 2 GiB": 2 << 30, "2097152": 2 << 20, "512": 0, "-1GB": 0, "MiB": 0, "1e99": 0} {
		if got, err := parseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d and %v, want %d", text, got, err, want)
		}
	}
}

func TestParseThreshold(t *testing.T) {
	for text, want := range map[string]float64{"5%": 0.05, "5": 0.05, "0.05": 0.05, "0.5%": 0.005, "0": 0} {
		if got, err := parseThreshold(text); got != want || err != nil {
			t.Errorf("%q gives %v and %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1%", "100%", "NaN", "five"} {
		if _, err := parseThreshold(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestValuesReadAsTheyAreWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		a, b := 1+random.IntN(99), 100+random.IntN(900)
		size, _ := parseSize(fmt.Sprint(b, "MiB"))
		share, _ := parseThreshold(fmt.Sprint(a, "%"))
		cpus, _ := parseCPUs(fmt.Sprintf("%d, %d,%[1]d", a, b))
		shard, _ := verdict.ParseShard(fmt.Sprintf("%d/%d", a, b))
		if size != int64(b)<<20 || share != float64(a)/100 || !slices.Equal(cpus, []int{a, b}) || shard != (verdict.Shard{Index: a, Count: b}) {
			t.Fatalf("%d and %d give %v, %v, %v and %v", a, b, size, share, cpus, shard)
		}
	}
}

func FuzzFlagValues(f *testing.F) {
	for _, text := range []string{"1.5GiB", "5%", "1,2,4", "2/4"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, _ := parseSize(text)
		share, _ := parseThreshold(text)
		cpus, _ := parseCPUs(text)
		shard, err := verdict.ParseShard(text)
		if size < 0 || !(share >= 0 && share < 1) || slices.Min(append(cpus, 1)) < 1 || err == nil && (shard.String() != text || shard.Index > shard.Count) {
			t.Errorf("%q gives %v, %v, %v and %v", text, size, share, cpus, shard)
		}
	})
}
