package capture

import (
	"context"
	"errors"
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
	endpoints  []Endpoint
	senders    replay.Senders // one per endpoint
	detector   *verify.Verifier
	bodies     *bodyReader
	turnedAway func(error)
}

// NewHandler returns a handler for the endpoints, whose routes senders holds
// in the same order. turnedAway hears of each 503 for a request that was not
// stored, and must not block.
func NewHandler(store *storage.Store, dispatcher *replay.Dispatcher, endpoints []Endpoint, senders replay.Senders, turnedAway func(error)) *Handler {
	detector, _ := verify.New(verify.Config{}) // an empty Config is always good
	for _, endpoint := range endpoints {
		if endpoint.Relay {
			dispatcher.ExpectRelay()
		}
	}
	return &Handler{
		store: store, dispatcher: dispatcher, endpoints: endpoints, senders: senders,
		detector: detector, bodies: newBodyReader(), turnedAway: turnedAway,
	}
}

// Server returns a server with the limits that a public listener needs. origin
// gives the outside scheme and host of its requests, or "" to take the Host
// header's word. Forwarding headers are never believed: anyone can set them.
func (h *Handler) Server(origin func() string) *http.Server {
	return &http.Server{
		// No ServeMux: it would redirect a path such as //hook.
		Handler:                      http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.serve(w, r, origin()) }),
		DisableGeneralOptionsHandler: true,
		MaxHeaderBytes:               64<<10 - 4096, // net/http adds the 4096 back
		ReadHeaderTimeout:            10 * time.Second,
		ReadTimeout:                  bodyTime,
		IdleTimeout:                  2 * time.Minute,
		ErrorLog:                     log.New(io.Discard, "", 0),
	}
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request, origin string) {
	e := event.Event{Headers: verify.HeadersOf(r.Header)}
	e.ReceivedAt, e.Method, e.URL = time.Now().UTC().Truncate(time.Microsecond), r.Method, outsideURL(r, origin)
	e.Remote, _, _ = net.SplitHostPort(r.RemoteAddr)

	body, err := h.bodies.read(w, r)
	if e.Body, e.Size = body.bytes, body.size; err != nil {
		refuseUnread(w, r, h.noteUnread(e, err))
		return
	}
	j := h.judge(e)
	stored, err := h.store.Append(&j.arrival)
	j.arrival.Event.Body = nil
	body.release()
	if err != nil {
		write(w, h.turnAway(err))
		return
	}
	if stored.State == event.Queued {
		h.dispatcher.Wake()
	}
	if j.endpoint != nil {
		h.finishReply(r.Context(), j, stored)
	}
	write(w, j.reply)
}

// finishReply waits for what the endpoint wants an accepted event's reply to wait for.
func (h *Handler) finishReply(ctx context.Context, j *judgement, stored event.Summary) {
	if j.endpoint.Relay && len(j.arrival.Targets) > 0 {
		j.reply = h.relayed(ctx, j, stored)
	}
	if delay := j.endpoint.Reply.Delay; delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// noteUnread gives a request whose body was not taken its row, or counts its 503.
func (h *Handler) noteUnread(e event.Event, cause error) verify.Reply {
	var refusal *bodyError
	if !errors.As(cause, &refusal) {
		return h.turnAway(cause)
	}
	j := h.judgeUnread(e, refusal.status, refusal.reason)
	if _, err := h.store.Append(&j.arrival); err != nil {
		return h.turnAway(err)
	}
	return j.reply
}

func (h *Handler) turnAway(cause error) verify.Reply {
	h.turnedAway(cause)
	return unavailable("not stored; send it again")
}

// outsideURL joins the origin and the request's target, as it was written.
func outsideURL(r *http.Request, origin string) string {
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
