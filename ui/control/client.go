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
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/syserr"
	"hookloupe/verify"
)

const (
	// callTimeout bounds a call, so that a suspended listener cannot hang a command.
	callTimeout = 15 * time.Second
	// probesPerTimeout is how often a slow call checks that the listener is alive.
	probesPerTimeout = 10
)

// Client is the Service of a database. Each call goes to the listener if one is
// running, and otherwise to the file, so a screen or a --follow keeps working
// when a listener starts or stops. errors.Is and errors.As find the same errors
// in both cases, unless the listener is of the first release, which sends only text.
type Client struct {
	file      *inspector.File
	transport *http.Transport
	socket    string
	timeout   time.Duration // callTimeout, except in tests
}

// Connect returns the Client for a database. It opens nothing yet.
func Connect(db string) (*Client, error) { return ConnectAs(db, inspector.Project{}) }

// ConnectAs is Connect for the commands of one project.
func ConnectAs(db string, project inspector.Project) (*Client, error) {
	path, err := socketPath(db)
	if err != nil {
		return nil, err
	}
	return newClient(db, project, path), nil
}

func newClient(db string, project inspector.Project, socket string) *Client {
	return &Client{file: &inspector.File{Path: db, Project: project}, socket: socket, timeout: callTimeout, transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			// Each time, since another user could make the folder again after it was removed.
			if err := checkPrivate(filepath.Dir(socket)); err != nil {
				return nil, &dialError{err}
			}
			conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
			if err != nil {
				return nil, &dialError{err}
			}
			return conn, nil
		},
	}}
}

// UseSchemes sets the user's own schemes, which subjects are read with while no listener is
// running. A listener uses its own. Call it before any other method.
func (c *Client) UseSchemes(schemes *verify.Verifier) { c.file.Schemes = schemes }

// invoke makes the call on the socket, or calls direct if no listener is running.
func invoke[In, Out any](
	ctx context.Context, c *Client, call call[In, Out], in In, direct func(context.Context, In) (Out, error),
) (Out, error) {
	out, err := invokeRemote(ctx, c, call, in)
	// A listener that stops drops its calls, and may do so once more before its socket closes.
	for retries := 2; retries > 0 && !call.writes && isDropped(err); retries-- {
		out, err = invokeRemote(ctx, c, call, in)
	}
	if !errors.Is(err, errNoSocket) {
		return out, err
	}
	out, err = direct(ctx, in)
	if call.writes {
		signalChange(c.socket)
	}
	if errors.Is(err, storage.ErrLocked) {
		// A listener may have started since the socket was tried.
		retried, retryErr := invokeRemote(ctx, c, call, in)
		if failed, ok := errors.AsType[*dialError](retryErr); ok {
			return out, failed.whileLocked(c.file.Path)
		}
		return retried, retryErr
	}
	return out, err
}

// isDropped reports whether the listener closed the connection before it had responded.
func isDropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || syserr.Is(err, syscall.ECONNRESET, syscall.EPIPE)
}

// invokeRemote makes the call on the socket. The error wraps errNoSocket if no
// listener is running.
func invokeRemote[In, Out any](ctx context.Context, c *Client, call call[In, Out], in In) (out Out, err error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(in); err != nil {
		return out, err
	}
	bounded, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := time.AfterFunc(c.timeout, func() { cancel(context.DeadlineExceeded) })
	defer timeout.Stop()
	if call.slow {
		defer time.AfterFunc(c.timeout/probesPerTimeout, func() { c.extendWhileAlive(bounded, timeout) }).Stop()
	}
	req, err := http.NewRequestWithContext(bounded, http.MethodPost, "http://hookloupe"+call.path(), &body)
	if err != nil {
		return out, err
	}
	setProtocol(req.Header)
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return out, c.transportError(ctx, err)
	}
	defer resp.Body.Close()

	switch {
	case resp.StatusCode == http.StatusOK:
		err := gob.NewDecoder(resp.Body).Decode(&out)
		return out, c.transportError(ctx, err)
	case resp.StatusCode == http.StatusNotFound:
		return out, c.versionError(resp)
	case protocolOf(resp.Header) < typedErrorsProtocol:
		text, _ := io.ReadAll(resp.Body) // a part of the message is better than none
		return out, errors.New(strings.TrimSpace(string(text)))
	}
	var failed failure[Out]
	if err := gob.NewDecoder(resp.Body).Decode(&failed); err != nil {
		return out, c.transportError(ctx, err)
	}
	return failed.Result, failed.Err.decode()
}

