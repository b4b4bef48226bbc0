package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// A read is sized to take readTargetTime and readTargetBytes at most.
	readTargetTime  = 2 * time.Second
	readTargetBytes = 16 << 20
	// newEntryWait is how long Redis holds a read while there is no new entry.
	newEntryWait = 250 * time.Millisecond
	// The ids that a reader gives for its own unacknowledged entries, and for new ones.
	ownEntries, newEntries = "0", ">"
)

func (r *redisStream) Consume(ctx context.Context, reader string, handle func([][]byte) error) error {
	return explainRedisError(r.consume(ctx, reader, handle))
}

func (r *redisStream) consume(ctx context.Context, reader string, handle func([][]byte) error) error {
	err := r.client().XGroupCreateMkStream(ctx, r.stream, r.group, "0").Err()
	if err != nil && !redis.HasErrorPrefix(err, "BUSYGROUP") {
		return err
	}
	client := r.readingClient()
	defer client.Close()
	// A read that is about to end is left to, so that its entries are not left unacknowledged.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(4*newEntryWait, func() { _ = client.Close() }) })()

	from, count := ownEntries, 1
	var nextClaim time.Time
	for {
		if from == newEntries && time.Now().After(nextClaim) {
			if claimed, err := r.claimAbandoned(ctx, reader, count); err != nil {
				return err
			} else if claimed {
				from = ownEntries
			} else {
				nextClaim = time.Now().Add(r.abandonedAfter / 3)
			}
		}
		began := time.Now()
		streams, err := client.XReadGroup(ctx, &redis.XReadGroupArgs{
			Group: r.group, Consumer: reader, Streams: []string{r.stream, from}, Count: int64(count), Block: newEntryWait,
		}).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return cmp.Or(ctx.Err(), err)
		}
		ids, messages, size := readEntries(streams)
		count = nextReadCount(count, len(ids), size, time.Since(began))
		if err := handle(messages); err != nil {
			return err
		}
		if len(ids) == 0 {
			from = newEntries
		} else if err := r.client().XAck(context.WithoutCancel(ctx), r.stream, r.group, ids...).Err(); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func readEntries(streams []redis.XStream) (ids []string, messages [][]byte, size int) {
	for _, stream := range streams {
		for _, entry := range stream.Messages {
			ids = append(ids, entry.ID)
			if text, ours := entry.Values[redisField].(string); ours {
				messages = append(messages, []byte(text))
				size += len(text)
			} else if len(entry.Values) > 0 { // an entry without values was trimmed from the stream
				messages = append(messages, fmt.Append(nil, entry.Values))
			}
		}
	}
	return ids, messages, size
}

// nextReadCount is how many entries to ask for, after a read that asked for count. Nothing is
// stored before a read ends, and other readers take over its entries if it lasts too long.
func nextReadCount(count, got, size int, took time.Duration) int {
	if got == 0 {
		return count
	}
	inTime := int64(got) * int64(readTargetTime) / int64(max(took, time.Millisecond))
	inMemory := int64(got) * readTargetBytes / int64(max(size, 1))
	return int(max(1, min(inTime, inMemory, int64(max(count, 4*got)), readBatch)))
}

// claimAbandoned makes up to count entries this reader's own, and reports whether there were any.
// XAUTOCLAIM would need Redis 6.2.
func (r *redisStream) claimAbandoned(ctx context.Context, reader string, count int) (bool, error) {
	pending, err := r.client().XPendingExt(ctx, &redis.XPendingExtArgs{
		Stream: r.stream, Group: r.group, Start: "-", End: "+", Count: readBatch,
	}).Result()
	var ids []string
	for _, entry := range pending {
		if entry.Idle >= r.abandonedAfter && len(ids) < count {
			ids = append(ids, entry.ID)
		}
	}
	if err != nil || len(ids) == 0 {
		return false, err
	}
	claim := &redis.XClaimArgs{Stream: r.stream, Group: r.group, Consumer: reader, MinIdle: r.abandonedAfter, Messages: ids}
	return true, r.client().XClaimJustID(ctx, claim).Err()
}

// readingClient returns a client whose replies may take any time, as long as bytes keep arriving.
func (r *redisStream) readingClient() *redis.Client {
	options := r.options
	dial := redis.NewDialer(&options)
	options.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return idleTimeoutConn{conn, r.options.ReadTimeout}, nil
	}
	return redis.NewClient(&options)
}

// idleTimeoutConn replaces the deadline of a whole reply with one for each Read.
type idleTimeoutConn struct {
	net.Conn
	timeout time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}
