package verify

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
