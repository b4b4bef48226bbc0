package inspector

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"hookloupe/capture"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// persistentWarnings returns the warnings that follow from the settings and the backlog.
func (in *Inspector) persistentWarnings(status *Status) []string {
	warnings := append(in.connectionWarnings(), in.senders.Warnings()...)
	if warning := in.noSocket.Load(); warning != nil && *warning != "" {
		warnings = append(warnings, *warning)
	}
	strangers := in.strangers(status)
	for _, endpoint := range in.endpoints() {
		if len(endpoint.Targets) > 0 && endpoint.Verify.SignSecret.Value == "" && slices.ContainsFunc(endpoint.Verify.Secrets, capture.IsRegistered) {
			warnings = append(warnings, "your handler cannot know the registered webhook's secret; "+
				"if it verifies signatures, give its own secret with --sign-secret")
		}
		if endpoint.Relay && len(endpoint.Targets) > 0 && len(endpoint.Reply.Later) > 0 {
			warnings = append(warnings, "with --relay a sender gets the handler's status, not those of --reply-status; "+
				"leave out --relay to test its retries")
		}
		if !endpoint.Unguarded() || len(endpoint.Targets) == 0 || strangers == "" && !endpoint.AcceptInvalid {
			continue
		}
		cause := "no secret"
		if endpoint.AcceptInvalid {
			cause = "--accept-invalid"
		}
		if endpoint.Path != "" {
			cause += " for " + endpoint.Path
		}
		warnings = append(warnings, cause+": "+cmp.Or(strangers, "a forged request")+" can reach the handler")
	}
	asked := func(e capture.Endpoint) bool { return e.ConfirmSubscription }
	confirms := func(e capture.Endpoint) bool {
		return asked(e) && strings.EqualFold(e.Verify.Provider, "aws-sns") && len(e.Verify.Secrets) > 0
	}
	if endpoints := in.endpoints(); slices.ContainsFunc(endpoints, asked) && !slices.ContainsFunc(endpoints, confirms) {
		warnings = append(warnings, "--confirm-subscription confirms only what verifies; add --provider aws-sns --secret TOPIC_ARN")
	}
	for _, source := range status.Sources {
		if source.Health == replay.Down {
			warnings = append(warnings, sourceWarning(&source))
		}
	}
	for _, source := range in.sources {
		if warning := source.warning.Load(); warning != nil {
			warnings = append(warnings, *warning)
		}
	}
	for _, target := range status.Targets {
		if !target.Configured {
			backlog := fmt.Sprintf("%d queued for %s", target.Queued, target.Name)
			warnings = append(warnings, backlog+", which is not a target now; "+
				"'hookloupe queue move' gives them to another, and 'queue drop' gives up on them")
		}
	}
	return append(warnings, foreignWarnings(status.Foreign)...)
}

// ReportSocket takes why there is no control socket, or nil if there is one. The status
// has a warning meanwhile. Each change after the first report is also a notice.
func (in *Inspector) ReportSocket(err error) {
	var warning string
	if err != nil {
		warning = fmt.Sprintf("no control socket (%v); capture and delivery continue, but other commands cannot reach this listener", err)
	}
	if previous := in.noSocket.Swap(&warning); previous != nil && *previous != warning {
		in.monitor.notify(Notice{Warning: cmp.Or(warning, "the control socket works again")})
	}
}

// strangers says who can send requests from outside this machine, or "" if nobody can.
func (in *Inspector) strangers(status *Status) string {
	if t := status.Tunnel; t.URL != "" || t.Phase != tunnel.Off && t.Phase != tunnel.Failed {
		return "anyone with the public URL"
	}
	if address, ok := in.listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		return "anyone on the network"
	}
	return ""
}

func foreignWarnings(backlogs []storage.Backlog) (warnings []string) {
	for _, b := range backlogs {
		warnings = append(warnings, fmt.Sprintf("%d queued for %s by another project; start hookloupe in %s to deliver them",
			b.Events, b.Target, b.Owner))
	}
	return warnings
}

// attempted sends the notice of an attempt by the queue, and any advice about its response.
func (in *Inspector) attempted(s event.Summary, o storage.Outcome) {
	in.monitor.attempted(s, o)
	if sender := in.senders.For(s.URL); sender != nil {
		for _, advice := range replay.Advise(&s, &o.Delivery, sender.Verifier().Scheme(s.Provider)) {
			in.monitor.advise(advice)
		}
	}
}
