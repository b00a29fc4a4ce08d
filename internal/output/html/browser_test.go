package html_test

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save a picture of every view in this `folder`")

// patience is how long a page may take to react, on a busy machine.
const patience = 30 * time.Second

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	status := m.Run()
	stopBrowser()
	os.Exit(status)
}

func findBrowser() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func needBrowser(t *testing.T) {
	t.Helper()
	if findBrowser() != "" {
		return
	}
	if os.Getenv("CI") != "" || os.Getenv("PITSTOP_NO_SKIP") != "" {
		t.Fatal("Chromium is not on PATH, and CI skips nothing: run .ci/web")
	}
	t.Skip("skipped the browser test: neither Chromium nor Chrome is on PATH")
}

// browser starts the one browser that all the tests share.
var browser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser()), chromedp.StartTimeout(patience), chromedp.NoFirstRun, chromedp.DisableGPU,
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	stopBrowser = func() {
		chromedp.Cancel(ctx)
		release()
	}
	return ctx, chromedp.Do(ctx)
})

// A tab has one page open. Its test fails if the page logs anything or makes a request.
type tab struct {
	*testing.T
	ctx context.Context
}

func openFile(t *testing.T, path string) *tab {
	t.Helper()
	needBrowser(t)
	shared, err := browser()
	if err != nil {
		t.Fatalf("cannot start %s: %v", findBrowser(), err)
	}
	ctx, closeTab := chromedp.NewContext(shared)
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	faults := make(chan string, 100)
	t.Cleanup(func() {
		closeTab()
		for len(faults) > 0 {
			t.Error(<-faults)
		}
	})
	err = chromedp.Listen(ctx, func(event any) {
		if fault := faultIn(event, address); fault != "" && len(faults) < cap(faults) {
			faults <- fault
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 860), chromedp.Navigate(address))
	b.settle()
	return b
}

func faultIn(event any, page string) string {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != page {
			return "the page asked for " + e.Request.URL
		}
	case *runtime.EventExceptionThrown:
		return "the page threw " + e.ExceptionDetails.Exception.Description
	case *runtime.EventConsoleAPICalled:
		return fmt.Sprintf("the page called console.%s", e.Type)
	case *log.EventEntryAdded:
		return "the browser logged " + e.Entry.Text
	}
	return ""
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// eval returns the value of an expression as text. In it, one and all are querySelector and querySelectorAll in the view that shows.
func (b *tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`String(((one, all) => `+expression+`)(
		(s) => document.querySelector(".view:not([hidden])").querySelector(s),
		(s) => [...document.querySelector(".view:not([hidden])").querySelectorAll(s)]))`))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// want waits for an expression to have a value.
func (b *tab) want(expression, value string) {
	b.Helper()
	for deadline := time.Now().Add(patience); b.eval(expression) != value; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("%s is %q, want %q", expression, b.eval(expression), value)
		}
	}
}

// wantIn waits for an expression's value to hold some text.
func (b *tab) wantIn(expression, text string) {
	b.Helper()
	b.want(fmt.Sprintf(`((value) => value.includes(%q) || value)(String(%s))`, text, expression), "true")
}

// settle waits until the view that the address names is drawn.
func (b *tab) settle() {
	b.Helper()
	b.want(`document.body.dataset.showing === location.hash && all(".d3-flame-graph-label").every((label) => label.textContent)`, "true")
}

func (b *tab) visit(hash string) {
	b.Helper()
	b.eval(fmt.Sprintf("location.hash = %q", hash))
	b.settle()
}

func (b *tab) reload() {
	b.Helper()
	b.eval("delete document.body.dataset.showing")
	// The tab's moves within the page can be taken for the end of its loading, so the page itself is asked.
	b.do(chromedp.Reload())
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if drawn, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.body?.dataset.showing !== undefined`)); drawn {
			break
		}
	}
	b.settle()
}

func (b *tab) back() {
	b.Helper()
	left := b.eval("location.hash")
	b.eval("history.back()")
	b.want(fmt.Sprintf("location.hash === %q", left), "false")
	b.settle()
}

// pick chooses the entry of a menu that has a label.
func (b *tab) pick(menu, label string) {
	b.Helper()
	b.want(fmt.Sprintf(`((menu) => {
		menu.selectedIndex = [...menu.options].findIndex((option) => option.label === %q);
		return menu.selectedIndex >= 0 && menu.dispatchEvent(new Event("input", {bubbles: true}));
	})(one("select[name=%s]"))`, label, menu), "true")
	b.settle()
}

// resize gives the window another size until the test ends.
func (b *tab) resize(width, height int64) {
	b.Helper()
	set := func(width, height int64) {
		b.do(chromedp.EmulateViewport(width, height))
		// The page learns of it with the next frame.
		b.eval(`(window.resized = false, requestAnimationFrame(() => { window.resized = true }))`)
		b.want("window.resized", "true")
		b.settle()
	}
	set(width, height)
	b.Cleanup(func() { set(1280, 860) })
}

// click clicks with the mouse, on whatever is at the middle of the element.
func (b *tab) click(selector string) {
	b.Helper()
	b.eval(fmt.Sprintf(`(one(%q) ?? document.querySelector(%[1]q)).scrollIntoView({block: "center", inline: "center"})`, selector))
	x, y, w, h := b.bounds(selector)
	b.do(chromedp.MouseClickXY(x+w/2, y+h/2))
	b.settle()
}

func (b *tab) bounds(selector string) (x, y, w, h float64) {
	b.Helper()
	fmt.Sscan(b.eval(fmt.Sprintf(`((r) => [r.x, r.y, r.width, r.height].join(" "))((one(%q) ?? document.querySelector(%[1]q)).getClientRects()[0])`, selector)), &x, &y, &w, &h)
	return x, y, w, h
}

func (b *tab) press(keys ...string) {
	b.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(key))
		b.settle()
	}
}

// tour checks that the page has just these views, and that each fits a phone.
func (b *tab) tour(views string) {
	b.Helper()
	b.want(`[...document.querySelectorAll("nav a")].map((a) => a.dataset.view).join(" ")`, views)
	looks := []struct {
		name, scheme string
		width        int64
	}{{"phone", "light", 390}, {"dark", "dark", 1280}, {"light", "light", 1280}}
	if *screenshots == "" {
		looks = looks[:1]
	}
	for _, look := range looks {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			b.Fatal(err)
		}
		b.do(chromedp.EmulateViewport(look.width, 860))
		for view := range strings.FieldsSeq(views) {
			b.click("nav [data-view=" + view + "]")
			b.want(`one("*").parentElement.dataset.view`, view)
			b.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
			b.want(`all(".table").filter((box) => box.checkVisibility() && box.scrollWidth > box.clientWidth).length`, "0")
			b.screenshot(view + "-" + look.name)
		}
	}
	b.do(chromedp.EmulateViewport(1280, 860))
	b.visit("overview")
}

func (b *tab) screenshot(name string) {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, filepath.Base(b.Name())+"-"+name+".png"), picture, 0o666)
	}
	if err != nil {
		b.Fatal(err)
	}
}
