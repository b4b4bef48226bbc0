package tunnel

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// The codes of ngrok's refusals that have their own message.
const (
	codeMalformedToken = "ERR_NGROK_105"
	codeInvalidToken   = "ERR_NGROK_107"
	codeTooManyAgents  = "ERR_NGROK_108"
	codeTryLater       = "ERR_NGROK_128"
	codeDomainInUse    = "ERR_NGROK_334"
	codeNoToken        = "ERR_NGROK_4018"
)

const (
	tokenStep     = "set NGROK_AUTHTOKEN to the token at https://dashboard.ngrok.com/get-started/your-authtoken"
	noTokenReason = "ngrok needs an authtoken; " + tokenStep
)

var codePattern = regexp.MustCompile(`(?i)ERR_NGROK_\d+`)

// errorCode returns the code of ngrok's refusal, or "" if err has none. It reads
// the text, since the SDK passes a refused rebind on as a plain error.
func errorCode(err error) string {
	return strings.ToUpper(codePattern.FindString(err.Error()))
}

func rejectsToken(code string) bool {
	return code == codeMalformedToken || code == codeInvalidToken || code == codeNoToken
}

// finalReason explains a refusal after which the tunnel gives up.
func (n Ngrok) finalReason(err error) string {
	cause, step := n.explain(err)
	return (&failure{cause: cause, step: step, permanent: true}).Error()
}

// temporaryReason explains an error after which the tunnel tries again.
func (n Ngrok) temporaryReason(err error) string {
	cause, step := n.explain(err)
	return (&failure{cause: cause, step: step}).Error()
}

func (n Ngrok) explain(err error) (cause, step string) {
	code := errorCode(err)
	switch code {
	case "":
		return fmt.Sprintf("no connection to ngrok (%s)", n.quote(err)), "check the network"
	case codeNoToken:
		cause = "ngrok needs a verified account and its authtoken"
		step = tokenStep
	case codeMalformedToken:
		cause = "the ngrok authtoken is malformed"
		step = tokenStep
	case codeInvalidToken:
		cause = "ngrok rejected the authtoken"
		step = tokenStep
	case codeTooManyAgents:
		cause = "the ngrok account has too many agents running"
		step = "stop one at https://dashboard.ngrok.com/agents"
	case codeDomainInUse:
		cause = cmp.Or(n.URL, "the ngrok domain") + " is already in use"
		step = "stop the agent that holds it at https://dashboard.ngrok.com/agents, or use --tunnel quick"
	case codeTryLater:
		cause = "ngrok has a problem of its own"
		step = "see https://status.ngrok.com"
	default:
		cause = "ngrok refused the tunnel: " + n.quote(err)
		step = "see https://ngrok.com/docs/errors/" + strings.ToLower(code)
	}
	return fmt.Sprintf("%s (%s)", cause, code), step
}

// quote returns the first line of err, made short and printable, without the
// token.
func (n Ngrok) quote(err error) string {
	return quote(strings.ReplaceAll(err.Error(), n.Token, "[token]"))
}
