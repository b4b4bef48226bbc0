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
