// Package redact makes the user's variables and flags fit to be stored. Which
// values are secret cannot be guessed, so only those known to be harmless stay.
package redact

import (
	"regexp"
	"strings"
)

// Mark stands where a value was left out.
const Mark = "..."

var (
	// Settings of the Go toolchain and runtime.
	harmlessVariable = regexp.MustCompile(`^(GO(GC|MEMLIMIT|MAXPROCS|DEBUG|TRACEBACK|RACE|EXPERIMENT|TOOLCHAIN|FIPS140|OS|ARCH|386|AMD64|ARM|ARM64|PPC64|RISCV64)|CGO_ENABLED|CC|CXX)$`)
	// Flags of go build and go test that take a value.
	harmlessFlag = regexp.MustCompile(`^--?(test\.)?(tags|gcflags|asmflags|pgo|mod|modfile|buildmode|covermode|coverpkg|p|vet|run|skip|bench|benchtime|count|cpu|parallel|shuffle|timeout)$`)
	// Flags of the linker: not -X, which is how keys get into binaries.
	harmlessToLinker = regexp.MustCompile(`^(all=)?-(s|w|linkmode|funcalign|randlayout|compressdwarf|checklinkname)(=\w+)?$`)
	harmlessValue    = regexp.MustCompile(`^(|0|1|true|false|on|off)$`)
)

// Env returns the KEY=VALUE entries, with KEY=... for those not known to be harmless.
func Env(entries []string) []string {
	var shown []string
	for _, entry := range entries {
		key, value, ok := strings.Cut(entry, "=")
		switch {
		case !ok:
			entry = Mark
		case key == "GOFLAGS":
			entry = key + "=" + strings.Join(Flags(strings.Fields(value)), " ")
		case !harmlessVariable.MatchString(key) && !harmlessValue.MatchString(value):
			entry = key + "=" + Mark
		}
		shown = append(shown, entry)
	}
	return shown
}

// Flags returns the words of a go command line, with -name=... or a lone ...
// for each value that is not known to be harmless.
func Flags(words []string) []string {
	var shown []string
	previous := ""
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case harmless(previous, word): // -tags x
		case !strings.HasPrefix(word, "-"), strings.ContainsAny(name, " \t"):
			word = Mark
		case hasValue && !harmless(name, value):
			word = name + "=" + Mark
		}
		shown, previous = append(shown, word), word
	}
	return shown
}

func harmless(flag, value string) bool {
	if flag != "-ldflags" && flag != "--ldflags" {
		return harmlessFlag.MatchString(flag) || harmlessValue.MatchString(value)
	}
	for word := range strings.FieldsSeq(value) {
		if !harmlessToLinker.MatchString(word) {
			return false
		}
	}
	return true
}
