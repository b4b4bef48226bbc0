package replay

import (
	"slices"
	"strings"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// recordSent stores in res the request that went to a target, and the target's own
// headers that went with it. No credential is kept that the sender did not send: neither the target's
// own, nor a token that re-signing inserted. The response may quote them, so they are
// masked there too. No view could do that later.
func (m *message) recordSent(res *Result, sent verify.Request, own verify.Headers) {
	if len(own) > 0 {
		res.MaskEchoes("", own)
		sent.Headers = slices.Clone(sent.Headers)
	}
	for _, h := range own {
		sent.Headers.Del(h.Name)
	}
	for _, h := range own {
		if !strings.EqualFold(h.Name, "Host") && !strings.EqualFold(h.Name, "Content-Type") {
			h.Value = event.Mask // any other could be a credential, whatever its name
		}
		sent.Headers = append(sent.Headers, h)
	}
	res.Sent = event.Difference(m.event.Request(), sent)
	for i, h := range res.Sent.Added {
		if event.IsCredential(h.Name) && h.Value != m.event.Headers.Get(h.Name) {
			res.MaskEchoes("", verify.Headers{h})
			res.Sent.Added[i].Value = event.Mask
		}
	}
}
