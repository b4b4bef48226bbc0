package tunnel

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync/atomic"
)

// bindResponse is ngrok's response to a request for an endpoint.
type bindResponse struct {
	ID  string `json:"Id"`
	URL string
}

// sdkLog is the SDK's log handler. It passes on warnings, and remembers the
// latest bindResponse.
//
// When the SDK binds again after a reconnection it discards the response, and its
// endpoint goes on naming the first URL. The response shows only in a debug
// record. If a later SDK drops that record, latest stays empty and every
// reconnection falls back to a new agent, whose URL is right.
type sdkLog struct {
	warn     func(string)
	response atomic.Pointer[bindResponse]
}

// latest returns the last response that granted an endpoint, or the zero value.
func (w *sdkLog) latest() bindResponse {
	if response := w.response.Load(); response != nil {
		return *response
	}
	return bindResponse{}
}

func (w *sdkLog) Handle(_ context.Context, record slog.Record) error {
	if record.Level == slog.LevelWarn {
		w.warn(record.Message)
	}
	if record.Message != "decoded response" {
		return nil
	}
	for attr := range record.Attrs {
		if attr.Key != "resp" {
			continue
		}
		// The response's type is internal to the SDK; its JSON is the protocol.
		text, err := json.Marshal(attr.Value.Resolve().Any())
		if err != nil {
			return err
		}
		var response bindResponse
		if err := json.Unmarshal(text, &response); err != nil {
			return err
		}
		if response.URL != "" {
			w.response.Store(&response)
		}
	}
	return nil
}

func (w *sdkLog) Enabled(_ context.Context, level slog.Level) bool {
	return level == slog.LevelDebug || level == slog.LevelWarn
}

func (w *sdkLog) WithAttrs([]slog.Attr) slog.Handler { return w }

func (w *sdkLog) WithGroup(string) slog.Handler { return w }
