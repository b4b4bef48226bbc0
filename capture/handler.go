package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Handler captures requests.
type Handler struct {
	store      *storage.Store
	dispatcher *replay.Dispatcher
	routes     []route
	senders    replay.Senders // one per route
	detector   *verify.Verifier
	bodies     *bodyReader
	onReject   func(error)
	onWarning  func(string)
}

// NewHandler returns a handler for the endpoints, whose routes senders holds
// in the same order. onReject is called with the cause for each request that is
// rejected with 503 because it could not be stored. It must not block.
func NewHandler(
	store *storage.Store, dispatcher *replay.Dispatcher, endpoints []Endpoint, senders replay.Senders, onReject func(error),
) *Handler {
	detector, _ := verify.New(verify.Config{}) // an empty Config is always valid
	routes := make([]route, len(endpoints))
	for i, endpoint := range endpoints {
		routes[i], _ = newRoute(&endpoint, senders[i]) // Endpoint.Check reports the error
		if endpoint.Relay {
			dispatcher.ExpectRelay()
		}
	}
	return &Handler{
		store: store, dispatcher: dispatcher, routes: routes, senders: senders,
		detector: detector, bodies: newBodyReader(), onReject: onReject,
	}
}

// OnWarning sets the function that is called with each warning about an event. It must not
// block. Call OnWarning before the first request.
func (h *Handler) OnWarning(notify func(warning string)) { h.onWarning = notify }

func (h *Handler) warn(warning string) {
	if warning != "" && h.onWarning != nil {
		h.onWarning(warning)
	}
}

// Server returns a server with the limits that a public listener needs. origin
// returns the public scheme and host of its requests, or "" to use the Host
// header. Forwarding headers are never trusted, since anyone can set them.
//
// If capturing a request panics, the sender gets 500 and the cause is written to
// the server's ErrorLog, which discards everything until the caller replaces it.
func (h *Handler) Server(origin func() string) *http.Server {
	server := &http.Server{
		DisableGeneralOptionsHandler: true,
		MaxHeaderBytes:               64<<10 - 4096, // net/http adds the 4096 back
		ReadHeaderTimeout:            10 * time.Second,
		ReadTimeout:                  bodyTimeout,
		IdleTimeout:                  2 * time.Minute,
		ErrorLog:                     log.New(io.Discard, "", 0),
	}
	// No ServeMux: it would redirect a path such as //hook.
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				server.ErrorLog.Printf("a sender got 500: %v", panicError(cause))
				clear(w.Header())
				write(w, plainReply(http.StatusInternalServerError, "internal error; send it again"))
			}
		}()
		h.serve(w, r, origin())
	})
	return server
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request, origin string) {
	e := event.Event{Headers: verify.HeadersOf(r.Header)}
	e.ReceivedAt = time.Now().UTC().Truncate(time.Microsecond)
	e.Method = r.Method
	e.Hops = replay.Hops(e.Headers)
	e.URL = publicURL(r, origin)
	e.Remote, _, _ = net.SplitHostPort(r.RemoteAddr)

	body, err := h.bodies.read(w, r)
	defer body.release() // in case of a panic
	e.Body = body.bytes
	e.Size = body.size
	if err != nil {
		refuseUnread(w, r, h.recordUnread(e, err))
		return
	}
	d := h.decide(e, fromSender)
	switch {
	case d.waitsForHandler() || d.delaysReply(): // the sender may hang up first
	case d.confirmURL != "": // the reply depends on that call
	case d.arrival.Tested:
		d.arrival.ReplyTo = d.replyTo
	default:
		d.arrival.Event.Reply = &d.reply
	}
	stored, err := h.store.Append(&d.arrival)
	if err != nil {
		body.release()
		write(w, h.reject(err))
		return
	}
	if stored.State == event.Queued {
		h.dispatcher.Wake()
	}
	if d.arrival.Tested {
		d.reply = d.replyTo(stored.SenderAttempt.Number)
	}
	if d.warning != "" {
		h.warn(fmt.Sprintf("#%d: %s", stored.ID, d.warning))
	}
	if len(d.direct) > 0 {
		request := d.arrival.Event
		request.Summary = stored
		d.reply = h.interact(r.Context(), d, &request)
	}
	// Free the body now, since the reply can wait a long time for the handler.
	d.arrival.Event.Body = nil
	body.release()
	if d.endpoint != nil {
		h.finishReply(r.Context(), d, stored)
	}
	if h.confirmSubscription(d, stored.ID) != nil {
		d.reply = unavailableReply("not confirmed; send it again")
	}
	if (d.delaysReply() || d.confirmURL != "") && r.Context().Err() == nil {
		<-h.recordReply(stored.ID, d.reply) // so that a test can read it as soon as its sender has it
	}
	write(w, d.reply)
	if d.waitsForHandler() && !d.delaysReply() && r.Context().Err() == nil {
		h.recordReply(stored.ID, d.reply)
	}
	if len(d.direct) == 0 { // a direct delivery can outlast its request
		body.recycle()
	}
}

// recordReply stores a reply that had to wait, and closes the channel after the commit.
// A commit that fails loses no event.
func (h *Handler) recordReply(id event.ID, reply verify.Reply) <-chan struct{} {
	done := make(chan struct{})
	reply.Body = reply.Body[:min(len(reply.Body), replay.MaxKept)]
	h.store.RecordReply(id, reply, func(error) { close(done) })
	return done
}

// finishReply applies the endpoint's relay and delay settings to an accepted event's reply.
func (h *Handler) finishReply(ctx context.Context, d *decision, stored event.Summary) {
	if d.endpoint.Relay && len(d.arrival.Targets) > 0 && len(d.direct) == 0 {
		d.reply = h.relayedReply(ctx, d, stored)
	}
	if delay := d.endpoint.Reply.Delay; delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// recordUnread stores a request whose body could not be read as a refused event,
// and returns its reply. If the cause is on our side, it rejects the request with 503.
func (h *Handler) recordUnread(e event.Event, cause error) verify.Reply {
	var refusal *bodyError
	if !errors.As(cause, &refusal) {
		return h.reject(cause)
	}
	d := h.decideUnread(e, refusal.status, refusal.reason)
	d.arrival.Event.Reply = &d.reply
	if _, err := h.store.Append(&d.arrival); err != nil {
		return h.reject(err)
	}
	return d.reply
}

func (h *Handler) reject(cause error) verify.Reply {
	h.onReject(cause)
	return unavailableReply("not stored; send it again")
}

// publicURL joins the origin and the request's target, as it was written.
func publicURL(r *http.Request, origin string) string {
	if origin == "" {
		origin = "http://" + r.Host
	}
	target := r.RequestURI
	if !strings.HasPrefix(target, "/") { // the absolute form, "*", or CONNECT's host
		u := verify.SplitURL(target)
		target = "/" + strings.TrimPrefix(u.Path, "/") + u.Query
	}
	return origin + target
}
