package cli

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const generatedMark = "<!-- The rest is the commands' own help. Refresh it with: go test ./internal/cli -update -->\n"

func TestCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	have, _ := os.ReadFile(path)
	head, _, _ := strings.Cut(string(have), generatedMark)
	want := bytes.NewBufferString(head + generatedMark)
	root := new(invocation).root()
	fmt.Fprintf(want, "\n## Every command\n%s", flagTable(root.Flags))
	for _, c := range root.Commands {
		fmt.Fprintf(want, "\n## %s\n\n`%s`: %s\n", c.Name, strings.TrimSpace(c.UsageText), c.Usage)
		if c.Description != "" {
			fmt.Fprintf(want, "\n```text\n%s\n```\n", c.Description)
		}
		want.WriteString(flagTable(c.Flags))
	}
	if *update {
		os.WriteFile(path, want.Bytes(), 0o666)
	} else if !bytes.Equal(have, want.Bytes()) {
		t.Error("docs/commands.md is stale; run go test ./internal/cli -update")
	}
}

func flagTable(flags []cli.Flag) string {
	var rows strings.Builder
	for _, f := range flags {
		if !f.(cli.VisibleFlag).IsVisible() {
			continue
		}
		doc, name := f.(cli.DocGenerationFlag), "-"+f.Names()[0]
		if parts := strings.Split(doc.GetUsage(), "`"); len(parts) > 2 {
			name += " " + parts[1]
		}
		standard := ""
		if value := strings.Trim(doc.GetValue(), `"`); doc.TakesValue() && doc.IsDefaultVisible() && !slices.Contains([]string{"", "0", "0s"}, value) {
			standard = " (default " + value + ")"
		}
		fmt.Fprintf(&rows, "| `%s` | %s%s |\n", name, strings.ReplaceAll(doc.GetUsage(), "|", `\|`), standard)
	}
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | |\n|---|---|\n" + rows.String()
}

func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var commandLine = regexp.MustCompile("(?m)(?:^ *|^\\$ |`|run: )pitstop ([a-z]+(?: ?[^ `\n|>#])*)")

func TestEveryCommandLineInTheManualParses(t *testing.T) {
	count := 0
	for path, text := range manual(t) {
		for _, m := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(text, "${{ matrix.shard }}", "1"), -1) {
			line, _, _ := strings.Cut(m[1], " -- ")
			args, err := variant.SplitFlags(line)
			root := (&invocation{stdout: io.Discard, stderr: io.Discard}).root()
			i := slices.IndexFunc(root.Commands, func(c *cli.Command) bool { return strings.HasPrefix(line+" ", c.Name+" ") })
			if i < 0 {
				continue // a sentence that starts with the name
			}
			if count++; err == nil {
				root.Commands[i].Action, root.Commands[i].OnUsageError = func(context.Context, *cli.Command) error { return nil }, nil
				err = root.Run(t.Context(), append([]string{"pitstop"}, args...))
			}
			// Prose may name a flag without its value.
			if err != nil && !strings.Contains(err.Error(), "needs an argument") {
				t.Errorf("%s: pitstop %s: %v", filepath.Base(path), line, err)
			}
		}
	}
	if count < 50 {
		t.Errorf("only %d command lines were found", count)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w -]`)
	for path, text := range manual(t) {
		for _, m := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(text, ""), -1) {
			target := filepath.Join(filepath.Dir(path), m[1])
			if m[1] == "" {
				target = path
			}
			_, err := os.Stat(target)
			page, _ := os.ReadFile(target)
			found := m[2] == ""
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(page), -1) {
				found = found || strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(heading[1], "")), " ", "-") == m[2]
			}
			if err != nil || !found {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), m[0])
			}
		}
	}
}

func TestTheJSONReferenceNamesEveryField(t *testing.T) {
	page := manual(t)["../../docs/json.md"]
	for _, value := range []any{report.Report{}, report.Run{}, report.Options{}, report.Hotspot{}, report.Finding{}, report.Trial{}, report.Gate{}, report.Comparison{}, report.Decision{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" && !strings.Contains(page, "`"+name+"`") {
				t.Errorf("docs/json.md lacks %T's %s", value, name)
			}
		}
	}
}
