package compare

import (
	"strings"
	"testing"
)

func TestOnlyNeededByKeepsWhatTheBenchmarkUses(t *testing.T) {
	const src = "package p\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc BenchmarkA(b *testing.B) { helper() }\n\nfunc helper() {}\n\nfunc TestNew(t *testing.T) { NewAPI(os.Args) }\n"
	got := string(onlyNeededBy("BenchmarkA", map[string][]byte{"p_test.go": []byte(src)})["p_test.go"])
	if !strings.Contains(got, "func helper") || strings.Contains(got, "NewAPI") || strings.Contains(got, `"os"`) {
		t.Errorf("got\n%s", got)
	}
}
