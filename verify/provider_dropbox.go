package verify

func dropboxChallenge(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Method != "GET" || r.Field("query.challenge") == "" {
		return Reply{}, nil
	}
	return echo(r.Field("query.challenge"))
}
