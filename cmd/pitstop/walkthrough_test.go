package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestWalkthrough runs the commands of docs/walkthrough.md. Each line of output
// that it shows must be printed, but for its figures and its spacing.
func TestWalkthrough(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/walkthrough.md")
	if err != nil {
		t.Fatal(err)
	}
	script := "example greeter g\ncd g\nexec git init -q\nexec git add -A\nexec git commit -qm example\n"
	figure, space := regexp.MustCompile(`\b[0-9a-f]{8}\b|[0-9]+(\\\.[0-9]+)?(ns|µs|ms)?`), regexp.MustCompile(` +`)
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				script += "exec " + command + "\n"
				continue
			}
			pattern := regexp.QuoteMeta(strings.TrimSpace(line))
			if !strings.Contains(line, "`") { // a line of source is exact
				pattern = figure.ReplaceAllLiteralString(pattern, `\S+`)
			}
			script += fmt.Sprintf("stdout '^ *%s$'\n", strings.ReplaceAll(space.ReplaceAllLiteralString(pattern, " +"), "'", "''"))
		}
	}
	if !strings.Contains(script, "exec pitstop tune") {
		t.Fatal("the page's commands were not found")
	}
	runScript(t, script)
}

func runScript(t *testing.T, script string) {
	params := scriptParams(t)
	params.Files = []string{filepath.Join(t.TempDir(), "page.txtar")}
	if err := os.WriteFile(params.Files[0], []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
