package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	// redisField is the one field of a stream's entry.
	redisField = "event"
	// abandonedAfter is when a reader takes over what another left unacknowledged.
	abandonedAfter = 30 * time.Second
	// The least that Redis's limit on a value can be set to, and its default.
	redisMinLimit, redisDefaultLimit = 1 << 20, 512 << 20
)

// disableRedisLog keeps the client's own log off the screen.
var disableRedisLog = sync.OnceFunc(logging.Disable)

type redisStream struct {
	client        func() *redis.Client
	stream, group string
}

func openRedis(u *url.URL) (Broker, error) {
	r := &redisStream{stream: takeParam(u, "stream"), group: cmp.Or(takeParam(u, "group"), "hookloupe")}
	if r.stream == "" {
		return nil, errors.New("name the stream, as in ?stream=webhooks")
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, err
	}
	// Our queue does the retrying, and knows what was confirmed.
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.ContextTimeoutEnabled = true
	options.ReadTimeout, options.WriteTimeout = 20*time.Second, 20*time.Second
	r.client = sync.OnceValue(func() *redis.Client {
		disableRedisLog()
		return redis.NewClient(options)
	})
	return r, nil
}

func (r *redisStream) Close() { _ = r.client().Close() }

// limit asks the server for its size limit. Redis closes the connection, with no
// error message, if a value exceeds it.
func (r *redisStream) limit(ctx context.Context) int {
	const name = "proto-max-bulk-len"
	limit, _ := strconv.Atoi(r.client().ConfigGet(ctx, name).Val()[name]) // a hosted Redis may refuse CONFIG GET
	return cmp.Or(limit, redisDefaultLimit)
}

func (r *redisStream) Publish(ctx context.Context, messages [][]byte) []error {
	errs := make([]error, len(messages))
	adds := make([]*redis.StringCmd, len(messages))
	pipe := r.client().Pipeline()
	for i, message := range messages {
		if len(message) > redisMinLimit {
			if limit := r.limit(ctx); len(message) > limit {
				errs[i] = tooLarge(len(message), limit)
				continue
			}
		}
		adds[i] = pipe.XAdd(ctx, &redis.XAddArgs{Stream: r.stream, Values: []string{redisField, string(message)}})
	}
	_, err := pipe.Exec(ctx)
	for i, add := range adds {
		if add != nil && add.Val() == "" {
			errs[i] = cmp.Or(add.Err(), err, errors.New("no entry was confirmed"))
		}
	}
	return errs
}

func (r *redisStream) Consume(ctx context.Context, reader string, handle func([][]byte) error) error {
	client := r.client()
	err := client.XGroupCreateMkStream(ctx, r.stream, r.group, "0").Err()
	if err != nil && !strings.HasPrefix(err.Error(), "BUSYGROUP") {
		return err
	}
	// Read this reader's unacknowledged entries first ("0"), and then new ones (">").
	from := "0"
	var lastAutoClaim time.Time
	for {
		var entries []redis.XMessage
		var err error
		if from == ">" && time.Since(lastAutoClaim) > abandonedAfter/3 {
			entries, _, err = client.XAutoClaim(ctx, &redis.XAutoClaimArgs{
				Stream: r.stream, Group: r.group, Consumer: reader, MinIdle: abandonedAfter, Start: "0", Count: readBatch,
			}).Result()
			if len(entries) == 0 {
				lastAutoClaim = time.Now()
			}
		} else {
			var streams []redis.XStream
			streams, err = client.XReadGroup(ctx, &redis.XReadGroupArgs{
				Group: r.group, Consumer: reader, Streams: []string{r.stream, from}, Count: readBatch, Block: 250 * time.Millisecond,
			}).Result()
			if len(streams) > 0 {
				entries = streams[0].Messages
			}
			if len(entries) == 0 {
				from = ">"
			}
		}
		if err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
		if err := r.handleAndAck(ctx, entries, handle); err != nil {
			return err
		}
	}
}

func (r *redisStream) handleAndAck(ctx context.Context, entries []redis.XMessage, handle func([][]byte) error) error {
	var messages [][]byte
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.ID)
		if text, ours := entry.Values[redisField].(string); ours {
			messages = append(messages, []byte(text))
		} else if len(entry.Values) > 0 { // an entry without values was trimmed from the stream
			messages = append(messages, fmt.Append(nil, entry.Values))
		}
	}
	if err := handle(messages); err != nil || len(ids) == 0 {
		return cmp.Or(err, ctx.Err())
	}
	return r.client().XAck(context.WithoutCancel(ctx), r.stream, r.group, ids...).Err()
}
