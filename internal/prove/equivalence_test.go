package prove

import (
	"os"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

func TestEveryChangeIsComparedOrListed(t *testing.T) {
	f := open(t, "ledger")
	source, err := os.ReadFile(f.old.Project.Abs("new.go.txt"))
	must(t, err)
	next := f.old.With(map[string][]byte{f.old.Project.Abs("old.go"): source})
	gates, err := New(nil, f.old, Options{}).Run(t.Context(), next, []string{"old.go"}, Coverage, Equivalence)
	must(t, err)
	for _, gate := range gates {
		if gate.Status != report.Partial || gate.Settle == "" {
			t.Errorf("%s is %s (%s), and is settled by %q", gate.Gate, gate.Status, gate.Detail, gate.Settle)
		}
	}
	want := map[string]string{
		"Limit":        "its value was 10 and is now 20",
		"Row":          "its exported field Name",
		"_":            "it runs other code when the program starts",
		"Hidden":       "no compared call reached this line. Add a test that reaches old.go:28.",
		"Dropped":      "line 33 of the old code",
		"Retired":      "it is gone",
		"(*Pipe).Feed": "takes a chan<- int, which cannot be built",
	}
	for _, u := range gates[len(gates)-1].Uncompared {
		if want[u.Func] == "" || !strings.Contains(u.Reason, want[u.Func]) {
			t.Errorf("%s is listed with %q, want %q", u.Func, u.Reason, want[u.Func])
		}
		delete(want, u.Func)
	}
	if len(want) > 0 {
		t.Errorf("these are not listed: %q", want)
	}
}
