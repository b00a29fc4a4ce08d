package show

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/output/callgraph"
	"github.com/pitstop/pitstop/internal/output/flame"
	"github.com/pitstop/pitstop/internal/output/html"
	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// How much is shown, unless All is set.
const (
	topFuncs    = 20
	listedFuncs = 5
	flameFrames = 10_000
	graphNodes  = 40
)

// Options say what to make of what was opened. Each is the flag of its name.
type Options struct {
	Top, Web           bool
	List               string
	HTML, Flame, Graph string // files to write
	Profile, Type      string
	Sort               string
	Fold, Invert       bool
	All                bool // -v
}

func (o Options) limit(usual int) int {
	if o.All {
		return math.MaxInt
	}
	return usual
}

// WantsStacks reports whether anything is asked for that takes a profile.
func (o Options) WantsStacks() bool { return o.Top || cmp.Or(o.List, o.Flame, o.Graph) != "" }

// WantsPage reports whether the page is asked for.
func (o Options) WantsPage() bool { return o.Web || o.HTML != "" }

// Check refuses options that cannot work, before anything is read.
func (o Options) Check(j *job.Job) error {
	if orders[o.Sort] == nil {
		return problem.New("-sort is %q", o.Sort).Advise("Give own, flat or cum.")
	}
	for _, out := range [][3]string{{"-html", o.HTML, ".html"}, {"-flame", o.Flame, ".svg"}, {"-graph", o.Graph, ".svg"}} {
		flag, name, ext := out[0], out[1], out[2]
		if name == "" || strings.EqualFold(filepath.Ext(name), ext) {
			continue
		}
		// With the file's name forgotten, "show -flame cpu.pprof" must not destroy the profile.
		if name[0] == '-' || holdsData(j.Path(name)) {
			return problem.New("%s takes the file to write, and %s does not look like one", flag, name).
				Advise("Nothing was written. Put a name that ends in %s straight after %s.", ext, flag)
		}
	}
	return nil
}

func holdsData(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return info.IsDir() || info.Mode().IsRegular() && info.Size() > 0
}

// Present does what the options ask, and says so in the report's Shown.
func (s *Opened) Present(j *job.Job, opts Options) error {
	s.Shown = nil
	shown := &report.Shown{}
	if opts.Top && len(s.Evidence) > 0 && !slices.ContainsFunc(s.Evidence, func(e report.Evidence) bool { return stacks.KindOf(e) != "" }) {
		opts.Top = false
		s.Warn("There are no stacks here for -top to rank.")
	}
	if opts.WantsStacks() {
		if err := s.presentStacks(j, opts, shown); err != nil {
			return err
		}
	}
	if opts.WantsPage() {
		if err := s.presentPage(j, opts, shown); err != nil {
			return err
		}
	}
	if opts.WantsStacks() || opts.WantsPage() {
		s.Shown = shown
	}
	return nil
}

func (s *Opened) presentStacks(j *job.Job, opts Options, shown *report.Shown) error {
	picks, err := choose(s.Report, opts.Profile, opts.Type)
	if err != nil {
		return err
	}
	if opts.Top {
		for _, p := range picks {
			shown.Profiles = append(shown.Profiles, breakDown(p, p.set(), anyFunc, opts.Sort, opts.limit(topFuncs)))
		}
	}
	if opts.List != "" {
		listings, err := list(s.Report, picks, opts)
		if err != nil {
			return err
		}
		shown.Profiles = append(shown.Profiles, listings...)
	}
	if opts.Flame == "" && opts.Graph == "" {
		return nil
	}
	set, title := picks[0].set(), picks[0].TypeLabel(picks[0].sampleType)
	if len(picks) > 1 && opts.Profile+opts.Type == "" {
		s.Warn("Of %d profiles and sample types, the first is drawn (%s). Choose another with -profile and -type.", len(picks), title)
	}
	if opts.Fold {
		set = cmp.Or(set.Folded(), set)
	}
	if opts.Flame != "" {
		err = write(j.Path(opts.Flame), []byte(flame.Build(set, opts.Invert, flameFrames).SVG(title)), shown)
	}
	if opts.Graph != "" && err == nil {
		err = write(j.Path(opts.Graph), []byte(callgraph.Build(set, graphNodes).SVG(title)), shown)
	}
	return err
}

func (s *Opened) presentPage(j *job.Job, opts Options, shown *report.Shown) (err error) {
	path := s.StoredPage()
	if opts.HTML != "" || path == "" {
		if path, err = s.writePage(j, opts.HTML, shown); err != nil || !opts.Web {
			return err
		}
	}
	if err := browse(path); err != nil {
		return problem.New("cannot start a browser: %v", err).Advise("Open %s yourself, or name a browser in BROWSER.", store.Display(path))
	}
	shown.Opened = store.Display(path)
	return nil
}

// StoredPage returns the page in the run's folder, or "" if it has none.
func (s *Opened) StoredPage() string {
	page := filepath.Join(s.Path, store.PageFile)
	if _, err := os.Stat(page); err != nil || s.Path == "" {
		return ""
	}
	return page
}

func (s *Opened) writePage(j *job.Job, name string, shown *report.Shown) (path string, err error) {
	var page bytes.Buffer
	if err := html.Write(&page, s.Report); err != nil {
		return "", err
	}
	path = j.Path(name)
	if name == "" {
		// The browser reads it after pitstop has ended, so it cannot be scratch.
		f, err := os.CreateTemp("", "pitstop-*.html")
		if err != nil {
			return "", problem.New("cannot write the page: %v", err).Advise("Name a file for it with -html.")
		}
		path = f.Name()
		f.Close()
	}
	return path, write(path, page.Bytes(), shown)
}

func write(path string, data []byte, shown *report.Shown) error {
	if err := os.WriteFile(path, data, 0o666); err != nil {
		return problem.New("cannot write: %v", err).Advise("Name a file in a folder that exists, and that you may write to.")
	}
	shown.Written = append(shown.Written, store.Display(path))
	return nil
}
