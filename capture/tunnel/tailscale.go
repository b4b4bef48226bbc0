package tunnel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

var tailscaleProgram = program{name: "tailscale", install: "install it from https://tailscale.com/download, and run 'tailscale up'"}

const funnelDocs = "https://tailscale.com/kb/1223/funnel"

var funnelURL = regexp.MustCompile(`^(https://[a-z0-9.-]+(:\d+)?)/?$`)

// connectTailscale is the connector of Tailscale Funnel. The funnel runs in the
// foreground, so it ends with the process and leaves nothing in the user's settings.
func connectTailscale(ctx context.Context, l *link) *failure {
	process, f := tailscaleProgram.start(ctx, nil, "funnel", "http://"+l.local)
	if f != nil {
		return f
	}
	defer process.stop()
	var out funnelOutput
	check, deadline := time.Tick(checkInterval), time.After(connectTimeout)
	for {
		select {
		case <-deadline:
			return out.explain("it timed out")
		case <-check:
		case line, open := <-process.lines:
			if !open {
				return out.explain(process.exit)
			}
			if !out.read(line) {
				continue
			}
			deadline = nil // it has a URL, or waits for the user's approval
		}
		switch {
		case out.tailnetOnly:
			return out.explain("")
		case out.url != "" && tailscaleOffline(ctx):
			l.down(&failure{cause: "Tailscale is not connected", step: "check the network, and run 'tailscale up'"})
		case out.url != "" && ctx.Err() == nil:
			l.online(out.url)
		case out.approvalURL != "":
			l.down(&failure{cause: "Funnel is not enabled for this machine; waiting for you to enable it at " + out.approvalURL})
		}
	}
}

// funnelOutput is what 'tailscale funnel' has printed so far.
type funnelOutput struct {
	public, tailnetOnly bool
	url, approvalURL    string
	// problem is the failure that a known error message stands for.
	problem     *failure
	lastMessage string
}

// read takes a line, and reports whether the tunnel's state may have changed.
func (o *funnelOutput) read(line string) (changed bool) {
	known := func(step string) {
		o.problem = &failure{cause: "tailscale: " + quote(line), step: step, permanent: true}
	}
	switch match := funnelURL.FindStringSubmatch(line); {
	case line == "Available on the internet:":
		o.public = true
	case line == "Available within your tailnet:":
		o.tailnetOnly = true
		return true
	case o.public && o.url == "" && match != nil:
		o.url, o.lastMessage = match[1], ""
		return true
	case !o.public && strings.HasPrefix(line, "https://"):
		o.approvalURL = quote(line)
		return true
	case strings.Contains(line, "Funnel not available"), strings.Contains(line, "not allowed for funnel"):
		known("allow HTTPS and Funnel in your tailnet, as " + funnelDocs + " describes")
	case strings.Contains(line, "Access denied"):
		known("run 'sudo tailscale set --operator=$USER' once")
	case !strings.HasPrefix(line, "|--") && !strings.HasPrefix(line, "Press Ctrl+C"):
		o.lastMessage = line
	}
	return false
}

// explain says why the run ended. ending is used if tailscale printed no error.
func (o *funnelOutput) explain(ending string) *failure {
	switch {
	case o.problem != nil:
		return o.problem
	case o.tailnetOnly:
		return &failure{
			cause: "Tailscale serves the URL only within your tailnet, where no provider can reach it",
			step:  "enable Funnel, as " + funnelDocs + " describes", permanent: true,
		}
	case o.url == "" && o.approvalURL != "": // it exits with status 0
		return &failure{cause: "Funnel is not enabled for this machine", step: "enable it at " + o.approvalURL + " and start again", permanent: true}
	}
	return &failure{
		cause: fmt.Sprintf("tailscale funnel stopped (%s)", quote(cmp.Or(o.lastMessage, ending))),
		step:  "see 'tailscale status' and 'tailscale funnel status'",
	}
}

// tailscaleOffline reports whether Tailscale says that it is not connected. A
// funnel prints its URL, and keeps running, either way.
func tailscaleOffline(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, tailscaleProgram.name, "status", "--json")
	cmd.WaitDelay = time.Second
	text, _ := cmd.Output() // without an answer, the funnel's own word stands
	var status struct {
		BackendState string
		Self         struct{ Online *bool }
	}
	if json.Unmarshal(text, &status) != nil {
		return false
	}
	return status.BackendState != "Running" || status.Self.Online != nil && !*status.Self.Online
}
