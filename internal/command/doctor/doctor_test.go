package doctor

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// fake returns a Linux machine of 8 CPUs that has the given paths and texts.
func fake(pathsAndTexts ...string) machine {
	files := fstest.MapFS{}
	for i := 0; i < len(pathsAndTexts); i += 2 {
		files[pathsAndTexts[i]] = &fstest.MapFile{Data: []byte(pathsAndTexts[i+1] + "\n")}
	}
	return machine{files: files, goos: "linux", cpus: 8}
}

const (
	groups, mounts = "proc/self/cgroup", "proc/self/mountinfo"
	mountV2        = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
	mountV1        = "40 36 0:35 /docker/ab /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n41 36 0:33 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
	folderV1       = "sys/fs/cgroup/cpu,cpuacct/"
)

func TestChecks(t *testing.T) {
	loaded := func(after string) report.Check {
		const perCPU = "\ncpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0"
		m := fake("proc/stat", "cpu  1000 0 0 1000 0 0 0 0 0 0"+perCPU)
		return m.load(func() { m.files.(fstest.MapFS)["proc/stat"].Data = []byte(after + perCPU) })
	}
	policy := func(cpu int) string { return fmt.Sprintf("%scpu%d/cpufreq/scaling_governor", cpuFolder, cpu) }
	none := func(string) string { return "" }
	for name, c := range map[string]struct {
		got  report.Check
		want string // the status, then a part of the value and advice
	}{
		"v2 limit":     {fake(groups, "0::/", mounts, mountV2, "sys/fs/cgroup/cpu.max", "150000 100000").quota(), "warn limit of 1.5 CPUs"},
		"v2 no limit":  {fake(groups, "0::/", mounts, mountV2, "sys/fs/cgroup/cpu.max", "max 100000").quota(), "ok no container limit"},
		"v2 host":      {fake(groups, "0::/user.slice", mounts, mountV2, "sys/fs/cgroup/cgroup.controllers", "cpu io").quota(), "ok no container limit"},
		"v2 ample":     {fake(groups, "0::/", mounts, mountV2, "sys/fs/cgroup/cpu.max", "800000 100000").quota(), "ok limit of 8 CPUs"},
		"v2 garbled":   {fake(groups, "0::/", mounts, mountV2, "sys/fs/cgroup/cpu.max", "1 0").quota(), "unknown cannot be read"},
		"v1 no limit":  {fake(groups, "3:cpu,cpuacct:/docker/ab", mounts, mountV1, folderV1+"cpu.cfs_quota_us", "-1").quota(), "ok no container limit"},
		"v1 unread":    {fake(groups, "3:cpu,cpuacct:/docker/ab", mounts, mountV1).quota(), "unknown cannot be read"},
		"v1 beside v2": {fake(groups, "4:cpuset:/x\n3:cpu,cpuacct:/docker/ab\n0::/", mounts, mountV2+mountV1, folderV1+"cpu.cfs_quota_us", "50000", folderV1+"cpu.cfs_period_us", "100000").quota(), "warn -cpu 1."},
		"no cgroups":   {fake().quota(), "unknown cannot be read"},
		"macOS":        {machine{files: fstest.MapFS{}, goos: "darwin"}.governor(), "unknown only on Linux"},
		"performance":  {fake(policy(0), "performance", policy(1), "performance").governor(), "ok performance"},
		"mixed":        {fake(policy(0), "performance", policy(1), "powersave").governor(), "warn cpupower"},
		"Intel turbo":  {fake(cpuFolder+"intel_pstate/no_turbo", "0").turbo(), "warn echo 1 | sudo tee /sys/devices/system/cpu/intel_pstate/no_turbo"},
		"no boost":     {fake(cpuFolder+"cpufreq/boost", "0").turbo(), "ok off"},
		"no switch":    {fake().turbo(), "unknown cannot be read"},
		"threads":      {fake(cpuFolder+"smt/active", "1", "proc/cpuinfo", "model\t: 1\nmodel name\t: Z80").cores(), "ok 8 logical CPUs, Z80, several to a core"},
		"one core":     {machine{files: fstest.MapFS{}, cpus: 1}.cores(), "warn two cores"},
		"idle":         {loaded("cpu  1002 0 0 1190 8 0 0 0 0 0"), "ok 0.0 of 2 CPUs"},
		"busy":         {loaded("cpu  1100 0 50 1050 0 0 0 0 100 0"), "warn 1.5 of 2 CPUs"},
		"stolen":       {loaded("cpu  1000 0 0 1180 0 0 0 20 0 0"), "warn take 10% of the time"},
		"frozen":       {loaded("cpu  1000 0 0 1000 0 0 0 0 0 0"), "unknown cannot be read"},
		"plain flags":  {environment("-mod=vendor -race=false -ldflags=-linkmode=internal", none), "ok nothing"},
		"debug flags":  {environment("-gcflags=all=-N", none), "warn GOFLAGS has -gcflags=all=-N"},
	} {
		status, text, _ := strings.Cut(c.want, " ")
		if c.got.Status != status || !strings.Contains(c.got.Value+" "+c.got.Advice, text) {
			t.Errorf("%s: got %+v, want %s", name, c.got, c.want)
		}
	}
}

