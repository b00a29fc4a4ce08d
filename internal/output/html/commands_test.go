package html_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/cli"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// pitstop runs a command in dir, and returns the folder of its run.
func pitstop(t testing.TB, dir, command string, args ...string) string {
	t.Helper()
	run := t.TempDir()
	var output bytes.Buffer
	args = append([]string{command, "-C", dir, "-o", run}, args...)
	if status := cli.Main(t.Context(), args, strings.NewReader(""), &output, &output); status != 0 {
		t.Fatalf("pitstop %s exited with %d:\n%s", strings.Join(args, " "), status, &output)
	}
	return run
}

// These tests open the pages that the real commands wrote.

func openRun(t *testing.T, run string) *tab { return openFile(t, filepath.Join(run, store.PageFile)) }

func greeter(t *testing.T) string {
	needBrowser(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../examples/greeter")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// follow clicks a link, and wants to land on a line that holds some code.
func (b *tab) follow(selector, code string) {
	b.Helper()
	b.visit("overview")
	b.click(selector)
	b.want(fmt.Sprintf(`one("[aria-current=location] code")?.textContent.includes(%q)`, code), "true")
}

// searchAndZoom finds a function in the flame graph, zooms to it, and follows it to the source.
func (b *tab) searchAndZoom(name string) {
	b.Helper()
	b.visit("flame")
	b.click("[type=search]")
	b.press(name)
	b.want(`parseFloat(one(".matches").textContent) > 0`, "true")
	b.click(`g.frame[name$="` + name + `"]`)
	b.want(`one(".reset").disabled`, "false")
	b.click(".inspector a.place")
	b.want(`one(".listing [aria-current=location]") !== null`, "true")
}

func (b *tab) zoomCharts(view string) {
	b.Helper()
	b.visit(view)
	b.click(`[data-key="+"]`)
	b.want(zoomed, "true")
}

func TestTuneAndCompare(t *testing.T) {
	dir := greeter(t)
	tuned := pitstop(t, dir, "tune", "-bench", "Greet$", "-rules", "regexp-compile")
	t.Run("tune", func(t *testing.T) {
		page, _ := os.ReadFile(filepath.Join(tuned, store.PageFile))
		checkPage(t, page, usualLimit, "This page contains source code")
		b := openRun(t, tuned)
		b.tour("overview samples flame calls source")
		b.want(`one(".finding .status").textContent + " " + one(".gain").classList.contains("better")`, "kept true")
		b.want(`one(".patch code").textContent`, "pitstop apply "+problem.Quote(tuned))
		b.follow(".finding h3 a", "regexp.MatchString")
		b.click("[name=assembly]")
		b.want(`all(".assembly").some((note) => note.textContent.includes("CALL"))`, "true")
		b.searchAndZoom("regexp.MatchString")
	})
	t.Run("compare", func(t *testing.T) {
		b := openRun(t, pitstop(t, dir, "compare", "-bench", "Greet$", "-patch", filepath.Join(tuned, "fix.patch")))
		b.tour("overview samples flame calls source")
		b.wantIn(`one(".compared .removed").textContent`, "regexp.MatchString")
		b.follow(`.culprit a[href*="file=old"]`, "regexp.MatchString")
		b.want(measureShown, "CPU time in BenchmarkGreet (old)")
		b.searchAndZoom("regexp.MatchString")
		b.zoomCharts("samples")
	})
}

func TestTrace(t *testing.T) {
	needBrowser(t)
	dir := t.TempDir()
	recordTrace(t, filepath.Join(dir, "run.trace"), 200<<10)
	b := openRun(t, pitstop(t, dir, "diagnose", "run.trace"))
	b.click(".glance a")
	b.want(`all("canvas").length + " " + one(".tables").textContent.includes("recordTrace.func1")`, "5 true")
	b.zoomCharts("trace")
}

func TestLiveService(t *testing.T) {
	dir := greeter(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	_, port, _ := net.SplitHostPort(free.Addr().String())
	b := openRun(t, pitstop(t, dir, "diagnose", "./cmd/server", "-duration", "4s", "-load", "GET http://127.0.0.1:"+port+"/greet", "--", "-port", port))
	b.tour("overview trace load service flame calls source")
	b.follow(`.place a[href*="greeter.go&line=33"]`, "regexp.MatchString")
	b.searchAndZoom("(*Desk).ServeHTTP")
	b.zoomCharts("trace")
	b.visit("load")
	b.want(`one(".facts").textContent.includes("p99")`, "true")
}

// The recorder starts a program's trace from an init function, and runs a goroutine of its own.
func TestAProgramsTraceNamesItsLines(t *testing.T) {
	needBrowser(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/relay")); err != nil {
		t.Fatal(err)
	}
	b := openRun(t, pitstop(t, dir, "diagnose", ".", "--"))
	b.visit("trace")
	b.want(`all(".table:first-child td:first-child").map((cell) => cell.textContent).sort()`, "main.main,main.work")
	b.want(`/runtime|pitstop|\//.test(one(".tables").textContent)`, "false")
	b.click(`.table:nth-child(2) a[href$="line=9"]`)
	b.wantIn(`one("[aria-current=location] code").textContent`, "range jobs")
}
