package sites

import (
	"errors"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
)

func TestALineThatDoesNotBuildCostsOnlyItsCalls(t *testing.T) {
	v := variant.Of(projecttest.Write(t, t.TempDir(), map[string]string{
		"a.go": "package a\n\nfunc F() {}\n\nfunc G() {}\n",
		// It has a byte order mark and CRLF, and the second call cannot see the name that package tap is imported as.
		"a_test.go": "\ufeffpackage a\r\n\r\nimport \"testing\"\r\n\r\nfunc TestA(t *testing.T) {\r\n\tF()\r\n\t" + tapName + " := 0\r\n\tG()\r\n\t_ = " + tapName + "\r\n}\r\n",
	}))
	pkg := v.Project.Named[0]
	var r Rewriter
	compile := func(tapped variant.Variant) (*binaries.Binary, error) {
		return nil, binaries.Compiles(t.Context(), tapped, "-test", pkg.ImportPath)
	}
	if _, err := r.Build(t.Context(), v, pkg, compile); err != nil {
		t.Fatal(err)
	}
	tests, _ := r.Tests(t.Context(), v, pkg)
	f, g := tests.Sites[0], tests.Sites[1]
	if f.Skipped != "" || g.Place != "a_test.go:8" || !strings.Contains(g.Skipped, "does not build") {
		t.Errorf("F is skipped because %q, and G at %s because %q", f.Skipped, g.Place, g.Skipped)
	}

	// A fault of the user's own code is an error, and costs no site.
	broken := v.With(map[string][]byte{v.Project.Abs("a.go"): []byte("package a\n\nfunc F(int) {}\n\nfunc G() {}\n")})
	_, err := r.Build(t.Context(), broken, pkg, compile)
	if _, ok := errors.AsType[*binaries.BuildError](err); !ok || f.Skipped != "" {
		t.Errorf("got %v, and F is skipped because %q", err, f.Skipped)
	}
}
