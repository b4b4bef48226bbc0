package tunnel

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync/atomic"
)

// bindReply is ngrok's answer to a request for an endpoint.
type bindReply struct {
	ID  string `json:"Id"`
	URL string
}

// bindWatcher is the SDK's log handler. It writes nothing, and remembers the
// latest bindReply.
//
// When the SDK binds again after a reconnection it discards the reply, and its
// endpoint goes on naming the first URL. The reply shows only in a debug
// record. If a later SDK drops that record, latest stays empty and every
// reconnection falls back to a new agent, whose URL is right.
type bindWatcher struct {
	reply atomic.Pointer[bindReply]
}

// latest returns the last reply that granted an endpoint, or the zero value.
func (w *bindWatcher) latest() bindReply {
	if reply := w.reply.Load(); reply != nil {
		return *reply
	}
	return bindReply{}
}

func (w *bindWatcher) Handle(_ context.Context, record slog.Record) error {
	if record.Message != "decoded response" {
		return nil
	}
	for attr := range record.Attrs {
		if attr.Key != "resp" {
			continue
		}
		// The reply's type is internal to the SDK; its JSON is the protocol.
		text, err := json.Marshal(attr.Value.Resolve().Any())
		if err != nil {
			return err
		}
		var reply bindReply
		if err := json.Unmarshal(text, &reply); err != nil {
			return err
		}
		if reply.URL != "" {
			w.reply.Store(&reply)
		}
	}
	return nil
}

func (w *bindWatcher) Enabled(_ context.Context, level slog.Level) bool {
	return level == slog.LevelDebug
}

func (w *bindWatcher) WithAttrs([]slog.Attr) slog.Handler { return w }

func (w *bindWatcher) WithGroup(string) slog.Handler { return w }
