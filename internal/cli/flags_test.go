package cli

import "testing"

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
