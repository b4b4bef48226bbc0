package inspector

import "fmt"

// standingWarnings follow from the settings and the backlog.
func (in *Inspector) standingWarnings(status *Status) []string {
	var warnings []string
	for _, endpoint := range in.config.Endpoints {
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
	for _, target := range status.Targets {
		if !target.Configured {
			warnings = append(warnings, fmt.Sprintf("%d queued for %s, which is not a target now; start with that -f to deliver them", target.Queued, target.Name))
		}
	}
	return warnings
}
