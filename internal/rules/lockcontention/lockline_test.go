package lockcontention

import "testing"

func TestLockLine(t *testing.T) {
	const source = `package p

func f() {
	a.Lock()
	defer a.Unlock()
	b.RLock()
	work()
	b.RUnlock()
}

func release() { a.Unlock() }
`
	for unlock, want := range map[int]int{9: 4, 8: 6, 11: 11, 99: 99} {
		if got := LockLine([]byte(source), unlock); got != want {
			t.Errorf("the lock released at line %d: got line %d, want %d", unlock, got, want)
		}
	}
}
