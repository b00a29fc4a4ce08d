package rule

import "testing"

func TestPlural(t *testing.T) {
	for one, want := range map[string]string{"pair": "pairs", "entry": "entries", "Key": "Keys", "status": "statuses", "match": "matches"} {
		if got := Plural(one); got != want {
			t.Errorf("Plural(%q) = %q, want %q", one, got, want)
		}
	}
}
