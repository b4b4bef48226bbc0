package verify

func twitchChallenge(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Headers.Get("Twitch-Eventsub-Message-Type") != "webhook_callback_verification" || r.Field("body.challenge") == "" {
		return Reply{}, nil
	}
	return echo(r.Field("body.challenge"))
}
