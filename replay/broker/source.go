package broker

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// CutTrust returns a source's address without ?trust, and whether that is set.
func CutTrust(text string) (address string, trust bool, err error) {
	address, query, _ := strings.Cut(text, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		if name == "trust" && err == nil {
			trust, err = strconv.ParseBool(value)
		}
		return name == "trust"
	})
	if err != nil {
		return "", false, errors.New("write ?trust=1 to trust the verdicts in a broker's messages")
	}
	if query = strings.Join(pairs, "&"); query != "" {
		address += "?" + query
	}
	return address, trust, nil
}

// Group is a Broker that knows who else shares its messages.
type Group interface {
	// OtherReaders names the other readers that are taking messages now. A reader stays
	// visible to them by calling it every PresenceInterval.
	OtherReaders(ctx context.Context, reader string) ([]string, error)
}

// PresenceInterval is how often a reader calls OtherReaders.
const PresenceInterval = 2 * time.Second

func (r *redisStream) OtherReaders(ctx context.Context, reader string) (others []string, err error) {
	// Before Redis 7.2, waiting for new entries does not count as activity. Reading one's own does,
	// even from an id that is after all of them.
	const afterAll = "9223372036854775807-0"
	own := &redis.XReadGroupArgs{Group: r.group, Consumer: reader, Streams: []string{r.stream, afterAll}, Count: 1, Block: -1}
	if err := r.client().XReadGroup(ctx, own).Err(); err != nil && !errors.Is(err, redis.Nil) {
		return nil, err
	}
	consumers, err := r.client().XInfoConsumers(ctx, r.stream, r.group).Result()
	for _, consumer := range consumers {
		if consumer.Name != reader && consumer.Idle < 3*PresenceInterval {
			others = append(others, consumer.Name)
		}
	}
	return others, err
}
