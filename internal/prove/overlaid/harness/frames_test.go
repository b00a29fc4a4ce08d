package harness

import "testing"

func TestOnlyATraceOfTheCallLosesItsFrames(t *testing.T) {
	const below = "reflect.Value.call\n\t/go/reflect/value.go\nascii85.Run\n\t/go/pitstop_run.go"
	before := withoutOwnFrames("failed\np.take\n\t/p/stack.go\n" + below)
	if after := withoutOwnFrames("failed\np.capture\n\t/p/stack.go\np.take\n\t/p/stack.go\n" + below); after != before {
		t.Errorf("a new helper shows: %q, and before %q", after, before)
	}
	if other := withoutOwnFrames("worked\np.take\n\t/p/stack.go\n" + below); other == before {
		t.Errorf("the message is lost: %q", other)
	}
	if got := withoutOwnFrames(`{"msg":"a","stack":"p.(*T).take\n\t/p/stack.go\nascii85.Run\n\t/go/pitstop_run.go"}`); got != `{"msg":"a","stack":""}` {
		t.Errorf("a quoted trace became %s", got)
	}
	const data = "p.take\n\t/p/stack.go\nreflect.Value.call\n\t/go/reflect/value.go\n"
	if got := withoutOwnFrames(data); got != data {
		t.Errorf("a trace that is only data became %q", got)
	}
}
