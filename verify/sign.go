package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrUnverified is why Resign leaves an event alone that no configured secret
// vouches for.
var ErrUnverified = errors.New("it does not verify under a secret configured now")

// Resign returns edited, signed as of now in every way that original was. It
// signs only if original is valid as of its arrival, so it never lends a
// signature to a forgery.
func (v *Verifier) Resign(original *Request, arrived time.Time, edited Request, now time.Time) (Request, error) {
	res := v.Check(original, arrived)
	if res.Verdict != Valid {
		return edited, ErrUnverified
	}
	out := edited.Clone()
	for i := range res.Scheme.Signatures {
		sig := &res.Scheme.Signatures[i]
		c := sig.claim(original)
		var keys [][]byte
		for _, secret := range v.config.Secrets {
			for _, key := range sig.Key.keys(secret.Value) {
				if c.absent == "" && sig.proves(c, key) {
					keys = append(keys, key)
				}
			}
		}
		if len(keys) > 0 {
			sig.sign(&out, keys, now)
		}
	}
	return out, nil
}

// Sign returns r signed as of now with the first secret that fits its scheme,
// whatever signature it had. A request of no known provider is signed as
// generic.
func (v *Verifier) Sign(r Request, now time.Time) (Request, error) {
	scheme := v.Detect(&r)
	if scheme == unknown {
		scheme = builtinByName["generic"]
	}
	for _, secret := range v.config.Secrets {
		out, signed := r.Clone(), false
		for i := range scheme.Signatures {
			sig := &scheme.Signatures[i]
			if keys := sig.Key.keys(secret.Value); len(keys) > 0 {
				sig.sign(&out, keys[:1], now)
				signed = true
			}
		}
		if signed {
			return out, nil
		}
	}
	return r, fmt.Errorf("no secret has the form that %s signs with; copy the signing secret again", scheme.Name)
}

// sign writes the timestamp and a signature per key into r.
func (sig *Signature) sign(r *Request, keys [][]byte, now time.Time) {
	var items []string
	stamp := sig.TimeFormat.format(now)
	if sig.stampIsItem() {
		items = append(items, sig.Timestamp+stamp)
	} else if name, ok := strings.CutPrefix(sig.Timestamp, "header."); ok {
		r.Headers.Set(name, stamp)
	}
	prefix := sig.Prefix
	if sig.OptionalPrefix && !strings.HasPrefix(r.Headers.Get(sig.Header), prefix) {
		prefix = ""
	}
	if sig.Separator == "" {
		keys = keys[:1]
	}
	m, _ := sig.message(r, stamp)
	for _, key := range keys {
		items = append(items, prefix+sig.Encoding.encode(sig.Algorithm.seal(key, m)))
	}
	r.Headers.Set(sig.Header, strings.Join(items, sig.Separator))
}

// Outdates reports whether r, though unchanged, needs a fresh signature to
// pass at the handler: it waited and its scheme signs a time.
func (v *Verifier) Outdates(r *Request, waited bool) bool {
	return waited && slices.ContainsFunc(v.Detect(r).Signatures, func(sig Signature) bool { return sig.Timestamp != "" })
}
