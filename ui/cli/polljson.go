package cli

import (
	"strings"
	"time"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/storage/event"
	"hookloupe/ui/diff"
	"hookloupe/ui/internal/report"
)

// The lines of poll --json. A field may be added, but never renamed or removed.

type pollLine struct {
	Kind       string         `json:"kind"`
	N          int            `json:"n"`
	At         time.Time      `json:"at"`
	URL        string         `json:"url"`
	Status     int            `json:"status,omitempty"`
	Error      string         `json:"error,omitempty"`
	DurationMS int64          `json:"duration_ms"`
	Bytes      int            `json:"bytes"`
	Truncated  bool           `json:"truncated,omitempty"`
	Changed    bool           `json:"changed"`
	Changes    []diff.Change  `json:"changes,omitempty"`
	Redirects  []redirectLine `json:"redirects,omitempty"`
	Follows    string         `json:"follows,omitempty"`
	WaitMS     int64          `json:"wait_ms,omitempty"`
	WaitReason string         `json:"wait_reason,omitempty"`
}

type redirectLine struct {
	Status int    `json:"status"`
	URL    string `json:"url"`
}

type pollSummaryLine struct {
	Kind        string       `json:"kind"`
	Outcome     poll.Outcome `json:"outcome"`
	Polls       int          `json:"polls"`
	Wasted      int          `json:"wasted"`
	NotModified int          `json:"not_modified"`
	Bytes       int64        `json:"bytes"`
	ElapsedMS   int64        `json:"elapsed_ms"`
	PushLeadMS  *int64       `json:"push_lead_ms,omitempty"`
	PushID      event.ID     `json:"push_id,omitempty"`
	Error       string       `json:"error,omitempty"`
}

func (p *poller) printJSON(life *lifetime) inspector.RaceResult {
	log := report.PollLog{View: p.view()}
	result := p.stream(life, func(n inspector.RaceNotice) {
		if n.Step != nil {
			_ = p.out.json.Encode(newPollLine(&log, n.Step))
		} else {
			p.warn(log.Add(n).Lines[0])
		}
	})
	line := pollSummaryLine{
		Kind: "summary", Outcome: result.Outcome, Polls: result.Polls, Wasted: result.Wasted,
		NotModified: result.NotModified, Bytes: result.Bytes, ElapsedMS: result.Ended.Sub(result.Began).Milliseconds(),
	}
	if result.Push != nil {
		line.PushLeadMS = new(result.Lead().Milliseconds())
		line.PushID = result.Push.ID
	}
	if result.Err != nil {
		line.Error = result.Err.Error()
	}
	if result.PushErr != nil {
		p.warn(report.PollSummary(&result)[1])
	}
	_ = p.out.json.Encode(line)
	return result
}

func newPollLine(log *report.PollLog, step *poll.Step) pollLine {
	line := pollLine{
		Kind: "poll", N: step.Polls, At: step.At.UTC(), URL: log.View.PollURL(step.URL), Status: step.Status, Error: step.Error,
		DurationMS: step.Took.Milliseconds(), Bytes: step.Size, Truncated: step.Truncated, Changed: step.After != nil,
		Follows: log.View.PollURL(step.Follows), WaitMS: step.Wait.Milliseconds(), WaitReason: strings.ToLower(string(step.Why)),
	}
	if step.Start {
		line.Kind = "start"
	}
	if step.Redirects != nil {
		for _, r := range *step.Redirects {
			line.Redirects = append(line.Redirects, redirectLine{r.Status, log.View.PollURL(r.To)})
		}
	}
	if step.Before != nil {
		line.Changes = log.View.CompareResponses(step.Before, step.After).Changes
	}
	return line
}
