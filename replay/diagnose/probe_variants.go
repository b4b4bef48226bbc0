package diagnose

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"hookloupe/replay"
	"hookloupe/verify"
)

// kind is how the name of a probe's delivery begins. Names are stored, and proofs are
// read from them, so these texts must not change.
type kind string

const (
	unchanged = "unchanged"
	control   = "unchanged, as a control"

	otherBody    kind = "the body as serialised by "
	otherURL     kind = "signed for "
	otherSecret  kind = "signed with the secret in "
	withSlash    kind = "with a final slash"
	withoutSlash kind = "without the final slash"
	overTLS      kind = "over TLS"
	withoutTLS   kind = "without TLS"
	publicHost   kind = "with the Host "
)

var kinds = []kind{otherBody, otherURL, otherSecret, withSlash, withoutSlash, overTLS, withoutTLS, publicHost}

// parseName is the inverse of variant.name. ok is false for any other text.
func parseName(name string) (k kind, detail string, ok bool) {
	for _, k := range kinds {
		if detail, ok := strings.CutPrefix(name, string(k)); ok {
			return k, detail, true
		}
	}
	return "", "", false
}

func (k kind) changesSignature() bool { return k == otherBody || k == otherURL || k == otherSecret }

func (k kind) changesScheme() bool { return k == overTLS || k == withoutTLS }

func (k kind) changesPath() bool { return k == withSlash || k == withoutSlash }

// explains reports whether this kind of variant is the first to try for a response with that cause.
func (k kind) explains(seen Cause) bool {
	return k.changesScheme() && (seen == TLS || seen == Reset) ||
		k.changesPath() && (seen == Redirect || seen == NoRoute || seen == Method) ||
		k == publicHost && seen == Host
}

// variant is the event's request with one change.
type variant struct {
	kind   kind
	detail string
	// sign makes the request. If it is nil, the event is sent as a replay would send it.
	sign   signFunc
	detour replay.Detour
}

type signFunc func(now time.Time) (verify.Request, error)

func (v variant) name() string { return string(v.kind) + v.detail }

// signature returns the signature that the event has, if it verifies and we can make it again.
func (p *Probe) signature() (*verify.Signature, error) {
	request := p.event.Request()
	if _, err := p.resign(request)(time.Now()); err != nil {
		return nil, err
	}
	return p.sender.Verifier().Detect(&request).Used(&request), nil
}

// resign signs an edited request with the event's own secret. Like every signFunc, it
// fails unless the event verifies.
func (p *Probe) resign(edited verify.Request) signFunc {
	return func(now time.Time) (verify.Request, error) {
		return p.sender.Sign(replay.Job{Event: p.event, Edited: &edited}, now)
	}
}

// planSigned adds the variants that need a new signature.
func (p *Probe) planSigned(secrets []verify.Secret) {
	sig, err := p.signature()
	switch {
	case err != nil && !p.sender.Verifier().HasSecret():
		p.Omitted = append(p.Omitted, "any new signature, since no secret is set; add --secret")
		return
	case err != nil:
		p.Omitted = append(p.Omitted, "any new signature, since "+err.Error())
		return
	}
	if sig.CoversBody() {
		for _, s := range serialisations(p.event.Body) {
			edited := p.event.Request()
			edited.Body = s.body
			p.add(variant{kind: otherBody, detail: writerList(s.writers), sign: p.resign(edited)})
		}
	}
	if sig.SignsURL() {
		p.planURLs()
	}
	p.planSecrets(secrets)
}

// add adds a signed variant, unless it is the same request as the unchanged one or an earlier variant.
func (p *Probe) add(v variant) {
	now := time.Now()
	request, err := v.sign(now)
	same := func(other variant) bool {
		signed, _ := other.sign(now) // it has succeeded before
		return signed.Equal(request)
	}
	if err == nil && !same(variant{sign: p.resign(p.event.Request())}) && !slices.ContainsFunc(p.variants, same) {
		p.variants = append(p.variants, v)
	}
}

// signedURL is the URL that the unchanged request is signed for.
func (p *Probe) signedURL() verify.URL {
	return verify.SplitURL(p.event.URL).Onto(verify.SplitURL(cmp.Or(p.sender.Route.Verify.SignURL, p.event.URL)))
}

// signFor signs the request for another URL than its own.
func (p *Probe) signFor(address verify.URL) signFunc {
	return func(now time.Time) (verify.Request, error) {
		config := p.sender.Route.Verify
		config.SignURL = ""
		signer, err := replay.NewSender(replay.Route{Verify: config})
		if err != nil {
			return verify.Request{}, err
		}
		original, edited := p.event.Request(), p.event.Request()
		edited.URL = address.String()
		signed, err := signer.Sign(replay.Job{Event: p.event, Edited: &edited}, now)
		signed.URL = original.URL
		return signed, err
	}
}

