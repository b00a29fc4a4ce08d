package project

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A Move takes what is set for the user's tree at From to another version of that tree at To.
type Move struct {
	// Go is the go command in the user's tree.
	Go       *gotool.Tool
	From, To string
	// Prepare, if set, may edit the go.mod and go.work of the other tree before they are read.
	Prepare func(*gotool.Tool) error
}

// Open opens the project in the other tree, with more environment. The working
// folder and the files that GOFLAGS or flags name move along.
func (m Move) Open(ctx context.Context, env, flags, patterns []string) (*Project, error) {
	if err := os.MkdirAll(m.path(m.Go.Dir), 0o777); err != nil {
		return nil, err
	}
	tool, err := gotool.Find(ctx, m.path(m.Go.Dir), env, m.Go.Scratch)
	if err != nil {
		return nil, err
	}
	if m.Prepare != nil {
		if err := m.Prepare(tool); err != nil {
			return nil, err
		}
	}
	if flags, err = gotool.ParseFlags(flags); err != nil {
		return nil, err
	}
	if flags, err = m.flags(flags); err != nil {
		return nil, err
	}
	if tool.Flags, err = m.flags(tool.Flags); err != nil {
		return nil, err
	}
	p, err := Open(ctx, tool, flags, patterns)
	if err == nil && m.From != m.To {
		p.Origin = Move{From: m.To, To: m.From}.path(p.Root)
	}
	return p, err
}

func (m Move) path(path string) string {
	if !tree.Within(m.From, path) {
		return path
	}
	rel, _ := filepath.Rel(m.From, path)
	return filepath.Join(m.To, rel)
}

// file prefers the other tree's own version of a file. One that git does not track is only in the user's.
func (m Move) file(name string) string {
	path := m.Go.Abs(name)
	if _, err := os.Stat(m.path(path)); err != nil {
		return path
	}
	return m.path(path)
}

// flags returns the flags as they must be in the other tree.
func (m Move) flags(flags gotool.Flags) (gotool.Flags, error) {
	if file := flags.Value("modfile"); file != "" {
		flags = append(flags.Without("modfile"), "-modfile="+m.file(file))
	}
	if file := flags.Value("pgo"); !slices.Contains([]string{"", "auto", "off"}, file) {
		flags = append(flags.Without("pgo"), "-pgo="+m.file(file))
	}
	file := flags.Value("overlay")
	if file == "" {
		return flags, nil
	}
	given, err := m.Go.ReadOverlay(m.file(file))
	if err != nil {
		return nil, err
	}
	overlay := gotool.Overlay{}
	for path, backing := range given {
		overlay[m.path(path)] = m.file(backing)
	}
	flag, err := m.Go.WriteOverlay(overlay)
	return append(flags.Without("overlay"), flag), err
}
