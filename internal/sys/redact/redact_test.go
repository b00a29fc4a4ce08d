package redact

import (
	"slices"
	"strings"
	"testing"
)

func TestEnv(t *testing.T) {
	for entry, want := range map[string]string{
		"GOGC=400":                          "GOGC=400",
		"GODEBUG=madvdontneed=1":            "GODEBUG=madvdontneed=1",
		"CACHE=off":                         "CACHE=off",
		"DB=app:hunter2@tcp(db)/x":          "DB=...",
		"PIN=1234":                          "PIN=...",
		"GOPROXY=https://me:hunter2@x":      "GOPROXY=...",
		"GOFLAGS=-tags=a -ldflags=-X=m.k=v": "GOFLAGS=-tags=a -ldflags=...",
		"hunter2":                           "...",
	} {
		if got := Env([]string{entry})[0]; got != want {
			t.Errorf("%s is shown as %s, want %s", entry, got, want)
		}
	}
}

func TestFlags(t *testing.T) {
	for words, want := range map[string]string{
		"-gcflags=-B|-short|-tags=x|-ldflags=-s -w": "-gcflags=-B|-short|-tags=x|-ldflags=-s -w",
		"-tags|x|-ldflags|-s -w":                    "-tags|x|-ldflags|-s -w",
		"-ldflags=-X=main.key=hunter2":              "-ldflags=...",
		"-ldflags|-X main.key=hunter2":              "-ldflags|...",
		"-ldflags|-X=main.key=hunter2":              "-ldflags|-X=...",
		"-args|-dsn=hunter2|-token|hunter2":         "-args|-dsn=...|-token|...",
	} {
		if got := strings.Join(Flags(strings.Split(words, "|")), "|"); got != want {
			t.Errorf("%s is shown as %s, want %s", words, got, want)
		}
	}
}

func TestWhatAChildRepeatsIsHidden(t *testing.T) {
	secrets := slices.Concat(
		InEnv([]string{"GOGC=4000", "DB=app:pw12@tcp(db)/x"}),
		InFlags([]string{"-tags=integration", "-ldflags=-X=main.key=Zq81xkw0Lr"}),
		InArguments([]string{"-verbose", "-pin=4711", "-pHunter2", "fast", "out.txt", "no-port", "slow", "127.0.0.1:8080"}, t.TempDir()),
	).Without([]byte(`case "fast":`))
	for text, want := range map[string]string{
		"dial app:pw12@tcp(db)/x: refused":         "dial ...: refused",
		"listen on the port, not port 1":           "listen on the port, not ... 1",
		"slower at 127.0.0.1:8080":                 "slower at 127.0.0.1:8080",
		"wrong password pw12":                      "wrong password ...",
		`"key Zq81xkw" is now`:                     `"key ..." is now`,
		"Hunter2 and 4711, in 147110 runs":         "... and ..., in 147110 runs",
		"fast -verbose out.txt, 4000, integration": "fast -verbose out.txt, 4000, integration",
	} {
		if got := secrets.Text(text, func(phrase string) bool { return phrase == "the port" }); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func TestPortsAreNoSecrets(t *testing.T) {
	got := InArguments([]string{"-port", "8080", "--http-port=8081", "-addr", "127.0.0.1:{port}", "-pin", "4711"}, t.TempDir())
	if len(got) != 1 || got[0] != "4711" {
		t.Errorf("got %q", got)
	}
}
