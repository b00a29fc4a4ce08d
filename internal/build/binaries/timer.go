package binaries

import (
	_ "embed"

	"github.com/pitstop/pitstop/internal/build/variant"
)

var (
	//go:embed timer/timer.go.txt
	timerSource string
	//go:embed timer/linux.go.txt
	linuxSource string
	//go:embed timer/other.go.txt
	otherSource string
)

// withTimer has package testing report what a benchmark used while its timer ran, and keep in step with the other side of a duet.
func withTimer(v variant.Variant) (variant.Variant, error) {
	const file = "testing/benchmark.go"
	system := otherSource
	if v.Project.Go.GOOS == "linux" {
		system = linuxSource
	}
	return v.WithPatches([]variant.Patch{
		{File: "testing/pitstop_timer.go", New: timerSource},
		{File: "testing/pitstop_system.go", New: system},
		variant.After(file, "func (b *B) runN(n int) {", " b.pitstopBegin(); defer b.pitstopEnd();"),
		variant.After(file, "func (b *B) ResetTimer() {", " b.pitstopReset();"),
		variant.After(file, "func (b *B) StartTimer() {", " if !b.timerOn { b.pitstopStart() };"),
		variant.After(file, "func (b *B) StopTimer() {", " if b.timerOn { defer b.pitstopStop() };"),
	})
}
