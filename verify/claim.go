package verify

import (
	"cmp"
	"strings"
)

// claim is what a request offers under one signature description.
type claim struct {
	offered []string
	stamp   string
	// messages are the texts that may have been signed; any one is enough.
	messages []message
	// absent names a part that is needed and not there.
	absent string
	// spoilt is set where the request contradicts what it had signed.
	spoilt bool
	// others must all hold as well.
	others []claim
}

// notFor is absent from a request that a signature is not meant for.
const notFor = "signature"

// maxOffered bounds the signatures that one request can have us try.
const maxOffered = 100

// holds reports whether h is a place of this signature.
func (sig *Signature) holds(h Header) bool {
	if name, ok := strings.CutSuffix(sig.Header, numbered); ok {
		return len(h.Name) > len(name) && strings.EqualFold(h.Name[:len(name)], name)
	}
	return h.is(sig.Header)
}

// offers starts a claim with the signatures that r has.
func (sig *Signature) offers(r *Request) claim {
	var c claim
	if sig.field != "" {
		sig.readItems(r.Field(sig.field), &c)
	}
	for _, header := range r.Headers {
		if sig.holds(header) {
			sig.readItems(header.Value, &c)
		}
	}
	if len(c.offered) == 0 {
		c.absent = sig.Place()
	}
	return c
}

func (sig *Signature) claim(r *Request) claim {
	if sig.when != nil && !sig.when(r) {
		return claim{absent: notFor}
	}
	if sig.odd != nil {
		return sig.odd.claim(sig, r)
	}
	c := sig.offers(r)
	if c.absent != "" {
		return c
	}
	if sig.Timestamp != "" && !sig.stampIsItem() {
		c.stamp = r.Field(sig.Timestamp)
	}
	if sig.Timestamp != "" && c.stamp == "" {
		c.absent = sig.stampName()
		return c
	}
	m, absent := sig.message(r, c.stamp)
	c.messages, c.absent = []message{m}, strings.TrimPrefix(absent, "header.")
	return c
}

func (sig *Signature) stampIsItem() bool { return strings.HasSuffix(sig.Timestamp, "=") }

func (sig *Signature) stampName() string {
	if sig.stampIsItem() {
		return sig.Timestamp + " in " + sig.Header
	}
	return strings.TrimPrefix(sig.Timestamp, "header.")
}

func (sig *Signature) readItems(value string, c *claim) {
	for value != "" && len(c.offered) < maxOffered {
		item := value
		value = ""
		if sig.Separator != "" {
			item, value, _ = strings.Cut(item, sig.Separator)
		}
		item = strings.TrimSpace(item)
		if stamp, ok := strings.CutPrefix(item, sig.Timestamp); ok && sig.stampIsItem() {
			c.stamp = stamp
			continue
		}
		text, marked := strings.CutPrefix(item, sig.Prefix)
		switch {
		case text == "":
		case marked || sig.OptionalPrefix:
			c.offered = append(c.offered, text)
		case sig.Separator == "":
			// Not a list, so this was meant as the signature. No encoding reads it.
			c.offered = append(c.offered, unmarked+text)
		}
	}
}

// unmarked opens a signature that lacks its prefix.
const unmarked = "\x00"

// message fills in the signed text, and names a field that the request lacks.
func (sig *Signature) message(r *Request, stamp string) (m message, absent string) {
	m = make(message, 0, 6)
	for rest := sig.template(); rest != ""; {
		var literal, name string
		literal, rest, _ = strings.Cut(rest, "{")
		name, rest, _ = strings.Cut(rest, "}")
		if literal != "" {
			m = append(m, []byte(literal))
		}
		switch name {
		case "":
		case "body":
			m = append(m, r.Body)
		case "timestamp":
			m = append(m, []byte(stamp))
		case "url":
			m = append(m, []byte(r.URL))
		case "url-decoded":
			m = append(m, []byte(hubspotEscapes.Replace(r.URL)))
		case "payload":
			m = append(m, giteaPayload(r))
		case "method":
			m = append(m, []byte(r.Method))
		default:
			value := r.Field(name)
			if value == "" {
				absent = name
			}
			m = append(m, []byte(value))
		}
	}
	return m, absent
}

func (sig *Signature) template() string { return cmp.Or(sig.Signed, "{body}") }

// proves reports whether key made one of the claim's signatures.
func (sig *Signature) proves(c claim, key []byte) bool {
	offered := make([][]byte, 0, 2)
	for _, text := range c.offered {
		if sum, err := sig.Encoding.decode(text); err == nil {
			offered = append(offered, sum)
		}
	}
	if len(offered) == 0 || c.spoilt {
		return false
	}
	for _, other := range c.others {
		if !sig.proves(other, key) {
			return false
		}
	}
	for _, m := range c.messages {
		if sig.Algorithm.accepts(key, m, offered) {
			return true
		}
	}
	return false
}
