//go:build e2e

package html

import (
	"context"
	"fmt"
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
	"github.com/chromedp/chromedp/kb"

	"github.com/schedscope/schedscope/internal/report/reporttest"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser fails the test on any console message, and on any request but the page's own.
func newBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the pages are not tested in a browser, because chromium is not on PATH. .ci/setup/chromium installs it")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.WSURLReadTimeout(time.Minute))
	var mutex sync.Mutex
	var faults []string
	ctx, stopClock := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := event.Request.URL; !strings.HasSuffix(url, "/page.html") {
				faults = append(faults, "request for "+url)
			}
		case *log.EventEntryAdded:
			faults = append(faults, event.Entry.Text)
		case *runtime.EventExceptionThrown:
			faults = append(faults, fmt.Sprint(event.ExceptionDetails))
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, "a console message")
		}
	}))
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopClock()
		mutex.Lock()
		defer mutex.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) open(page []byte, width int64) {
	b.t.Helper()
	file := filepath.Join(b.t.TempDir(), "page.html")
	if err := os.WriteFile(file, page, 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+filepath.ToSlash(file)))
}

// evaluate has $ find an element.
func evaluate[Value any](b browser, expression string) Value {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx,
		chromedp.Evaluate[Value]("($ => "+expression+")(selector => document.querySelector(selector))"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b browser) expect(expression, want string) {
	b.t.Helper()
	if got := evaluate[string](b, "String("+expression+")"); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// spot scrolls to an element, and returns the point that is a share of the way across it.
func (b browser) spot(selector string, share float64) (x, y float64) {
	b.t.Helper()
	box := evaluate[[3]float64](b, fmt.Sprintf(
		"($(%q).scrollIntoView({block: 'center'}), (r => [r.x, r.width, "+
			"r.y + r.height / 2])($(%[1]q).getBoundingClientRect()))", selector))
	return box[0] + share*box[1], box[2]
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.spot(selector, 0.5)))
}

func (b browser) press(selector, keys string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func TestInABrowser(t *testing.T) {
	b := newBrowser(t)
	for drawing, page := range pages(t, hostile) {
		t.Log(drawing)
		b.open(page, 360)
		b.expect(fmt.Sprintf("$(%q) !== null", drawing), "true")
		b.expect("document.images.length", "0")
		b.expect("document.documentElement.scrollWidth <= innerWidth", "true")
		b.expect("$('main').innerText.includes('<img src=x onerror=alert(1)>')", "true")
	}

	page := rendered(t, Diagnosis, diagnosis(hostile))
	b.open(page, 1200)
	useTimeline(b)
	useFlames(b)

	const firstCount = "$('#groups tbody td').textContent"
	b.click("#groups th:nth-child(2) button")
	b.expect(firstCount, "1,000")
	b.press("#groups th:nth-child(2) button", kb.Enter)
	b.expect(firstCount, "9")

	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.open(page, 1200)
	b.expect("[...document.querySelectorAll('.flame, .running .area, .tools')].map(e => e.checkVisibility())",
		"false,true,false,true,true")
}

func useTimeline(b browser) {
	const shown = "(box => [box.x, box.width].map(x => Math.round(x / 10)))($('.running svg').viewBox.baseVal)"
	b.click("[data-choose]")
	b.expect("$('.running .marks').getAttribute('d')", "M600 0H800V100H600z")

	from, y := b.spot(".running .track", 0.2)
	to, _ := b.spot(".running .track", 0.7)
	const height = "String($('.lanes').offsetHeight)"
	atRest := evaluate[string](b, height)
	b.do(chromedp.MouseEvent("mouseMoved", to, y))
	b.expect(height, atRest)
	b.expect("$('.running .value').textContent", "3.5")
	b.do(chromedp.MouseEvent("mousePressed", from, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", to, y, chromedp.ButtonLeft))
	b.expect(shown, "20,50")
	b.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	b.expect("$('.running .value').textContent", "mean 2.5") // 1 for 2 s, and 3.5 for 3 s
	b.click("[data-zoom='0.5']")
	b.click("[data-zoom='0.5']")
	b.expect("/^mean 3.[23]$/.test($('.running .value').textContent)", "true") // 1 for 0.125 s, and 3.5 for 1.125 s
	b.click("[data-zoom='0']")
	b.expect(shown, "0,100")
	b.press(".lanes", kb.Escape+"+"+kb.ArrowLeft)
	b.expect(shown, "25,50")
	b.expect("$('#moment').textContent", "at 5.00 s")
}

func useFlames(b browser) {
	const small = ".boxes svg svg:last-child"
	const width = "$('" + small + "').getAttribute('width')"
	b.expect(width, "25%")
	b.expect("$('"+small+" text').textContent.slice(0, 5)", "small")
	b.click(small + " rect")
	b.expect(width, "100%")
	b.press(".boxes", kb.Escape)
	b.expect(width, "25%")
	b.press(".boxes", kb.ArrowDown+kb.ArrowDown+kb.ArrowRight+kb.Enter)
	b.expect(width, "100%")
	b.press("#flames input", "COMPRESS/zlib")
	b.expect("$('#matched').textContent", "Matches take 25.0%")
	b.click("[data-tab=blocked]")
	b.expect("$('#matched').textContent", "Matches take 100.0%")
	b.expect("$('#pointed').textContent.includes('samples')", "false")
}

func TestRequestsInABrowser(t *testing.T) {
	b := newBrowser(t)
	page := rendered(t, Diagnosis, reporttest.Server())
	b.open(page, 1200)
	b.expect("$('main > section').id", "requests")
	b.expect("$('.finding .fix').getBoundingClientRect().bottom < innerHeight", "true")
	b.expect("document.querySelectorAll('#endpoint-0 .histogram rect').length", "4")

	// Both requests are on one axis of 200 ms, and the wake is where the wait behind the other endpoint ends.
	const percentOfTrack = `(e => Math.round(100 * (e.getBBox().x + e.getBBox().width) / e.ownerSVGElement.clientWidth))`
	b.expect("[...document.querySelectorAll('.waterfall [data-state=network], .wake')].map("+percentOfTrack+")",
		"10,90,90,100")
	b.expect("$('.woke').textContent", "goroutine 31 woke the request")

	const secondIsShown = "$('#endpoint-1').checkVisibility()"
	b.expect(secondIsShown, "false")
	b.click("#requests tr:nth-child(2) a")
	b.expect(secondIsShown, "true")

	b.open(page, 360)
	const nameAfterScrolling = "($('#requests .scroll').scrollLeft = 200, " +
		"$('#requests tbody th').getBoundingClientRect().left)"
	b.expect(nameAfterScrolling+" >= 0 && $('#requests .scroll').scrollLeft > 0", "true")
}
