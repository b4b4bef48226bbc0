package cli

import (
	"fmt"
	"os"

	"hookloupe/ui/pretty"
)

// progressBar shows progress on standard error, if that is a terminal.
type progressBar struct {
	enabled bool
	shown   string
}

func (a *app) progressBar() *progressBar { return &progressBar{enabled: a.log.terminal} }

func (p *progressBar) update(doing string, share float64) {
	if !p.enabled {
		return
	}
	bar := pretty.Text(pretty.Plain, doing+" ").Join(pretty.Bar(share, 24)).Addf(pretty.Plain, " %d%%", int(share*100))
	p.show(bar.String())
}

func (p *progressBar) clear() { p.show("") }

func (p *progressBar) show(text string) {
	if text != p.shown {
		p.shown = text
		fmt.Fprint(os.Stderr, "\r\x1b[K", text)
	}
}
