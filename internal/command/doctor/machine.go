package doctor

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

const cpuFolder = "sys/devices/system/cpu/"

// A machine is what the checks read.
type machine struct {
	files fs.FS // the root, with /proc and /sys
	goos  string
	cpus  int // that this process may run on
}

// read returns a small file's text, or "" if it cannot be read.
func (m machine) read(path string) string {
	data, _ := fs.ReadFile(m.files, strings.TrimPrefix(path, "/"))
	return strings.TrimSpace(string(data))
}

// distinct returns the different texts of the files that match a pattern.
func (m machine) distinct(pattern string) []string {
	paths, _ := fs.Glob(m.files, pattern)
	var texts []string
	for _, path := range paths {
		if text := m.read(path); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// unreadable is the check for something that the system does not show. why holds on Linux.
func (m machine) unreadable(name, why, advice string) report.Check {
	if m.goos != "linux" {
		why = "pitstop reads it only on Linux"
	}
	return report.Check{Name: name, Status: statusUnknown, Value: "cannot be read: " + why, Advice: advice}
}

func (m machine) cores() report.Check {
	c := report.Check{Name: "cores", Status: statusOK, Value: report.Plural(m.cpus, "logical CPU")}
	for line := range strings.Lines(m.read("proc/cpuinfo")) {
		if key, model, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			c.Value += ", " + strings.TrimSpace(model)
			break
		}
	}
	if m.read(cpuFolder+"smt/active") == "1" {
		c.Value += ", several to a core"
		c.Advice = "Threads of one core slow each other, so parallel benchmarks scale less than the count suggests."
	}
	if m.cpus == 1 {
		c.Status, c.Advice = statusWarn, "The collector and every other process take turns with the benchmark, and contention cannot show. Use two cores or more."
	}
	return c
}

func (m machine) governor() report.Check {
	governors := m.distinct(cpuFolder + "cpu[0-9]*/cpufreq/scaling_governor")
	c := report.Check{Name: "governor", Status: statusOK, Value: strings.Join(governors, ", ")}
	switch {
	case len(governors) == 0:
		return m.unreadable(c.Name, "the kernel shows no frequency scaling, as in most virtual machines", "On a laptop, plug it in and turn off power saving.")
	case c.Value != "performance":
		c.Status, c.Advice = statusWarn, "The clock follows the load, so short samples run at different speeds. While you measure: sudo cpupower frequency-set -g performance"
	}
	return c
}

func (m machine) turbo() report.Check {
	switches := []struct{ path, off string }{{"intel_pstate/no_turbo", "1"}, {"cpufreq/boost", "0"}, {"cpufreq/policy0/boost", "0"}}
	for _, s := range switches {
		switch value := m.read(cpuFolder + s.path); {
		case value == s.off:
			return report.Check{Name: "turbo", Status: statusOK, Value: "off"}
		case value == "0" || value == "1":
			return report.Check{Name: "turbo", Status: statusWarn, Value: "on",
				Advice: fmt.Sprintf("The clock follows the temperature and the number of busy cores. While you measure: echo %s | sudo tee /%s", s.off, cpuFolder+s.path)}
		}
	}
	return m.unreadable("turbo", "the kernel shows no switch for it", "")
}

// cpuTimes is the first line of /proc/stat, in ticks.
type cpuTimes struct{ total, idle, stolen float64 }

func parseCPUTimes(stat string) (t cpuTimes, cpus int) {
	for line := range strings.Lines(stat) {
		fields := strings.Fields(line)
		if len(fields) < 9 || !strings.HasPrefix(fields[0], "cpu") {
			continue
		}
		if fields[0] != "cpu" {
			cpus++
			continue
		}
		// user nice system idle iowait irq softirq steal; the guest times after them are counted in user.
		for i, field := range fields[1:9] {
			n, _ := strconv.ParseUint(field, 10, 64)
			t.total += float64(n)
			switch i {
			case 3, 4:
				t.idle += float64(n)
			case 7:
				t.stolen = float64(n)
			}
		}
	}
	return t, cpus
}

// load says how busy the machine is while wait runs, and pitstop does nothing.
func (m machine) load(wait func()) report.Check {
	const tolerableCores, tolerableTheft = 0.25, 0.02
	before, _ := parseCPUTimes(m.read("proc/stat"))
	if before.total > 0 {
		wait()
	}
	after, cpus := parseCPUTimes(m.read("proc/stat"))
	total := after.total - before.total
	if total <= 0 || before.total == 0 || cpus == 0 {
		return m.unreadable("load", "/proc/stat gives no CPU times", "Close other busy programs while you measure.")
	}
	stolen := max(0, after.stolen-before.stolen) / total
	busy := max(0, 1-(after.idle-before.idle)/total-stolen) * float64(cpus)
	c := report.Check{Name: "load", Status: statusOK, Value: fmt.Sprintf("other work keeps %.1f of %s busy", busy, report.Plural(cpus, "CPU"))}
	var advice []string
	if busy > max(tolerableCores, 0.05*float64(cpus)) {
		advice = append(advice, "Stop builds, indexers and browsers while you measure; top shows which are busy.")
	}
	if stolen > tolerableTheft {
		c.Value += ", and other virtual machines take " + report.Percent(stolen) + " of the time"
		advice = append(advice, "Only a host with dedicated cores keeps other virtual machines away.")
	}
	if len(advice) > 0 {
		c.Status, c.Advice = statusWarn, strings.Join(advice, " ")+" Verdicts stay sound under load, but take longer."
	}
	return c
}
