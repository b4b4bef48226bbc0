package replay

import (
	"cmp"
	"slices"

	"hookloupe/verify"
)

// Detour changes how requests reach an HTTP target. An empty field changes nothing.
type Detour struct {
	Scheme, Path string
	// Host is the Host header. The connection still goes to the target.
	Host string
	// Insecure accepts any certificate.
	Insecure bool
}

// Address returns an HTTP target's URL without its user and password. ok is false for a
// command or a broker.
func (t *Target) Address() (address verify.URL, ok bool) {
	if transport, ok := t.transport.(*httpTransport); ok {
		return transport.address, true
	}
	return address, false
}

// Via returns the target as it is reached by a detour. The result keeps no connection
// open, so it needs no closing. A command or a broker is returned as it is.
func (t *Target) Via(detour Detour) *Target {
	direct, ok := t.transport.(*httpTransport)
	if !ok {
		return t
	}
	via := *direct
	for _, address := range []*verify.URL{&via.address, &via.maskedAddress} {
		address.Origin = cmp.Or(detour.Scheme, address.Scheme()) + "://" + address.Host()
		address.Path = cmp.Or(detour.Path, address.Path)
	}
	if detour.Host != "" {
		via.headers = slices.Clone(via.headers)
		via.headers.Set("Host", detour.Host)
	}
	via.base = via.base.Clone()
	via.base.DisableKeepAlives = true
	via.base.TLSClientConfig.InsecureSkipVerify = via.base.TLSClientConfig.InsecureSkipVerify || detour.Insecure
	target := *t
	target.transport = &via
	return &target
}
