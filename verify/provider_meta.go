package verify

import (
	"crypto/hmac"
	"errors"
)

func metaChallenge(v *Verifier, r *Request, _ []byte) (Reply, error) {
	switch {
	case r.Method != "GET" || r.Field("query.hub.mode") != "subscribe":
		return Reply{}, nil
	case v.config.VerifyToken == "":
		return Reply{}, errors.New("no verify token is set; add --verify-token")
	case !hmac.Equal([]byte(r.Field("query.hub.verify_token")), []byte(v.config.VerifyToken)):
		return Reply{}, errors.New("its hub.verify_token is not the one in --verify-token")
	default:
		return echo(r.Field("query.hub.challenge"))
	}
}

// metaBatchHasIDs reports whether every change of every entry holds messages or statuses,
// and whether each of those has an id.
func metaBatchHasIDs(r *Request) bool {
	changes, complete := r.CompleteFields("body.entry.*.changes.*.value")
	if !complete {
		return false
	}
	for _, value := range changes {
		change := Request{Body: []byte(value)}
		hasItems := false
		for _, items := range list("body.messages", "body.statuses") {
			if isBlank(change.Field(items)) {
				continue
			}
			ids, complete := change.CompleteFields(items + ".*.id")
			if !complete || !allScalar(ids) {
				return false
			}
			hasItems = true
		}
		if !hasItems {
			return false
		}
	}
	return true
}
