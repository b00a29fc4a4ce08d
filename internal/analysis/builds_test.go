package analysis

import "testing"

func TestIsNamedForAll(t *testing.T) {
	for name, want := range map[string]bool{
		"a.go": true, "user_agent.go": true, "linux.go": true,
		"a_linux.go": false, "a_arm64.go": false, "a_plan9_386.go": false, "a_test.go": false, "_a.go": false,
	} {
		if got := isNamedForAll(name); got != want {
			t.Errorf("%s gives %t", name, got)
		}
	}
}
