package verify

import (
	"cmp"
	"slices"
	"strings"
)

// Method says in words how the signature is made.
func (sig *Signature) Method() string {
	return "HMAC-" + strings.ToUpper(string(cmp.Or(sig.Algorithm, SHA256))) + ", " + string(cmp.Or(sig.Encoding, Hex))
}

// Formula is the signed text with its parts named, such as {timestamp}.{body}.
func (sig *Signature) Formula() string { return sig.template() }

// Used returns the signature description that r carries, else the scheme's
// first, else nil.
func (s *Scheme) Used(r *Request) *Signature {
	if len(s.Signatures) == 0 {
		return nil
	}
	used := slices.IndexFunc(s.Signatures, func(sig Signature) bool { return sig.role != legacy && len(sig.claim(r).offered) > 0 })
	return &s.Signatures[max(used, 0)]
}

// SignedText returns up to limit bytes of what the signature covers in r, and
// its whole length. It is empty where r lacks a part.
func (sig *Signature) SignedText(r *Request, limit int) (start []byte, size int) {
	c := sig.claim(r)
	if c.absent != "" || len(c.messages) == 0 {
		return nil, 0
	}
	for _, part := range c.messages[0] {
		start, size = append(start, part[:min(len(part), limit-len(start))]...), size+len(part)
	}
	return start, size
}
