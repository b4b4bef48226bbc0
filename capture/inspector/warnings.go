package inspector

import (
	"fmt"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// standingWarnings follow from the settings and the backlog.
func (in *Inspector) standingWarnings(status *Status) []string {
	warnings := in.senders.Warnings()
	for _, endpoint := range in.endpoints() {
		if !endpoint.Unguarded() || len(endpoint.Targets) == 0 {
			continue
		}
		cause := "no secret"
		if endpoint.AcceptInvalid {
			cause = "--accept-invalid"
		}
		if endpoint.Path != "" {
			cause += " for " + endpoint.Path
		}
		warnings = append(warnings, cause+": anyone with the public URL can reach the handler")
	}
	for _, source := range status.Sources {
		if source.Health == replay.Down {
			warnings = append(warnings, sourceWarning(&source))
		}
	}
	for _, target := range status.Targets {
		if !target.Configured {
			warnings = append(warnings, fmt.Sprintf("%d queued for %s, which is not a target now; start with that -f to deliver them", target.Queued, target.Name))
		}
	}
	return warnings
}

// attempted passes on an attempt by the queue, with what its status does not show.
func (in *Inspector) attempted(s event.Summary, o storage.Outcome) {
	in.monitor.attempted(s, o)
	if sender := in.senders.For(s.URL); sender != nil {
		for _, advice := range replay.Advise(&s, &o.Delivery, sender.Verifier().Scheme(s.Provider)) {
			in.monitor.advise(advice)
		}
	}
}
