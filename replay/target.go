package replay

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hookloupe/replay/broker"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/verify"
)

// MaxKept is how much of a handler's response is stored.
const MaxKept = 256 << 10

// message is what one attempt sends to a target.
type message struct {
	event *event.Event
	// request is what to send: the event's own, or an edited or re-signed copy.
	request verify.Request
	verdict verify.Verdict
	attempt int
	// relayed is set if a sender may be waiting for the whole response.
	relayed bool
	// needsHost is set if the handler needs the public Host to verify the signature.
	needsHost bool
	// started, if set, is called once the target has been reached.
	started func()
}

// responseLimit is how many bytes of the response to read.
func (m *message) responseLimit() int {
	if m.relayed {
		return maxRelayed
	}
	return MaxKept
}

// Result is the outcome of one attempt.
type Result struct {
	event.Delivery
	// Note says why a signature that may be stale was left as it was.
	Note string
	// Unreachable is set if nothing was sent because the target could not be reached.
	Unreachable bool

	// final is set if trying again cannot help.
	final      bool
	retryAfter time.Duration
}

// Answer summarises the response: its error, its status, or "ok".
func (r *Result) Answer() string { return Answer(&r.Delivery) }

// Answer summarises a delivery's response: its error, its status, or "ok".
func Answer(d *event.Delivery) string {
	switch {
	case d.Error != "":
		return d.Error
	case d.Status != 0:
		return strconv.Itoa(d.Status)
	default:
		return "ok"
	}
}

// transport carries messages to one kind of target.
type transport interface {
	send(ctx context.Context, m *message) Result
	close()
}

// Target is a place to deliver to.
type Target struct {
	// Name is the target's full address without any password. Queues are keyed by it.
	Name string
	// AnyPath is set if the address has no path, so that each event keeps the path it arrived on.
	AnyPath bool

	transport transport
	// when is the filter for the events that the target gets. It is nil for all.
	when *filter.Filter
}

// IsBroker reports whether the target is a message broker, which gives no response.
func (t *Target) IsBroker() bool {
	_, is := t.transport.(*brokerTransport)
	return is
}

func newTarget(text string, options Options) (*Target, error) {
	text = strings.TrimSpace(text)
	if command, ok := strings.CutPrefix(text, "exec:"); ok {
		if strings.TrimSpace(command) == "" {
			return nil, errors.New("the target exec: has no command; write it as exec:./handle.sh")
		}
		return &Target{Name: text, transport: &execTransport{command: command, options: options}}, nil
	}
	if broker.Is(text) {
		b, name, err := broker.Open(text)
		return &Target{Name: name, transport: &brokerTransport{broker: b}}, err
	}
	address, user, err := parseAddress(text)
	if err != nil {
		return nil, err
	}
	transport, err := newHTTPTransport(address, user, options)
	if err != nil {
		return nil, err
	}
	if _, hasPassword := user.Password(); hasPassword { // a user name without a password is a token, and is left out
		address.Origin = address.Scheme() + "://" + url.User(user.Username()).String() + "@" + address.Host()
	}
	return &Target{Name: address.String(), AnyPath: address.Path == "", transport: transport}, nil
}

// parseAddress reads 3000, :3000/hooks, localhost:3000/hooks or a URL.
func parseAddress(text string) (verify.URL, *url.Userinfo, error) {
	full := text
	if verify.SplitURL(text).Origin == "" {
		host := strings.TrimPrefix(text[:strings.IndexAny(text+"/", "/?")], ":")
		if _, err := strconv.Atoi(host); err == nil {
			full = "localhost:" + strings.TrimPrefix(text, ":")
		}
		full = "http://" + full
	}
	address := verify.SplitURL(full)
	bad := func(cause string) (verify.URL, *url.Userinfo, error) {
		if at := strings.LastIndexByte(text, '@'); at >= 0 {
			text = "…" + text[at:] // the text before the @ may be a password
		}
		const hint = "write a port, HOST:PORT/PATH, a URL, exec:COMMAND or a broker"
		return address, nil, fmt.Errorf("the target %q %s; %s", text, cause, hint)
	}
	parsed, err := url.Parse(full)
	switch {
	case err != nil || strings.ContainsAny(full, " #"):
		return bad("is not an address")
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return bad("has an unknown scheme")
	case parsed.Hostname() == "":
		return bad("has no host")
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return bad("has a port outside 1 to 65535")
	}
	address.Origin = parsed.Scheme + "://" + parsed.Host
	return address, parsed.User, nil
}

// nameOf returns the Name that a target with this address has, or the text itself if it is no address.
func nameOf(text string) string {
	target, err := newTarget(text, Options{})
	if err != nil {
		return text
	}
	target.transport.close()
	return target.Name
}
