package textfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A record is what one wrapper held.
type record struct {
	text, origin string
	// isPiece is set where the wrapper cuts output at will, and text has its own line ends.
	isPiece bool
}

const byteOrderMark = "\ufeff"

var escapeSequence = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|\(B)`)

// plain removes colours, and what copying from a web page or joining files leaves behind.
func plain(text string) string {
	if strings.IndexByte(text, 0x1b) >= 0 {
		text = escapeSequence.ReplaceAllString(text, "")
	}
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\u00a0", " ")
}

const (
	clock     = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
	dateTime  = `\d{4}[-/]\d\d[-/]\d\d[T ]` + clock + `(?:Z| ?[-+]\d\d:?\d\d)?(?: UTC)?`
	timestamp = `(?:` + dateTime + `|[A-Z][a-z]{2} [ \d]\d ` + clock + `|` + clock + `)`
)

// prefixes are tried in order, each at most once. Each takes one separator
// with it, so that indentation stays. A group, if any, names the origin.
var prefixes = []struct {
	hint    string // what the head of a line must hold; it spares most lines the pattern
	pattern *regexp.Regexp
}{
	{" |", regexp.MustCompile(`^([\w.-]+) +\|(?: |$)`)},                                       // docker compose
	{"[pod/", regexp.MustCompile(`^\[(pod/[^\] ]+)\](?: |$)`)},                                // kubectl logs --prefix
	{"Z", regexp.MustCompile(`^[^\t]+\t[^\t]+\t\x{feff}?` + dateTime + `(?: |$)`)},            // gh run view --log
	{"]:", regexp.MustCompile(`^` + timestamp + ` ((?:\S+ )?[^\s\[]+\[[\w.]+\]):(?: |$)`)},    // syslog, journalctl
	{":", regexp.MustCompile(`^(?:` + timestamp + `|\[` + timestamp + `\])(?:[ \t]|$)`)},      // CI, docker logs -t
	{"/", regexp.MustCompile(`^\d{4}/\d\d/\d\d ` + clock + `(?: [\w./-]+\.go:\d+:)?(?: |$)`)}, // package log, within those
}

// headLength bounds how far into a line a prefix may reach.
const headLength = 256

func stripPrefixes(text string) record {
	rec := record{text: text}
	for _, p := range prefixes {
		head := rec.text[:min(len(rec.text), headLength)]
		if !strings.Contains(head, p.hint) {
			continue
		}
		if m := p.pattern.FindStringSubmatch(head); m != nil {
			rec.text = rec.text[len(m[0]):]
			if len(m) > 1 {
				rec.origin = m[1]
			}
		}
	}
	if len(rec.text) < len(text) {
		return stripStreamTag(rec)
	}
	return rec
}

// stripStreamTag reads the form of a Kubernetes node's log: F ends a line, P is a part of one.
func stripStreamTag(rec record) record {
	stream, rest, _ := strings.Cut(rec.text, " ")
	tag, text, _ := strings.Cut(rest, " ")
	if !slices.Contains([]string{"stdout F", "stdout P", "stderr F", "stderr P"}, stream+" "+tag) {
		return rec
	}
	if tag == "F" {
		text += "\n"
	}
	return record{text, rec.origin, true}
}

// decodeRecord opens a line of a structured log: JSON, or key="value".
func decodeRecord(rec record) (record, bool) {
	if trimmed := strings.TrimRight(strings.TrimSpace(rec.text), ","); strings.HasPrefix(trimmed, `{"`) || strings.HasPrefix(trimmed, `{ "`) {
		var fields map[string]any
		if json.Unmarshal([]byte(trimmed), &fields) == nil {
			return fromJSON(fields, rec.origin), true
		}
	}
	// A quoted string of several lines, as logfmt and indented JSON hold a stack dump.
	if strings.Contains(rec.text, `\n\t`) {
		if text := quotedLines(rec.text); text != "" {
			return record{text: text, origin: rec.origin}, true
		}
	}
	return rec, false
}

func fromJSON(fields map[string]any, origin string) record {
	field := func(key string) string { s, _ := fields[key].(string); return s }
	switch {
	case field("Action") != "": // go test -json
		return record{field("Output"), cmp.Or(field("Package"), field("ImportPath"), origin), true}
	case slices.Equal(slices.Sorted(maps.Keys(fields)), []string{"log", "stream", "time"}): // Docker
		text := field("log")
		// Docker cuts lines at 16 KiB. Collectors that copy its form drop the line end.
		if len(text) < 16<<10 && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return record{text, origin, true}
	}
	var text strings.Builder
	writeMessages(&text, "", fields)
	return record{text: text.String(), origin: cmp.Or(field("pod"), field("container_name"), field("container"), field("_PID"), origin)}
}

var messageKeys = []string{"msg", "message", "@message", "log", "line", "text", "textpayload", "body", "output", "_raw"}

// writeMessages writes the strings in v that are a message by their key, or hold several lines.
func writeMessages(w *strings.Builder, key string, v any) {
	switch v := v.(type) {
	case string:
		if slices.Contains(messageKeys, strings.ToLower(key)) || strings.Contains(v, "\n") {
			w.WriteString(strings.TrimSuffix(v, "\n"))
			w.WriteByte('\n')
		}
	case []any:
		for _, element := range v {
			writeMessages(w, key, element)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			writeMessages(w, key, v[key])
		}
	}
}

// quotedLines returns the values of the quoted strings in text that hold several lines.
func quotedLines(text string) string {
	var lines strings.Builder
	for {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			return lines.String()
		}
		quoted, err := strconv.QuotedPrefix(text[start:])
		if err != nil {
			return lines.String()
		}
		if value, err := strconv.Unquote(quoted); err == nil {
			writeMessages(&lines, "", value)
		}
		text = text[start+len(quoted):]
	}
}
