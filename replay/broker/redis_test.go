//go:build unix

package broker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/broker/brokertest"
)

// startRedis returns the address of a stream on a new server.
func startRedis(t *testing.T, kind string) string {
	t.Helper()
	server, err := brokertest.New(kind, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	if err = server.Up(); errors.Is(err, brokertest.ErrMissing) && os.Getenv("REQUIRE_TOOLS") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	address, err := server.URL("hooks")
	require.NoError(t, err)
	return address
}

func openStream(t *testing.T, address string) *redisStream {
	t.Helper()
	b, _, err := Open(address)
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b.(*redisStream)
}

// publishNumbered publishes n different messages of the given size.
func publishNumbered(t *testing.T, b Broker, n, size int) (messages [][]byte) {
	t.Helper()
	for i := range n {
		messages = append(messages, fmt.Appendf(nil, "%0*d", size, i))
	}
	require.NoError(t, errors.Join(b.Publish(t.Context(), messages)...))
	return messages
}

// take consumes n messages, and returns the batches that they came in.
func take(t *testing.T, b Broker, reader string, n int) (batches [][][]byte) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := b.Consume(ctx, reader, func(messages [][]byte) error {
		batches = append(batches, messages)
		if n -= len(messages); n <= 0 {
			cancel()
		}
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
	return batches
}

// slowLink is a proxy that passes a limited number of bytes a second to its clients.
type slowLink struct {
	address string
	// rate is in bytes a second. At zero, the link is silent.
	rate atomic.Int64
}

func newSlowLink(t *testing.T, address string, rate int64) *slowLink {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	server := u.Host
	u.Host = l.Addr().String()
	link := &slowLink{address: u.String()}
	link.rate.Store(rate)
	go func() {
		for client, err := l.Accept(); err == nil; client, err = l.Accept() {
			go link.pass(t.Context(), client, server)
		}
	}()
	return link
}

func (s *slowLink) pass(ctx context.Context, client net.Conn, server string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer upstream.Close()
	go io.Copy(upstream, client) //nolint:errcheck // it ends with the connections
	buffer := make([]byte, 4096)
	for {
		n, err := upstream.Read(buffer)
		rate := s.rate.Load()
		if rate == 0 {
			<-ctx.Done()
			return
		}
		time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
		if _, writeErr := client.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

func TestRedisReaderOnASlowLink(t *testing.T) {
	t.Parallel()
	address := startRedis(t, "redis")
	want := publishNumbered(t, openStream(t, address), 30, 30_000)
	link := newSlowLink(t, address, 625_000)
	reader := openStream(t, link.address)
	batches := take(t, reader, "ana", len(want))
	assert.Equal(t, want, slices.Concat(batches...))
	assert.Len(t, batches[1], 1, "the first read finds out how fast the link is")

	// A reply may take longer than the timeout, but a silence may not.
	reader.options.ReadTimeout = time.Second
	want = publishNumbered(t, openStream(t, address), 1, 1_000_000)
	assert.True(t, bytes.Equal(want[0], slices.Concat(take(t, reader, "ana", 1)...)[0]))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := reader.Consume(ctx, "ana", func([][]byte) error {
		time.AfterFunc(100*time.Millisecond, func() { link.rate.Store(0) })
		return nil
	})
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
}

func TestRedisReaderStopsDuringALongRead(t *testing.T) {
	t.Parallel()
	address := startRedis(t, "redis")
	want := publishNumbered(t, openStream(t, address), 1, 1_000_000)
	slow := openStream(t, newSlowLink(t, address, 10_000).address)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := slow.Consume(ctx, "ana", func(messages [][]byte) error {
		assert.Empty(t, messages)
		time.AfterFunc(500*time.Millisecond, cancel)
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, bytes.Equal(want[0], slices.Concat(take(t, openStream(t, address), "ana", 1)...)[0]))
}

func TestReadCountFollowsTheLinkAndTheSizes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		count, got, size int
		took             time.Duration
		want             int
	}{
		"it grows":                  {4, 4, 4000, time.Millisecond, 16},
		"up to a batch":             {256, 256, 256_000, 0, 256},
		"an empty read":             {64, 0, 0, newEntryWait, 64},
		"a slow link":               {256, 256, 256 * 30_000, 12800 * time.Millisecond, 40},
		"large entries":             {16, 16, 64 << 20, time.Millisecond, 4},
		"one entry over the limits": {1, 1, 40 << 20, time.Minute, 1},
	} {
		assert.Equal(t, c.want, nextReadCount(c.count, c.got, c.size, c.took), name)
	}
}

func TestPublishTimeoutAllowsForTheLargestMessage(t *testing.T) {
	t.Parallel()
	assert.Equal(t, 30*time.Second, PublishTimeout(slices.Repeat([][]byte{make([]byte, 30_000)}, 512)))
	assert.Equal(t, 62*time.Second, PublishTimeout([][]byte{nil, make([]byte, 1<<20)}))
}

func TestRedisReaderTakesOverWithTheCommandsOfRedis5(t *testing.T) {
	t.Parallel()
	stream := openStream(t, startRedis(t, "redis5"))
	stream.abandonedAfter = 300 * time.Millisecond
	want := publishNumbered(t, stream, 600, 3)
	client := stream.client()
	require.NoError(t, client.XGroupCreate(t.Context(), stream.stream, stream.group, "0").Err())
	abandoned, err := client.XReadGroup(t.Context(), &redis.XReadGroupArgs{
		Group: stream.group, Consumer: "dead", Streams: []string{stream.stream, newEntries}, Count: 400,
	}).Result()
	require.NoError(t, err)
	require.NoError(t, client.XDel(t.Context(), stream.stream, abandoned[0].Messages[0].ID).Err())

	assert.ElementsMatch(t, want[1:], slices.Concat(take(t, stream, "ana", len(want)-1)...))
	assert.Zero(t, client.XPending(t.Context(), stream.stream, stream.group).Val().Count)

	err = explainRedisError(client.Do(t.Context(), "XAUTOCLAIM", "an event").Err())
	require.ErrorContains(t, err, "streams need Redis 5.0 or later")
	assert.NotContains(t, err.Error(), "an event")
}
