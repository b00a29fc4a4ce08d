package doctor

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// A cgroup is the folder of the process's group in the hierarchy that controls CPU time.
type cgroup struct {
	dir, mount string
	v2         bool
}

// cpuGroup finds the group. Where both versions are mounted, version 1 has the controller.
func (m machine) cpuGroup() (found cgroup, ok bool) {
	hasCPU := func(list string) bool { return slices.Contains(strings.Split(list, ","), "cpu") }
	paths := map[bool]string{} // by whether it is version 2
	for line := range strings.Lines(m.read("proc/self/cgroup")) {
		if parts := strings.SplitN(strings.TrimSpace(line), ":", 3); len(parts) == 3 && (parts[1] == "" || hasCPU(parts[1])) {
			paths[parts[1] == ""] = parts[2]
		}
	}
	for line := range strings.Lines(m.read("proc/self/mountinfo")) {
		left, right, _ := strings.Cut(line, " - ")
		mount, source := strings.Fields(left), strings.Fields(right)
		if len(mount) < 5 || len(source) < 3 {
			continue
		}
		v2 := source[0] == "cgroup2"
		controlsCPU := source[0] == "cgroup" && hasCPU(source[2])
		if v2 {
			controlsCPU = paths[false] == ""
		}
		if !controlsCPU || paths[v2] == "" {
			continue
		}
		// A container mounts its own part of the hierarchy, and may still be told its full path.
		root, point := strings.TrimSuffix(mount[3], "/"), path.Clean("/"+strings.ReplaceAll(mount[4], `\040`, " "))
		below, inside := strings.CutPrefix(paths[v2]+"/", root+"/")
		if !inside {
			below = ""
		}
		if !ok || inside {
			found, ok = cgroup{path.Join(point, path.Clean("/"+below)), point, v2}, true
		}
	}
	return found, ok
}

// limit returns the CPUs that one folder allows: +Inf for no limit. ok is false if its files cannot be read.
func (m machine) limit(dir string, v2 bool) (cpus float64, ok bool) {
	allowed, period, _ := strings.Cut(m.read(path.Join(dir, "cpu.max")), " ")
	if !v2 {
		allowed, period = m.read(path.Join(dir, "cpu.cfs_quota_us")), m.read(path.Join(dir, "cpu.cfs_period_us"))
	}
	if allowed == "max" || allowed == "-1" {
		return math.Inf(1), true
	}
	a, _ := strconv.Atoi(allowed)
	p, _ := strconv.Atoi(period)
	if a > 0 && p > 0 {
		return float64(a) / float64(p), true
	}
	// Version 2 has no cpu.max in its root, nor where the controller is off.
	return math.Inf(1), v2 && allowed == "" && m.read(path.Join(dir, "cgroup.procs"))+m.read(path.Join(dir, "cgroup.controllers")) != ""
}

// quota reports the tightest limit on CPU time of the process's group and those above it.
func (m machine) quota() report.Check {
	group, mounted := m.cpuGroup()
	if !mounted {
		return m.unreadable("quota", "no cgroup with the cpu controller is mounted", "")
	}
	tightest, known := math.Inf(1), false
	for dir := group.dir; ; dir = path.Dir(dir) {
		cpus, ok := m.limit(dir, group.v2)
		tightest, known = min(tightest, cpus), known || ok
		if dir == group.mount {
			break
		}
	}
	c := report.Check{Name: "quota", Status: statusOK, Value: "no container limit on CPU time"}
	switch {
	case !known:
		return m.unreadable(c.Name, "there is no limit to read in "+group.dir, "")
	case math.IsInf(tightest, 1):
		return c
	}
	c.Value = fmt.Sprintf("a container limit of %.3g CPUs", tightest)
	if tightest < float64(m.cpus) {
		c.Status = statusWarn
		c.Advice = fmt.Sprintf("The kernel pauses a process that goes over it, which looks like a slow sample. Pin the container to whole cores instead (docker run --cpuset-cpus), or give -cpu %d.", max(1, int(tightest)))
	}
	return c
}