const withoutQuery = " without its query"

// planURLs adds the URLs that a handler may compute, the likeliest first. It may take the
// scheme and the host from its own socket or from a header, or have the URL in its settings.
func (p *Probe) planURLs() {
	public := verify.SplitURL(p.event.URL)
	address, isHTTP := p.target.Address()
	local := public
	if isHTTP {
		local = public.Onto(address)
	}
	var urls []verify.URL
	for _, host := range []string{local.Host(), public.Host()} {
		for _, scheme := range []string{"http://", "https://"} {
			urls = append(urls, verify.URL{Origin: scheme + host, Path: local.Path, Query: local.Query})
		}
	}
	slashed := public
	slashed.Path, _ = toggleSlash(public.Path)
	urls = append(urls, public, slashed, verify.URL{Origin: "http://" + public.Host(), Path: public.Path, Query: public.Query})
	for _, u := range urls {
		// The query stays out of the name, since it may hold a credential.
		p.add(variant{kind: otherURL, detail: u.Origin + u.Path, sign: p.signFor(u)})
	}
	if bare := p.signedURL(); bare.Query != "" {
		bare.Query = ""
		p.add(variant{kind: otherURL, detail: bare.String() + withoutQuery, sign: p.signFor(bare)})
	}
}

func (p *Probe) planSecrets(secrets []verify.Secret) {
	request := p.event.Request()
	scheme := p.sender.Verifier().Detect(&request)
	own, _ := p.resign(request)(time.Now()) // planSigned has seen it succeed
	for _, secret := range secrets {
		config := p.sender.Route.Verify
		config.Provider, config.Secrets = scheme.Name, []verify.Secret{secret}
		verifier, err := verify.New(config)
		if err != nil || verifier.Check(&request, p.event.ReceivedAt).Verdict == verify.Valid {
			continue
		}
		if slices.ContainsFunc(scheme.Signatures, func(sig verify.Signature) bool { return sig.IsSecret() }) {
			p.Omitted = append(p.Omitted, "other secrets, since "+scheme.Name+" sends the secret itself")
			return
		}
		p.add(variant{kind: otherSecret, detail: secret.Source, sign: func(now time.Time) (verify.Request, error) {
			return verifier.Sign(own, now)
		}})
	}
}

// planDetours adds the variants that reach an HTTP target in another way.
func (p *Probe) planDetours() {
	address, isHTTP := p.target.Address()
	if !isHTTP {
		return
	}
	public := verify.SplitURL(p.event.URL)
	if path, k := toggleSlash(public.Onto(address).Path); path != "" {
		v := variant{kind: k, detour: replay.Detour{Path: path}}
		// A handler that computes the signed URL from the request sees the new path.
		if sig, err := p.signature(); err == nil && sig.SignsURL() {
			if signed := p.signedURL(); signed.Path == public.Onto(address).Path {
				signed.Path = path
				v.sign = p.signFor(signed)
			}
		}
		p.variants = append(p.variants, v)
	}
	if address.Scheme() == "http" {
		// The same port has just got this request in plain text, so any certificate will do.
		samePort := (&url.URL{Host: address.Host()}).Port() != ""
		p.variants = append(p.variants, variant{kind: overTLS, detour: replay.Detour{Scheme: "https", Insecure: samePort}})
	} else if IsLocal(address) {
		p.variants = append(p.variants, variant{kind: withoutTLS, detour: replay.Detour{Scheme: "http"}})
	}
	if host := public.Host(); host != "" && host != address.Host() && !p.event.Verdict.Failed() {
		p.variants = append(p.variants, variant{kind: publicHost, detail: host, detour: replay.Detour{Host: host}})
	}
}

// IsLocal reports whether an address is on this machine's loopback interface.
func IsLocal(address verify.URL) bool {
	host := (&url.URL{Host: address.Host()}).Hostname()
	return replay.IsLoopback(host)
}

// toggleSlash adds or removes a path's final slash. The root has no other form, and gives "".
func toggleSlash(path string) (string, kind) {
	if bare, had := strings.CutSuffix(cmp.Or(path, "/"), "/"); had {
		return bare, withoutSlash
	}
	return path + "/", withSlash
}

// trim leaves room for a proof, by dropping the last variants of the most numerous kinds.
func (p *Probe) trim() {
	for len(p.variants) > maxVariants {
		counts, drop := map[kind]int{}, 0
		for i, v := range p.variants {
			if counts[v.kind]++; counts[v.kind] >= counts[p.variants[drop].kind] {
				drop = i
			}
		}
		p.Omitted = append(p.Omitted, fmt.Sprintf("%s, to stay within %d requests", p.variants[drop].name(), MaxRequests))
		p.variants = slices.Delete(p.variants, drop, drop+1)
	}
}
