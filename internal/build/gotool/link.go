package gotool

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Link is the linker's command in one build. Running it again takes half as
// long as the go command, which first loads and checks every package.
type Link struct {
	Env  []string
	Args []string // the program, then its arguments
}

// FindLink reads the last link in the output of a build with -x and -work.
// It returns nil if there is none that it can read.
func FindLink(output string) *Link {
	var work, command string
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if dir, ok := strings.CutPrefix(line, "WORK="); ok && work == "" {
			work = dir
		} else if strings.Contains(line, " -importcfg ") && strings.Contains(line, "importcfg.link") {
			command = line
		}
	}
	link := &Link{}
	for _, match := range linkWord.FindAllStringSubmatch(command, -1) {
		word, err := match[0], error(nil)
		if name, value := match[1], match[2]; name != "" && link.Args == nil {
			link.Env = append(link.Env, name+"="+value)
			continue
		}
		if strings.Contains(word, `"`) {
			word, err = strconv.Unquote(word)
		}
		if err != nil {
			return nil
		}
		link.Args = append(link.Args, strings.ReplaceAll(word, "$WORK", work))
	}
	out := slices.Index(link.Args, "-o")
	if out < 1 || out == len(link.Args)-1 {
		return nil
	}
	if !filepath.IsAbs(work) || strings.Contains(link.Args[0], "='") {
		return nil
	}
	return link
}

// linkWord matches a NAME='value', a Go string or a bare word. The go command does not quote as a shell would.
var linkWord = regexp.MustCompile(`(\w+)='([^']*)'|"(?:[^"\\]|\\.)*"|[^ ]+`)

// To returns the arguments with another output file, and with the argument from replaced by to.
func (l *Link) To(output, from, to string) []string {
	args := slices.Clone(l.Args)
	args[slices.Index(args, "-o")+1] = output
	if i := slices.Index(args, from); i >= 0 {
		args[i] = to
	}
	return args
}
