package redact

import "testing"

func TestHider(t *testing.T) {
	hide := Hider([]string{"GOGC=4000", "DB=app:hunter2222@tcp(db)/x"}, []string{"-ldflags=-X=main.apiKey=k3y5", "-tags", "purego"})
	for text, want := range map[string]string{
		"cannot reach app:hunter2222@tcp(db)/x": "cannot reach ...",
		"wrong password hunter2222":             "wrong password ...",
		"bad key k3y5":                          "bad key ...",
		"GOGC=4000 -tags purego":                "GOGC=4000 -tags purego",
	} {
		if got := hide(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
