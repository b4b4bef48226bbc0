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
	// The least that Redis's limit on a value can be set to, and its default.
	redisMinLimit, redisDefaultLimit = 1 << 20, 512 << 20
)

// disableRedisLog keeps the client's own log off the screen.
var disableRedisLog = sync.OnceFunc(logging.Disable)

type redisStream struct {
	options       redis.Options
	client        func() *redis.Client
	stream, group string
	// abandonedAfter is when a reader takes over what another left unacknowledged.
	abandonedAfter time.Duration
}

func openRedis(u *url.URL) (Broker, error) {
	r := &redisStream{stream: takeParam(u, "stream"), group: cmp.Or(takeParam(u, "group"), "hookloupe"), abandonedAfter: 30 * time.Second}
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
	r.options = *options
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
	pipe := r.client().WithTimeout(PublishTimeout(messages)).Pipeline()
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
			errs[i] = explainRedisError(cmp.Or(add.Err(), err, errors.New("no entry was confirmed")))
		}
	}
	return errs
}

func explainRedisError(err error) error {
	if redis.HasErrorPrefix(err, "unknown command") {
		name, _, _ := strings.Cut(err.Error(), ", with args") // which would quote the event
		return fmt.Errorf("%s; streams need Redis 5.0 or later", name)
	}
	return err
}
