package stats

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestTrimIsTheLargestAllowed(t *testing.T) {
	allowed := func(n, k int, inverseAlpha int64) bool {
		right := new(big.Int).Binomial(int64(n), int64(k))
		right.Mul(right, big.NewInt(int64(n+1)*inverseAlpha))
		return new(big.Int).Lsh(big.NewInt(1), uint(n)).Cmp(right) >= 0
	}
	for _, inverseAlpha := range []int64{100, 3000} {
		for n := range 300 {
			k := trim(n, 1/float64(inverseAlpha))
			if k >= 0 && !allowed(n, k, inverseAlpha) || k+1 <= n/2 && allowed(n, k+1, inverseAlpha) {
				t.Fatalf("trim(%d, 1/%d) = %d", n, inverseAlpha, k)
			}
		}
	}
	if got := MinPairs(0.01); got != 11 {
		t.Errorf("MinPairs(0.01) = %d, want 11", got)
	}
}

func TestIntervalCoversASkewedMedianAtEveryLook(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const runs, alpha = 1000, 0.05
	misses := 0
	for range runs {
		var xs []float64
		for range 60 {
			xs = append(xs, rng.ExpFloat64())
			if in := MedianInterval(xs, alpha); in.Low > math.Ln2 || in.High < math.Ln2 {
				misses++
				break
			}
		}
	}
	if misses == 0 || misses > runs*alpha {
		t.Errorf("%d of %d runs ever missed the median; want some, and at most %v", misses, runs, runs*alpha)
	}
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		low, median, high float64
		want              Direction
	}{
		{-0.2, -0.1, -0.01, Down},
		{0.01, 0.04, 0.2, Up},
		{-0.02, 0, 0.02, Level},
		{0.01, 0.02, 0.025, Level}, // real, but too small to count
		{0.01, 0.02, 0.05, Unknown},
		{-0.2, -0.1, 0.01, Unknown},
		{math.Inf(1), math.Inf(1), math.Inf(1), Up},
	} {
		if got := (Interval{c.median, c.low, c.high, true}).Judge(0.03); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if got := MedianInterval([]float64{1, 1, 1}, 0.01).Judge(0.03); got != Unknown {
		t.Errorf("three pairs gave %v", got)
	}
}

func TestLogRatioOfZero(t *testing.T) {
	if LogRatio(0, 0) != 0 || !math.IsInf(LogRatio(0, 3), 1) || !math.IsInf(LogRatio(4, 0), -1) || !math.IsInf(LogRatio(-1, -2), -1) {
		t.Error("a pair with a value that is not positive lost its direction")
	}
}
