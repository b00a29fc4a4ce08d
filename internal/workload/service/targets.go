package service

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// This file reads -requests, in vegeta's two formats of targets. No error
// repeats a line of it, since any may hold a credential.

// A target is one request of the file.
type target struct {
	vegeta.Target
	line int // at which it begins, from 1
}

// addRequestsFile adds the requests of a file as one load.
func (p *Plan) addRequestsFile(file string) error {
	text, err := readText(file)
	if err != nil {
		return problem.New("cannot read -requests: %v", err).Advise("Give a file of requests, in one of vegeta's two formats.")
	}
	name := filepath.Base(file)
	// vegeta looks for a body in the working directory, and people expect it beside the file too.
	targets, err := parseTargets(text, name, []string{p.opts.Dir, filepath.Dir(file)})
	if err != nil {
		return err
	}
	first := len(p.requests)
	for _, t := range targets {
		where := fmt.Sprintf("the request at %s:%d", name, t.line)
		r, err := p.parseRequest(where, t.Method+" "+t.URL)
		if err != nil {
			return err
		}
		r.name += fmt.Sprintf(" (%s:%d)", name, t.line)
		r.body, r.header = t.Body, http.Header{}
		p.secrets = append(p.secrets, t.Body...)
		for key, values := range t.Header {
			for _, value := range values {
				if !p.addHeader(r.header, key+": "+value) {
					return problem.New("%s has a header that is not a name, a colon and a value on one line", where).Advise(httpFormat)
				}
			}
		}
		p.requests = append(p.requests, r)
	}
	p.sources = append(p.sources, source{name, first, len(p.requests)})
	return nil
}

// readText returns a file's text as UTF-8, with a newline for each line end.
func readText(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	unpacked, err := textfile.Unpack(f)
	if err != nil {
		return "", err
	}
	text, err := textfile.ReadPacked(textfile.Decode(unpacked))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

const (
	httpFormat = "Write a request as a line such as POST http://127.0.0.1:{port}/items, then any lines of Name: value, then @FILE if it has a body."
	jsonFormat = `Write each as {"method": "POST", "url": "http://127.0.0.1:{port}/items", "header": {"Name": ["value"]}, "body": "BASE64"}.`
)

// parseTargets tells the formats apart. Bodies are looked for in the given folders.
func parseTargets(text, name string, folders []string) (targets []target, err error) {
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "["):
		return nil, problem.New("%s holds a JSON list, and not one object for each request", name).Advise(jsonFormat).Try("jq -c '.[]' %s", problem.Quote(name))
	case strings.HasPrefix(start, "{"):
		targets, err = parseJSONTargets(text, name)
	default:
		targets, err = parseHTTPTargets(text, name, folders)
	}
	if err == nil && len(targets) == 0 {
		return nil, problem.New("%s holds no request", name).Advise(httpFormat)
	}
	return targets, err
}

// parseJSONTargets does not use vegeta's own reader, which would pass over a
// misspelt key, and over a last line that has no newline.
func parseJSONTargets(text, name string) (targets []target, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	line, counted := 1, 0
	for {
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\n")
		if rest == "" {
			return targets, nil
		}
		start := len(text) - len(rest)
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		t := target{line: line}
		err := decoder.Decode(&t.Target)
		switch {
		case err != nil:
			return nil, problem.New("the request at %s:%d cannot be read: %s", name, line, strings.TrimPrefix(err.Error(), "json: ")).Advise(jsonFormat)
		case t.Method == "" || t.URL == "":
			return nil, problem.New("the request at %s:%d lacks its method or its url", name, line).Advise(jsonFormat)
		}
		targets = append(targets, t)
	}
}

// requestLine matches a method and a URL or path, or a URL alone. A header has a colon after its first word.
var requestLine = regexp.MustCompile(`^(?:([A-Za-z]+)\s+([^:\s].*)|(?i)(https?://.*))$`)

// parseHTTPTargets gives vegeta one request at a time. Given all, it names no line,
// and takes a request that follows a header or a comment for another header.
func parseHTTPTargets(text, name string, folders []string) (targets []target, err error) {
	type block struct {
		line int
		text []byte
	}
	var blocks []block
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		match := requestLine.FindStringSubmatch(line)
		switch {
		case line == "" || strings.HasPrefix(line, "#"):
			continue
		case len(line) >= bufio.MaxScanTokenSize-len("GET \n"):
			return nil, problem.New("%s:%d is longer than the 64 KiB that this format allows", name, i+1).Advise("Put a body in a file of its own, and name it as @FILE.")
		case match != nil:
			blocks = append(blocks, block{line: i + 1})
			line = strings.ToUpper(cmp.Or(match[1], http.MethodGet)) + " " + parsable(match[2]+match[3])
		case len(blocks) == 0:
			return nil, problem.New("%s:%d is not a method and a URL", name, i+1).Advise(httpFormat)
		case strings.HasPrefix(line, "@"):
			line = "@" + findBody(strings.TrimSpace(line[1:]), folders)
		}
		last := &blocks[len(blocks)-1]
		last.text = append(last.text, line+"\n"...)
	}
	for _, b := range blocks {
		read, err := vegeta.ReadAllTargets(vegeta.NewHTTPTargeter(bytes.NewReader(b.text), nil, nil))
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, problem.New("cannot read the body of the request at %s:%d: %v", name, b.line, pathErr.Err).Advise("Name a file after the @, from here or from the folder of %s.", name)
		}
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), ":") // "bad header", without the line itself
			return nil, problem.New("the request at %s:%d cannot be read: %s", name, b.line, cause).Advise(httpFormat)
		}
		targets = append(targets, target{read[0], b.line})
	}
	return targets, nil
}

func findBody(file string, folders []string) string {
	if filepath.IsAbs(file) {
		return file
	}
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(folder, file)); err == nil {
			return filepath.Join(folder, file)
		}
	}
	return filepath.Join(folders[0], file)
}
