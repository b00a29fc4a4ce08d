package profile

import (
	"bytes"
	"encoding/binary"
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
	// textForm matches the start of what an endpoint returns under ?debug=1.
	textForm  = regexp.MustCompile(`^(heap profile: \d|--- (contention|mutex):|threadcreate profile: total)`)
	htmlStart = regexp.MustCompile(`(?i)^\s*(<!doctype html|<html|<head|<\?xml|<svg|<a href)`)
	htmlTitle = regexp.MustCompile(`(?is)<title[^>]*>\s*(.*?)\s*</title>`)
)

// headSize is how much of a file is looked at to tell what it is.
const headSize = 64 << 10

const fetchAgain = "curl --fail -o cpu.pprof 'http://HOST/debug/pprof/profile?seconds=10'"

// unreadable explains why a file is no profile. data is as much of it as could be unpacked.
func unreadable(name string, file, data []byte, cause error) error {
	packed := bytes.HasPrefix(file, gzipMagic)
	text, isText := AsText(data)
	switch {
	case errors.Is(cause, errEmpty):
		return problem.New("%s: the file is empty: the program ended before the profile was stopped and written", name).
			Advise("os.Exit and log.Fatal skip a deferred pprof.StopCPUProfile. Stop the profile before them, or let pitstop run the program.").Try("pitstop diagnose . -- ARGS")
	case isExecutable(data):
		return problem.New("%s is a program, not a profile", name).Advise("Give the profile alone: Go's profiles carry their own function names.")
	case isArchive(data):
		return problem.New("%s is an archive, not a profile", name).Advise("Unpack it, and give its files or their folder.")
	case strings.Contains(cause.Error(), "concatenated"):
		return problem.New("%s holds several profiles, one after the other", name).Advise("Save each in a file of its own, with > and not >>, and name them all.")
	case !packed && wasReencoded(text):
		return problem.New("%s is a profile that was re-encoded as text, which destroys it: PowerShell's > does this, and so does an editor", name).
			Advise("Save it again without a redirection: curl.exe -o FILE, or Invoke-WebRequest -OutFile FILE.")
	case packed && changedLineEnds(file):
		return problem.New("%s is a profile whose line ends were converted, as by a text-mode transfer, a terminal or git's autocrlf", name).
			Advise("Copy it again as binary: without -t in docker exec or kubectl exec, and with \"*.pprof binary\" in .gitattributes.")
	case errors.Is(cause, io.ErrUnexpectedEOF) || !packed && startsLikeProfile(data) && !isText || bytes.Equal(file, gzipMagic[:1]):
		return problem.New("%s: the profile is cut off: the program ended before it was fully written", name).
			Advise("Let pprof.StopCPUProfile or WriteTo return before the program exits; or, if the file was copied, copy it again.")
	case isText:
		return notAProfile(name, text)
	case packed:
		return problem.New("%s is damaged, or is a compressed file that holds no profile: %v", name, cause).
			Advise("Copy the profile again as binary, not in text mode.")
	}
	return problem.New("%s is not a profile, nor any other kind of file that pitstop reads", name).
		Advise("Give a pprof profile, an execution trace, a gctrace log or a goroutine dump.")
}

func notAProfile(name, text string) error {
	switch {
	case textForm.MatchString(text):
		return problem.New("%s is the text form of a profile, which pitstop does not read", name).
			Advise("Fetch it again without ?debug=1, or pass 0 as the second argument of WriteTo.")
	case htmlStart.MatchString(text):
		page := "an HTML page"
		if title := htmlTitle.FindStringSubmatch(text); title != nil {
			page += ` titled "` + firstLine(title[1]) + `"`
		}
		return problem.New("%s is not a profile but %s", name, page).
			Advise("The address gave an index, a login or an error page. Fetch the profile itself.").Try(fetchAgain)
	}
	return problem.New(`%s is not a profile but the text "%s"`, name, firstLine(text)).
		Advise("pitstop reads pprof profiles, execution traces, gctrace logs and goroutine dumps. If a server sent this, check that it imports net/http/pprof.").Try(fetchAgain)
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
	return string(text), isPrintable(string(text)) && !wasReencoded(string(text))
}

// IsResponse reports whether text is what a web server sends in the place of a profile.
func IsResponse(text string) bool {
	const short = 200
	oneLine := len(text) < short && !strings.Contains(strings.TrimSpace(text), "\n")
	return oneLine || textForm.MatchString(text) || htmlStart.MatchString(text)
}

func isPrintable(text string) bool {
	odd := 0
	for _, r := range text {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' {
			odd++
		}
	}
	return len(text) > 0 && odd*20 <= len(text)
}

// wasReencoded recognises gzip's first bytes, 1f 8b 08, after a code page has turned the second into some character.
func wasReencoded(text string) bool {
	runes := []rune(text[:min(len(text), 12)])
	return len(runes) >= 3 && runes[0] == 0x1f && runes[2] == 0x08
}

// changedLineEnds reports whether the file unpacks once each CRLF is made LF again.
func changedLineEnds(file []byte) bool {
	restored := bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))
	if len(restored) == len(file) {
		return false
	}
	if _, err := textfile.ReadAll(bytes.NewReader(restored)); err == nil {
		return true
	}
	// A converter that spares the CRLFs it finds cannot be undone, but it leaves no LF alone.
	const telling = 4
	ends := len(file) - len(restored)
	return ends >= telling && ends == bytes.Count(file, []byte("\n"))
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

// startsLikeProfile recognises the first field that the runtime or pprof
// writes: the time, a sample type or the period's type.
func startsLikeProfile(data []byte) bool {
	return len(data) > 2 && (data[0] == 0x48 && data[1] >= 0x80 || (data[0] == 0x0a || data[0] == 0x5a) && data[2] == 0x08)
}

// lastUint32 returns the end of a gzip file, which is the unpacked size.
func lastUint32(file []byte) uint32 {
	return binary.LittleEndian.Uint32(file[len(file)-4:])
}
