package profile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	htmlStart = regexp.MustCompile(`(?i)^\s*(<!doctype html|<html|<head|<\?xml|<svg|<a href)`)
	htmlTitle = regexp.MustCompile(`(?is)<title[^>]*>\s*(.*?)\s*</title>`)
)

// headSize is how much of a file is looked at to tell what it is.
const headSize = 64 << 10

const fetchAgain = "curl --fail -o cpu.pprof 'http://HOST/debug/pprof/profile?seconds=10'"

// unreadable explains why a file is no profile. data is as much of it as could be unpacked.
func unreadable(name string, data []byte, cause error) error {
	text, isText := AsText(data)
	switch {
	case errors.Is(cause, errEmpty):
		return problem.New("%s: the file is empty, as when the program ended before the profile was stopped and written", name).
			Advise("os.Exit and log.Fatal skip a deferred pprof.StopCPUProfile. Stop the profile before them, or let pitstop run the program.").Try("pitstop diagnose . -- ARGS")
	case isExecutable(data):
		return problem.New("%s is a program, not a profile", name).Advise("Give the profile alone: Go's profiles carry their own function names.")
	case isArchive(data):
		return problem.New("%s is an archive, not a profile", name).Advise("Unpack it, and give its files or their folder.")
	case strings.Contains(cause.Error(), errConcatenated.Error()):
		return problem.New("%s holds several profiles, one after the other", name).Advise("Save each in a file of its own, with > and not >>, and name them all.")
	case isText:
		return notAProfile(name, text)
	case errors.Is(cause, io.ErrUnexpectedEOF):
		return problem.New("%s: the profile is cut off, as when the program ended before it was fully written", name).
			Advise("Let pprof.StopCPUProfile or WriteTo return before the program exits; or, if the file was copied, copy it again as binary.")
	}
	return problem.New("%s is damaged, or is no kind of file that pitstop reads: %v", name, cause).
		Advise("The usual causes are a copy that was cut off, and handling a profile or a trace as text: PowerShell's >, an editor, " +
			"docker or kubectl exec -t, git's autocrlf. Save it again with curl -o FILE, and copy it as binary. A log must be UTF-8, or UTF-16 with a byte order mark.")
}

func notAProfile(name, text string) error {
	if htmlStart.MatchString(text) {
		page := "an HTML page"
		if title := htmlTitle.FindStringSubmatch(text); title != nil {
			page += ` titled "` + firstLine(title[1]) + `"`
		}
		return problem.New("%s is not a profile but %s", name, page).
			Advise("An address may give an index, a login or an error page. Fetch the profile itself.").Try(fetchAgain)
	}
	return problem.New(`%s is not a profile but the text "%s"`, name, firstLine(text)).
		Advise("pitstop reads pprof profiles, folded stacks, execution traces, gctrace logs and goroutine dumps. If a server sent this, check that it imports net/http/pprof.").Try(fetchAgain)
}

func firstLine(text string) string {
	const width = 100
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > width {
		return string(runes[:width]) + "..."
	}
	return strings.TrimSpace(line)
}

// AsText decodes the start of a file, and reports whether it is text and not a profile.
func AsText(data []byte) (string, bool) {
	text, _ := io.ReadAll(textfile.Decode(bytes.NewReader(data[:min(len(data), headSize)])))
	return string(text), isPrintable(string(text))
}

// IsResponse reports whether text is what a web server sends in the place of a profile.
func IsResponse(text string) bool {
	const short = 200
	oneLine := len(text) < short && !strings.Contains(strings.TrimSpace(text), "\n")
	return oneLine || htmlStart.MatchString(text)
}

func isPrintable(text string) bool {
	odd := 0
	for _, r := range text {
		switch {
		case unicode.IsSpace(r), r == '\x1b': // ESC starts a colour
		case r == utf8.RuneError, unicode.IsControl(r):
			odd++
		}
	}
	return len(text) > 0 && odd*20 <= len(text)
}

func isArchive(data []byte) bool {
	const tarMagicAt = 257
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data[min(len(data), tarMagicAt):], []byte("ustar"))
}

func isExecutable(data []byte) bool {
	for _, magic := range []string{"\x7fELF", "\xcf\xfa\xed\xfe", "MZ\x90\x00"} {
		if bytes.HasPrefix(data, []byte(magic)) {
			return true
		}
	}
	return false
}
