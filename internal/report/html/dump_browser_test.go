//go:build e2e

package html

import "testing"

func TestADumpInABrowser(t *testing.T) {
	const shown = "[...document.querySelectorAll('#stacks details:not([hidden])')].map(group => group.id)"
	b := newBrowser(t)
	b.open(dumpPage(t, hostile), 360)
	b.expect("document.documentElement.scrollWidth <= innerWidth", "true")
	b.expect("document.images.length", "0")

	b.open(dumpPage(t, "name"), 1200)
	b.press("#stacks input", "WORKER")
	b.expect(shown, "stack-4")
	b.expect("$('#stacks-found').textContent", "Groups found: 1 of 4. Goroutines in them: 16.")
	b.click("#stack-4 summary")
	b.expect("$('#stack-4').innerText.includes('main.worker')", "true")

	b.click("#waits .victim")
	b.expect(shown, "stack-1,stack-2,stack-3,stack-4")
	b.expect("$('#stack-3').open", "true")
}
