package verify

import "regexp"

var wooPingBody = regexp.MustCompile(`^webhook_id=[0-9]{1,20}$`)

func wooPing(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Method != "POST" || len(r.Body) > 40 || !wooPingBody.Match(r.Body) {
		return Reply{}, nil
	}
	return Reply{Status: 200}, nil
}
