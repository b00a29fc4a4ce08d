package tap

import (
	"os"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// The additions to package testing call the functions in this file.

// profileLabels identifies a goroutine's profile labels, which the goroutines that it starts inherit.
//
//go:linkname profileLabels runtime/pprof.runtime_getProfLabel
func profileLabels() unsafe.Pointer

// testNames holds the name of a test by its profileLabels.
var testNames sync.Map

// onTestBegin and onTestEnd may be set by a mode of this package.
var (
	onTestBegin func(name string)
	onTestEnd   func(name string, took time.Duration)
)

// EnterTest says that this goroutine, which has just been given labels of its own, runs the named test.
func EnterTest(name string) {
	testNames.Store(profileLabels(), name)
	if name != "" && !strings.Contains(name, "/") {
		turns.Lock()
		turns.patience = mostPatience
		turns.Unlock()
	}
	if name != "" && onTestBegin != nil {
		onTestBegin(name)
	}
}

// LeaveTest says how long a test ran for, apart from its parallel subtests.
func LeaveTest(name string, took time.Duration) {
	if name != "" && onTestEnd != nil {
		onTestEnd(name, took)
	}
}

func currentTest() string {
	stored, _ := testNames.Load(profileLabels())
	name, _ := stored.(string)
	return name
}

// BeginTests discards what the tests print, which could be taken for a benchmark's result. Call end after them.
func BeginTests() (end func()) {
	stdout, stderr := os.Stdout, os.Stderr
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout, os.Stderr = null, null
	}
	setRanFlags(true)
	return func() {
		os.Stdout, os.Stderr = stdout, stderr
		setRanFlags(false)
		if AfterTests != nil {
			AfterTests()
		}
	}
}
