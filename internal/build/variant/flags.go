package variant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

// allFlags returns every flag that the go command gets for v, the strongest last.
func (v Variant) allFlags() gotool.Flags {
	return slices.Concat(v.Project.Go.Flags, v.Project.Flags, v.Flags)
}

// ToolFlags returns the build flags that add ours to the user's -gcflags or
// -ldflags, for the packages on the command line. The go command keeps only the
// last one that matches a package, so each of the user's is repeated.
func (v Variant) ToolFlags(name, ours string) []string {
	flags := []string{"-" + name + "=" + ours}
	for _, theirs := range v.allFlags().Values(name) {
		pattern := ""
		if !strings.HasPrefix(strings.TrimSpace(theirs), "-") {
			pattern, theirs, _ = strings.Cut(theirs, "=")
		}
		// Under "all" the user's own flag still holds for the dependencies.
		if pattern == "" || pattern == "all" {
			flags = append(flags, fmt.Sprintf("-%s=%s %s", name, ours, theirs))
		} else {
			flags = append(flags, fmt.Sprintf("-%s=%s=%s %s", name, pattern, ours, theirs))
		}
	}
	return flags
}

// Flag returns the last value of a per-package build flag such as "ldflags", less any package pattern.
func (v Variant) Flag(name string) string {
	value := v.allFlags().Value(name)
	if !strings.HasPrefix(strings.TrimSpace(value), "-") {
		_, value, _ = strings.Cut(value, "=")
	}
	return value
}

// SplitFlags splits a list of flags at spaces, keeping what is in single or double quotes together.
func SplitFlags(list string) ([]string, error) {
	// A backslash belongs to a pattern or a path, and escapes nothing. No argument can hold a NUL.
	words, err := shlex.Split(strings.ReplaceAll(list, `\`, "\x00"))
	if err != nil {
		return nil, fmt.Errorf("%s opens a quote and does not close it", list)
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "\x00", `\`)
	}
	return words, nil
}
