package rules

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/rule/ruletest"
)

var update = ruletest.Update

const referencePath = "../../docs/rules.md"

const introduction = `<!-- Generated from the rules' own text by: go test ./internal/rules -run Reference -update -->

# Rules

Each cause that pitstop can name has an id, which reports, ` + "`-rules`" + ` and ` + "`//pitstop:ignore`" + ` use.
` + "`pitstop rules ID`" + ` prints the same text as this page.

An edit has a grade:

| Grade | Meaning |
|---|---|
| safe | The rule has shown from types and data flow that no caller can tell. That holds in every build of the module, and memory stays within a small factor of what it was. |
| review | Something could differ, and the report says what to check. |

` + "`tune`" + ` keeps an edit for review without ` + "`-risky`" + ` if the [gates](gates.md) can settle all of its doubts, and every gate passes. They can settle
what shows for ordinary corner inputs (nil, empty, negative, NaN), on any run of the code, or as memory that no input's shape changes. They cannot
speak for other packages, other builds, the order of start-up, callbacks, aliasing, or inputs of a hostile size: those need ` + "`-risky`" + `.
` + "`go vet -fix`" + ` has no gates behind it, and writes only safe edits.

A rule that cannot tell gives advice and no edit. Tests, generated files, vendored files and cgo files are never edited.

Besides each rule's own limits, these make any edit one for review:

| What could tell | When |
|---|---|
| Another build | The edit involves a type, a constant or a String method that another system or tag declares differently. A function that they replace, and a string variable that -ldflags -X can set, are taken to be unknown. |
| Start-up | An initialiser whose order matters would wait for a new variable. A package that registers something at start-up, in any build, gains an import or loses its last mention of one. A use of an import outside the standard library goes. |
| Spare room | Another package may get a slice whose capacity changes, unless the slice is now exactly full and no importer in the module is seen to look at its capacity. |
| A copy | A string that is kept may now share memory with its source. |
| The stack | A function that calls itself would take over 128 more bytes, or code that may count frames would run deeper. |
| Memory | Room is set aside for a loop that filters, skips ahead, stops early, or takes its bound from a number and can fail. A map is sized for keys that may repeat. A large buffer would be made before it is needed, or would stay while a loop waits for input. A pool would keep pointers. A pool or a table would keep over a megabyte. An index would take over four times its data. |

Time, the number of allocations and the text of a stack trace do not count as behaviour. Two things are assumed: no other module needs spare room in a slice that is now exactly full, and nothing depends on when a package without start-up effects is initialised.
`

func TestReferenceIsCurrent(t *testing.T) {
	want := reference()
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	have, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if diff := edit.Diff("docs/rules.md", []byte(strings.ReplaceAll(string(have), "\r\n", "\n")), []byte(want)); diff != "" {
		t.Errorf("the page is stale; run go test ./internal/rules -run Reference -update\n%s", diff)
	}
}

var prose = strings.NewReplacer("*", `\*`, "<", `\<`, "[", `\[`, "|", `\|`, "_", `\_`)

func reference() string {
	var b strings.Builder
	b.WriteString(introduction + "\n| Id | Area | Cause |\n|---|---|---|\n")
	for _, r := range All {
		fmt.Fprintf(&b, "| [%s](#%[1]s) | %s | %s |\n", r.ID, r.Area, prose.Replace(r.Title))
	}
	area := ""
	for _, r := range All {
		if r.Area != area {
			area = r.Area
			fmt.Fprintf(&b, "\n## %s\n", area)
		}
		fmt.Fprintf(&b, "\n### %s\n\n**Cause:** %s. %s\n\n**Remedy:** %s\n", r.ID, prose.Replace(r.Title), prose.Replace(r.Why), prose.Replace(r.Remedy))
		if r.Before != "" {
			fmt.Fprintf(&b, "\n```go\n// Before\n%s\n\n// After\n%s\n```\n", strings.TrimSpace(r.Before), strings.TrimSpace(r.After))
		}
		if len(r.HoldsBack) > 0 {
			fmt.Fprintf(&b, "\nWhere it holds back:\n\n- %s\n", prose.Replace(strings.Join(r.HoldsBack, "\n- ")))
		}
	}
	return b.String()
}