func TestTheTightestQuotaOfAnyAncestorHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		dir, least, files := "", 99, []string{mounts, mountV2}
		for depth := range 1 + random.IntN(5) {
			dir += fmt.Sprint("/g", depth)
			cpus := 1 + random.IntN(20)
			least, files = min(least, cpus), append(files, "sys/fs/cgroup"+dir+"/cpu.max", fmt.Sprint(cpus*1000, " 1000"))
		}
		if got := fake(append(files, groups, "0::"+dir)...).quota(); !strings.Contains(got.Value, fmt.Sprintf(" %d CPUs", least)) {
			t.Fatalf("%v: got %q, want %d", files, got.Value, least)
		}
	}
}

func FuzzSystemFiles(f *testing.F) {
	f.Add("0::/../a", mountV2, "1 2", "cpu 1 2 3 4 5 6 7 8")
	f.Add("3:cpu:/docker/ab/c", mountV1, "max", "")
	f.Fuzz(func(t *testing.T, group, mount, limit, stat string) {
		m := fake(groups, group, mounts, mount, "sys/fs/cgroup/cpu.max", limit, "proc/stat", stat)
		for _, c := range []report.Check{m.quota(), m.load(func() {})} {
			if c.Value == "" || c.Status == statusWarn && c.Advice == "" {
				t.Errorf("%+v says too little", c)
			}
		}
	})
}

// noisy is a sampler whose samples take 50ms of its own clock.
type noisy struct {
	random *rand.Rand
	noise  float64
	now    time.Time
}

func (*noisy) Describe() measure.Description      { return measure.Description{OneLayout: true} }
func (*noisy) Prepare(context.Context, int) error { return nil }
func (n *noisy) Sample(context.Context, int, int) (workload.Sample, error) {
	n.now = n.now.Add(50 * time.Millisecond)
	return workload.Sample{N: 1, Values: map[string]float64{report.UnitTime: math.Exp(n.noise * n.random.NormFloat64())}}, nil
}

func TestResolutionFollowsTheNoise(t *testing.T) {
	for _, c := range []struct {
		noise  float64
		budget time.Duration
		status string
	}{{0.01, 10 * time.Second, statusOK}, {0.2, 10 * time.Second, statusWarn}, {0.01, time.Second / 2, statusUnknown}} {
		s := &noisy{random: rand.New(rand.NewPCG(1, 2)), noise: c.noise}
		referee := measure.NewReferee([]measure.Sampler{s}, measure.Options{Now: func() time.Time { return s.now }, Rand: s.random})
		if err := referee.Run(t.Context(), c.budget, nil); err != nil {
			t.Fatal(err)
		}
		got := resolved(referee.Series[0], c.budget)
		if got.Status != c.status || got.Resolution != nil && (*got.Resolution < c.noise/3 || *got.Resolution > 1.5*c.noise) {
			t.Errorf("noise of %v for %v: got %+v, want %s", c.noise, c.budget, got, c.status)
		}
	}
}
