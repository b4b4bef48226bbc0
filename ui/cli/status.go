package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Print the public URL, counts by state and the handlers' health", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			session, err := a.session()
			if err != nil {
				return err
			}
			status, err := session.Status(cmd.Context())
			if err != nil {
				return err
			}
			if a.settings.JSON {
				return a.out.json.Encode(newStatusLine(&status))
			}
			a.out.lines(describeProject(&status, a.settings.Project())...)
			a.out.lines(describeStatus(&status)...)
			return nil
		},
	}
}

// describeProject names the project if it has a name, or if it matters whose listener is running.
func describeProject(s *inspector.Status, own inspector.Project) []pretty.Line {
	another := s.Project.Dir != "" && s.Project.Dir != own.Dir
	line := pretty.Text(pretty.Plain, s.Project.Dir)
	switch {
	case s.Project.Name != "":
		line = pretty.Text(pretty.Bold, s.Project.Name).Add(pretty.Plain, " in ").Join(line)
	case !another && (!s.Listening || !s.Project.SharesDB):
		return nil
	}
	if another {
		line = line.Add(pretty.Warn, " (the listener's project, not this folder's)")
	}
	return []pretty.Line{pretty.Fact("Project", line)}
}

func describeStatus(s *inspector.Status) []pretty.Line {
	lines := []pretty.Line{pretty.Fact("Database", pretty.Text(pretty.Plain, s.DB))}
	if s.Listening {
		public := pretty.Tunnel(s)
		if s.Tunnel.Phase == tunnel.Off && s.Tunnel.URL == "" {
			public = pretty.Text(pretty.Dim, "none")
			if s.Tunnel.Reason != "" {
				public = pretty.Text(pretty.Dim, s.Tunnel.Reason)
			}
		}
		lines = append(lines, pretty.Fact("Listening", pretty.Text(pretty.Plain, s.LocalURL)), pretty.Fact("Public", public))
	} else {
		lines = append(lines, pretty.Fact("Listening", pretty.Text(pretty.Dim, "no")))
	}
	counts := pretty.Text(pretty.Bold, fmt.Sprint(s.Counts.Total()))
	separator := ": "
	for _, state := range event.States {
		if n := s.Counts[state]; n > 0 {
			counts = counts.Addf(pretty.Plain, "%s%d %s", separator, n, state)
			separator = ", "
		}
	}
	lines = append(lines, pretty.Fact("Events", counts))
	if s.TurnedAway > 0 {
		lines = append(
			lines,
			pretty.Fact("503s", pretty.Textf(pretty.Bad, "%s not stored", pretty.Count(s.TurnedAway, "request"))),
		)
	}
	if s.Paused {
		lines = append(
			lines,
			pretty.Fact(
				"Queue",
				pretty.Text(pretty.Warn, "paused").Add(pretty.Dim, "; 'hookloupe queue resume' resumes delivery"),
			),
		)
	}
	for _, t := range s.Targets {
		line := pretty.Text(pretty.Plain, t.Name)
		if s.Listening {
			line = line.Join(pretty.Space(2), pretty.Health(&t))
		}
		if t.Health == replay.Down {
			line = line.Addf(pretty.Plain, " since %s (%s)", pretty.Clock(t.Since, time.Now()), t.Reason)
		}
		lines = append(lines, pretty.Fact("Target", line.Addf(pretty.Plain, ", %d queued", t.Queued)))
	}
	for _, source := range s.Sources {
		lines = append(
			lines,
			pretty.Fact(
				"Source",
				pretty.Text(pretty.Plain, source.Name+"  ").
					Join(pretty.Health(&inspector.Target{TargetState: source, Configured: true})),
			),
		)
	}
	for _, warning := range s.Warnings {
		lines = append(lines, pretty.Fact("Warning", pretty.Text(pretty.Warn, warning)))
	}
	return lines
}
