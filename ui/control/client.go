package control

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// patience bounds a call, so that a stopped listener hangs no command.
const patience = 15 * time.Second

var errNobody = errors.New("nothing listens on the socket")

// Client is the Service of a database, whoever has it: each call goes to the
// listening process if there is one, and else to the file. So a screen or a
// --follow carries on as listeners come and go.
type Client struct {
	file *inspector.File
	wire *http.Transport
}

// Connect returns the Client for a database. It opens nothing yet.
func Connect(db string) (*Client, error) {
	path, err := socketPath(db)
	if err != nil {
		return nil, err
	}
	return &Client{file: &inspector.File{Path: db}, wire: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
			if err != nil {
				return nil, errNobody
			}
			return conn, nil
		},
	}}, nil
}

func call[In, Out any](ctx context.Context, c *Client, name string, limit time.Duration, in In, direct func(context.Context, In) (Out, error)) (Out, error) {
	out, err := remote[In, Out](ctx, c, name, limit, in)
	if !errors.Is(err, errNobody) {
		return out, err
	}
	if out, err = direct(ctx, in); errors.Is(err, storage.ErrLocked) {
		// A listener may have started between the two looks.
		if late, lateErr := remote[In, Out](ctx, c, name, limit, in); !errors.Is(lateErr, errNobody) {
			return late, lateErr
		}
	}
	return out, err
}

func remote[In, Out any](ctx context.Context, c *Client, name string, limit time.Duration, in In) (out Out, err error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(in); err != nil {
		return out, err
	}
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	req, err := http.NewRequestWithContext(bounded, http.MethodPost, "http://hookloupe/"+name, &body)
	if err != nil {
		return out, err
	}
	resp, err := c.wire.RoundTrip(req)
	if err == nil {
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			text, _ := io.ReadAll(resp.Body)
			return out, errors.New(strings.TrimSpace(string(text)))
		}
		err = gob.NewDecoder(resp.Body).Decode(&out)
	}
	if err == nil || errors.Is(err, errNobody) || ctx.Err() != nil {
		return out, err
	}
	return out, fmt.Errorf("the hookloupe that listens on %s did not answer (%w); if it is suspended, resume or stop it", c.file.Path, err)
}

// Status implements inspector.Service.
func (c *Client) Status(ctx context.Context) (inspector.Status, error) {
	return call(ctx, c, "status", patience, none{}, func(ctx context.Context, _ none) (inspector.Status, error) { return c.file.Status(ctx) })
}

// Page implements inspector.Service.
func (c *Client) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	return call(ctx, c, "page", patience, q, c.file.Page)
}

// Record implements inspector.Service.
func (c *Client) Record(ctx context.Context, o storage.Outcome) error {
	_, err := call(ctx, c, "record", patience, o, func(ctx context.Context, o storage.Outcome) (none, error) { return none{}, c.file.Record(ctx, o) })
	return err
}

// Import implements inspector.Service.
func (c *Client) Import(ctx context.Context, events []storage.Imported) (event.ID, error) {
	return call(ctx, c, "import", patience, events, c.file.Import)
}

// Do implements inspector.Service.
func (c *Client) Do(ctx context.Context, o inspector.Order) (int, error) {
	limit := patience
	if o.Action == inspector.Compact {
		limit = 24 * time.Hour // it copies the whole file
	}
	return call(ctx, c, "do", limit, o, c.file.Do)
}

// Endpoints implements inspector.Service.
func (c *Client) Endpoints(ctx context.Context) ([]capture.Endpoint, error) {
	return call(ctx, c, "endpoints", patience, none{}, func(ctx context.Context, _ none) ([]capture.Endpoint, error) { return c.file.Endpoints(ctx) })
}
