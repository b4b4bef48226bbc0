package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"hookloupe/capture/feed"
	"hookloupe/ui/config"
	"hookloupe/ui/control"
)

// FeedOptions is what a feed runs with.
type FeedOptions struct {
	Filter string
	// Asked is the command that the client of a forced command asked for, if any.
	Asked string
	// In carries the follower's request. If it is nil, everything is fed.
	In  io.Reader
	Out io.Writer
}

// requestTimeout ends a session whose client is no follower.
const requestTimeout = 15 * time.Second

// Feed streams the accepted events to a follower, until that or ctx ends. It only reads
// the database, and no view makes it send a credential.
func Feed(ctx context.Context, settings *config.Settings, options FeedOptions) error {
	if options.Asked != "" && options.Asked != feed.Command {
		return errors.New("this key only gets events; follow this server with 'hookloupe --from ssh://USER@HOST'")
	}
	if _, err := CheckFilter(options.Filter); err != nil {
		return fmt.Errorf("--filter: %w", err)
	}
	client, err := control.ConnectAs(settings.DB, settings.Project())
	if err != nil {
		return err
	}
	client.UseSchemes(ownSchemes(settings))
	server, err := feed.Greet(options.Out)
	if err != nil {
		return err
	}
	request, err := awaitRequest(options.In)
	if err != nil {
		return err
	}
	for page, err := range client.Feed(ctx, request.Query(options.Filter)) {
		if err == nil {
			err = server.Send(&page.FeedPage, page.Listening)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func awaitRequest(in io.Reader) (feed.Request, error) {
	if in == nil {
		return feed.Everything, nil
	}
	var request feed.Request
	read := make(chan error, 1)
	go func() {
		var err error
		request, err = feed.ReadRequest(in)
		read <- err
	}()
	select {
	case err := <-read:
		return request, err
	case <-time.After(requestTimeout):
		return feed.Request{}, errors.New("no request came; follow this server with 'hookloupe --from ssh://USER@HOST'")
	}
}
