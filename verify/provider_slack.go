package verify

import "time"

var slackInteractions = []interactionRule{
	{
		Interaction: Interaction{Name: "Slack slash command", Deadline: 3 * time.Second},
		marker:      "command=",
		when:        parseConditions("body.command"),
	},
	{
		// Buttons, shortcuts, modals and the options of a menu.
		Interaction: Interaction{Name: "Slack interaction", Deadline: 3 * time.Second},
		marker:      "payload=",
		when:        parseConditions("body.payload.type"),
	},
}

func slackChallenge(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Field("body.type") != "url_verification" {
		return Reply{}, nil
	}
	return echo(r.Field("body.challenge"))
}

func slackSSLCheck(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if len(r.Body) > 1024 || !r.IsForm() || r.Field("body.ssl_check") != "1" {
		return Reply{}, nil
	}
	return Reply{Status: 200}, nil
}
