package verify

func xeroIntent(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Field("body.events") == "" || r.Field("body.events.0") != "" {
		return Reply{}, nil
	}
	return Reply{Status: 200}, nil
}
