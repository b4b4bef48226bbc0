package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/editor"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// sendingFlags belong to every command that signs and sends.
var sendingFlags = []string{"provider", "secret", "tolerance", "sign-url", "timeout", "header", "insecure", "ca-file"}

type replayer struct {
	*app
	verbatim, timing bool
	repeat           int
	sets             []string
	edit             bool

	source      *source
	senders     replay.Senders
	signing     replay.Signing
	assignments []editor.Assignment
	// drafts holds each event as it left the editor, for --repeat.
	drafts map[event.ID]verify.Request

	mu    sync.Mutex // guards the output and what follows
	stats replayStats
}

func (a *app) replayCommand() *cobra.Command {
	r := &replayer{app: a, drafts: map[event.ID]verify.Request{}}
	cmd := &cobra.Command{
		Use: "replay [IDS] -f TARGET", Short: "Send events again, in order, past dedup",
		Long:    "Sends events again, in order, past dedup. An event that verifies under a secret\nconfigured now is signed afresh; with --secret, every event is. Without -f they\ngo where the listener or the config sends them.",
		Example: "  hookloupe replay last\n  hookloupe replay 7 --set body.amount=0\n  hookloupe replay --filter 'type:invoice.* since:1d' -f localhost:3000/webhooks",
		RunE:    r.run,
	}
	config.AddFlags(cmd.Flags(), append([]string{"forward-to", "concurrency"}, sendingFlags...)...)
	a.addFilter(cmd)
	a.addFile(cmd)
	cmd.Flags().BoolVar(&r.timing, "timing", false, "keep the original gaps between events")
	cmd.Flags().StringArrayVar(&r.sets, "set", nil, "change a field first, as `PATH=JSON`; repeatable")
	cmd.Flags().BoolVar(&r.edit, "edit", false, "change the body in $EDITOR first")
	cmd.Flags().BoolVar(&r.verbatim, "verbatim", false, "never sign afresh")
	cmd.Flags().IntVar(&r.repeat, "repeat", 1, "send the selection `N` times")
	return cmd
}

func (r *replayer) run(cmd *cobra.Command, args []string) (err error) {
	ctx := cmd.Context()
	if r.repeat < 1 {
		return errors.New("--repeat must be 1 or more")
	}
	for _, text := range r.sets {
		assignment, err := editor.Parse(text)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
		r.assignments = append(r.assignments, assignment)
	}
	if r.source, err = r.selectEvents(ctx, args); err != nil {
		return err
	}
	defer r.source.close()
	if !r.source.chosen {
		return errors.New("say what to replay: ids such as 7, 3..9 or last, --filter or --file")
	}
	if r.senders, err = r.app.senders(ctx, r.source); err != nil {
		return err
	}
	defer r.senders.Close()
	if r.verbatim {
		r.signing = replay.Verbatim
	} else if cmd.Flags().Changed("secret") {
		r.signing = replay.Always
	}
	concurrency := 1 // in order, whatever the queue's own setting
	if cmd.Flags().Changed("concurrency") {
		concurrency = r.senders[0].Route.Options.Concurrency
	}
	skipped, err := r.sendAll(ctx, concurrency)
	if skipped > 0 {
		r.say(pretty.Warn, "skipped %s; to send one, name its id or filter by state:refused", pretty.Count(skipped, "refused event"))
	}
	switch sent := len(r.stats.took); {
	case err != nil:
		return err
	case sent == 0:
		return errors.New("nothing was sent: the selection holds no event to replay")
	case r.settings.JSON:
		err = r.out.json.Encode(r.stats.summary(skipped))
	case sent > 1:
		r.out.lines(r.stats.line())
	}
	if r.stats.failed > 0 {
		return errFound
	}
	return err
}

func (r *replayer) sendAll(ctx context.Context, concurrency int) (skipped int, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for range r.repeat {
		skipped = 0
		var pace pace
		for e, err := range r.source.events(ctx, storage.Query{Whole: true}) {
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return skipped, cmp.Or(group.Wait(), err)
			}
			if !r.source.sendable(e) {
				skipped++
				continue
			}
			edited, err := r.edited(e.Event)
			if err != nil {
				return skipped, cmp.Or(group.Wait(), fmt.Errorf("event %d: %w", e.ID, err))
			}
			if wait := pace.left(e.ReceivedAt); r.timing && wait > 0 {
				r.waitFor(ctx, e.ID, wait)
			}
			group.Go(func() error { return r.send(ctx, replay.Job{Event: e.Event, Edited: &edited, Signing: r.signing}) })
		}
	}
	return skipped, group.Wait()
}

func (r *replayer) waitFor(ctx context.Context, id event.ID, wait time.Duration) {
	if wait > 10*time.Second {
		r.warn(pretty.Textf(pretty.Dim, "waiting %s for #%d, as it did", verify.Span(wait), id))
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

// edited returns e's request after --set and --edit.
func (r *replayer) edited(e *event.Event) (request verify.Request, err error) {
	if draft, ok := r.drafts[e.ID]; ok {
		return draft, nil
	}
	if request = e.Request(); len(r.assignments) > 0 {
		request, err = editor.Set(request, r.assignments...)
	}
	if err == nil && r.edit {
		request, err = editor.Run(request)
		r.drafts[e.ID] = request
	}
	return request, err
}

func (r *replayer) send(ctx context.Context, job replay.Job) error {
	results, err := inspector.Replay(ctx, r.source.service, r.senders, job)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range results {
		r.stats.add(&result)
		if r.settings.JSON {
			_ = r.out.json.Encode(newDeliveryLine(storage.Outcome{ID: job.Event.ID, Delivery: result.Delivery}, result.Note))
		} else {
			r.out.lines(pretty.Replayed(&job.Event.Summary, &result))
		}
	}
	return errors.Join(err, r.out.flush())
}
