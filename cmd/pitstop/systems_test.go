package main

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// TestOtherSystems type-checks the command for macOS and Windows. To build it
// would compile every dependency twice more, which takes ten times as long.
func TestOtherSystems(t *testing.T) {
	for _, system := range []string{"darwin/arm64", "windows/amd64"} {
		goos, goarch, _ := strings.Cut(system, "/")
		config := &packages.Config{
			Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
			Env:  append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		}
		loaded, err := packages.Load(config, ".")
		if err != nil || len(loaded) != 1 {
			t.Fatalf("%s: %d packages, %v", system, len(loaded), err)
		}
		for pkg := range packages.Postorder(loaded) {
			for _, err := range pkg.Errors {
				t.Errorf("%s: %v", system, err)
			}
		}
	}
}
