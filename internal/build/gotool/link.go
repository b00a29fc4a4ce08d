package gotool

import (
	"path/filepath"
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
	for command != "" {
		word, rest, ok := nextWord(command)
		if !ok {
			return nil
		}
		if name, value, isEnv := strings.Cut(word, "='"); isEnv && link.Args == nil {
			link.Env = append(link.Env, name+"="+strings.TrimSuffix(value, "'"))
		} else {
			link.Args = append(link.Args, strings.ReplaceAll(word, "$WORK", work))
		}
		command = strings.TrimPrefix(rest, " ")
	}
	if out := slices.Index(link.Args, "-o"); !filepath.IsAbs(work) || out < 1 || out == len(link.Args)-1 {
		return nil
	}
	return link
}

// nextWord takes a Go string, a NAME='value' or a bare word from the start of a command.
func nextWord(command string) (word, rest string, ok bool) {
	if command[0] == '"' {
		quoted, err := strconv.QuotedPrefix(command)
		if err == nil {
			word, err = strconv.Unquote(quoted)
		}
		return word, command[len(quoted):], err == nil
	}
	word, rest, _ = strings.Cut(command, " ")
	if name, _, isEnv := strings.Cut(word, "='"); isEnv && name[:min(len(name), 1)] != "-" {
		value, rest, closed := strings.Cut(command[len(name)+2:], "'")
		return name + "='" + value + "'", rest, closed
	}
	return word, rest, word != "" && !strings.Contains(word, `"`)
}

// To returns the arguments with another output file, and with the argument from replaced by to.
func (l *Link) To(output, from, to string) []string {
	args := slices.Clone(l.Args)
	args[slices.Index(args, "-o")+1] = output
	if i := slices.Index(args, from); i >= 0 {
		args[i] = to
	}
	return args
}