// extendWhileAlive restarts a call's timeout whenever the listener responds to another
// call, until ctx ends.
func (c *Client) extendWhileAlive(ctx context.Context, timeout *time.Timer) {
	for ctx.Err() == nil {
		if _, err := invokeRemote(ctx, c, statusCall, none{}); err == nil {
			timeout.Reset(c.timeout)
		}
		time.Sleep(c.timeout / probesPerTimeout)
	}
}

// versionError is the error for a call that the listener does not know.
func (c *Client) versionError(resp *http.Response) error {
	if protocolOf(resp.Header) > currentProtocol {
		return fmt.Errorf("%w than the listener on %s; restart the command with the listener's version", ErrClientOutdated, c.file.Path)
	}
	return fmt.Errorf("%w; restart it with this version of hookloupe (it listens on %s)", ErrListenerOutdated, c.file.Path)
}

// transportError adds the next step to an error from the connection.
func (c *Client) transportError(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, errNoSocket) || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("the listener on %s did not respond (%w); if it is suspended, resume or stop it", c.file.Path, err)
}

// Status implements inspector.Service.
func (c *Client) Status(ctx context.Context) (inspector.Status, error) {
	return invoke(ctx, c, statusCall, none{}, func(ctx context.Context, _ none) (inspector.Status, error) {
		return c.file.Status(ctx)
	})
}

// Page implements inspector.Service.
func (c *Client) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	needed := max(queryProtocol(q), filterProtocol(q.Filter))
	request := selection{Query: q, AllEvents: q.IDs == nil}
	page, err := invoke(ctx, c, selectCall.needing(needed), request, func(ctx context.Context, s selection) (storage.Page, error) {
		return c.file.Page(ctx, s.query())
	})
	if needed > firstProtocol || !errors.Is(err, ErrListenerOutdated) {
		return page, err
	}
	// A listener of the first protocol takes an empty list for all events, so
	// give it a list of one id that no event has.
	if !request.AllEvents && len(q.IDs) == 0 {
		q.IDs = []event.ID{0}
	}
	return invoke(ctx, c, pageCall, q, c.file.Page)
}

// Changes lists the stored events that have changed since a point, as storage.Store.Changes does.
func (c *Client) Changes(ctx context.Context, since uint64) (storage.Changes, error) {
	return invoke(ctx, c, changesCall, since, c.file.Changes)
}

// Record implements inspector.Service.
func (c *Client) Record(ctx context.Context, o storage.Outcome) error {
	o.Owner = c.file.Project.Owner()
	_, err := invoke(ctx, c, recordCall, o, func(ctx context.Context, o storage.Outcome) (none, error) {
		return none{}, c.file.Record(ctx, o)
	})
	return err
}

// Import implements inspector.Service.
func (c *Client) Import(ctx context.Context, events []storage.Imported) (event.ID, error) {
	return invoke(ctx, c, importCall.needing(importProtocol(events)), events, c.file.Import)
}

// Do implements inspector.Service.
func (c *Client) Do(ctx context.Context, o inspector.Order) (int, error) {
	o.Project = c.file.Project
	call := doCall.needing(orderProtocol(o))
	call.slow = slices.Contains([]inspector.Action{inspector.Compact, inspector.CompactIfWasteful, inspector.Backup, inspector.Delete}, o.Action)
	return invoke(ctx, c, call, o, c.file.Do)
}

// Endpoints implements inspector.Service.
func (c *Client) Endpoints(ctx context.Context) ([]capture.Endpoint, error) {
	return invoke(ctx, c, endpointsCall, none{}, func(ctx context.Context, _ none) ([]capture.Endpoint, error) {
		return c.file.Endpoints(ctx)
	})
}

// QuickTunnelParties implements inspector.TunnelOpener.
func (c *Client) QuickTunnelParties(ctx context.Context) ([]string, error) {
	return invoke(ctx, c, tunnelPartiesCall, none{}, needsListener[[]string])
}

// OpenQuickTunnel implements inspector.TunnelOpener.
func (c *Client) OpenQuickTunnel(ctx context.Context) error {
	_, err := invoke(ctx, c, openTunnelCall, none{}, needsListener[none])
	return err
}

// needsListener is the direct form of a call that the file cannot serve.
func needsListener[Out any](context.Context, none) (out Out, err error) {
	return out, fmt.Errorf("%w on this database; start 'hookloupe listen' first", inspector.ErrNotListening)
}
