package verify

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"regexp"
)

// handshake answers a provider's test of an endpoint. It gives a zero Reply
// for a request that is no handshake. key is what verified a signed one.
type handshake func(v *Verifier, r *Request, key []byte) (Reply, error)

// ErrUnnamed is an unsigned handshake at an endpoint that did not ask for it.
// Anyone can send one, so it is answered only where the provider is named.
var ErrUnnamed = errors.New("name it with --provider to answer it")

// Handshake is the answer to a provider's test of an endpoint.
type Handshake struct {
	// Provider is empty for a request that is no handshake.
	Provider string
	Reply    Reply
	// Unsigned is set where it carries no signature by design.
	Unsigned bool
	// Err says why it cannot be answered.
	Err error
}

// Handshake recognises and answers a handshake. res is r's Result: a signed
// one is answered only if it is valid, or if nothing is checked at all.
func (v *Verifier) Handshake(r *Request, res *Result) Handshake {
	trusted := res.Verdict == Valid || !v.HasSecret()
	if s := res.Scheme; s.signed != nil && trusted {
		if reply, err := s.signed(v, r, res.key); reply.Status != 0 || err != nil {
			return Handshake{Provider: s.Name, Reply: reply, Err: err}
		}
	}
	candidates := []*Scheme{res.Scheme}
	if res.Scheme == unknown {
		candidates = withUnsignedHandshake
	}
	for _, s := range candidates {
		if s.unsigned == nil {
			continue
		}
		switch reply, err := s.unsigned(v, r, nil); {
		case reply.Status == 0 && err == nil:
		case s == v.named || s == res.Scheme && res.Verdict == Valid:
			return Handshake{Provider: s.Name, Reply: reply, Unsigned: res.Verdict != Valid, Err: err}
		default:
			return Handshake{Provider: s.Name, Unsigned: true, Err: ErrUnnamed}
		}
	}
	return Handshake{}
}

var withUnsignedHandshake = func() (schemes []*Scheme) {
	for _, s := range builtin {
		if s.unsigned != nil {
			schemes = append(schemes, s)
		}
	}
	return schemes
}()

// echo returns a sender's text, labelled so that no browser takes it for HTML.
func echo(text string) (Reply, error) { return replyWith("text/plain; charset=utf-8", text), nil }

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

func zoomValidation(_ *Verifier, r *Request, key []byte) (Reply, error) {
	if r.Field("body.event") != "endpoint.url_validation" {
		return Reply{}, nil
	}
	if key == nil {
		return Reply{}, errors.New("its answer is made with the Secret Token; add --secret")
	}
	plain := r.Field("body.payload.plainToken")
	answer, err := json.Marshal(struct {
		Plain     string `json:"plainToken"`
		Encrypted string `json:"encryptedToken"`
	}{plain, Hex.encode(SHA256.seal(key, message{[]byte(plain)}))})
	return replyWith("application/json", string(answer)), err
}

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

func twitchChallenge(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Headers.Get("Twitch-Eventsub-Message-Type") != "webhook_callback_verification" || r.Field("body.challenge") == "" {
		return Reply{}, nil
	}
	return echo(r.Field("body.challenge"))
}

var discordNoContent = Reply{Status: 204, Headers: Headers{{"Content-Type", "application/json"}}}

// discordPing serves two products: type 1 is a ping for interactions, but a
// real event for webhook events, whose ping is type 0.
func discordPing(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	switch kind := r.Field("body.type"); {
	case kind == "0":
		return discordNoContent, nil
	case kind == "1" && r.Field("body.event") == "":
		return replyWith("application/json", `{"type":1}`), nil
	default:
		return Reply{}, nil
	}
}

// discordReply gives an interaction the response that promises a later one.
func discordReply(r *Request) Reply {
	switch r.Field("body.type") {
	case "2", "5": // a command, a modal
		return replyWith("application/json", `{"type":5}`)
	case "3": // a component
		return replyWith("application/json", `{"type":6}`)
	case "4": // autocomplete cannot be put off
		return replyWith("application/json", `{"type":8,"data":{"choices":[]}}`)
	default:
		return discordNoContent
	}
}

func dropboxChallenge(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Method != "GET" || r.Field("query.challenge") == "" {
		return Reply{}, nil
	}
	return echo(r.Field("query.challenge"))
}

func xeroIntent(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Field("body.events") == "" || r.Field("body.events.0") != "" {
		return Reply{}, nil
	}
	return Reply{Status: 200}, nil
}

var wooPingBody = regexp.MustCompile(`^webhook_id=[0-9]{1,20}$`)

func wooPing(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	if r.Method != "POST" || len(r.Body) > 40 || !wooPingBody.Match(r.Body) {
		return Reply{}, nil
	}
	return Reply{Status: 200}, nil
}

// standardChallenge answers under a key derived from the secret, so the
// challenge can never be turned into a signature.
func standardChallenge(v *Verifier, r *Request, _ []byte) (Reply, error) {
	challenge, asked := r.Headers.Lookup("Webhook-Challenge")
	if !asked {
		return Reply{}, nil
	}
	for _, secret := range v.config.Secrets {
		label, keys := "v1,", KeyStandard.keys(secret.Value)
		if len(keys) == 0 {
			label, keys = "v2a,", keyEndpoint.keys(secret.Value)
		}
		if len(keys) > 0 {
			answer := SHA256.seal(SHA256.seal(keys[0], message{[]byte("wev-v1")}), message{[]byte(challenge)})
			return Reply{Status: 204, Headers: Headers{{"Webhook-Challenge-Response", label + Base64.encode(answer)}}}, nil
		}
	}
	return Reply{}, errors.New("its answer is made with the signing secret; add --secret")
}
