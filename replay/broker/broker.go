// Package broker publishes messages to Redis Streams, RabbitMQ and Amazon SQS, and
// consumes messages from them.
package broker

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// ErrRejected marks a message that the broker will never accept. Any other error
// from Publish means that the broker is not available for now.
var ErrRejected = errors.New("the broker cannot take it")

func tooLarge(size, limit int) error {
	return fmt.Errorf("%w: the message has %d bytes, and its size limit is %d", ErrRejected, size, limit)
}

// Broker is one stream or queue. It connects when it is first used, and again
// after a failure.
type Broker interface {
	// Publish sends the messages in order, and returns an error for each: nil
	// only if the broker has confirmed it. Calls must not overlap.
	Publish(ctx context.Context, messages [][]byte) []error
	// Consume passes messages to take, oldest first, and acknowledges them once take
	// has succeeded. It calls take with no messages when it has connected, and
	// returns when ctx ends or anything fails. reader identifies this consumer
	// among those that share the stream or queue. take may block for as long as it
	// cannot store the messages: an error makes the broker count a failed delivery.
	Consume(ctx context.Context, reader string, take func(messages [][]byte) error) error
	Close()
}

// slowestLink is the rate, in bytes a second, at which even the largest message is published.
const slowestLink = 32 << 10

// PublishTimeout is how long Publish should be given. A batch that takes longer can be
// made smaller, but a message cannot, so the time grows with the largest message.
func PublishTimeout(messages [][]byte) time.Duration {
	largest := 0
	for _, message := range messages {
		largest = max(largest, len(message))
	}
	return 30*time.Second + time.Duration(largest/slowestLink)*time.Second
}

// readBatch is the most messages that are stored in one commit.
const readBatch = 256

var kinds = map[string]func(*url.URL) (Broker, error){
	"redis": openRedis, "rediss": openRedis, "amqp": openRabbit, "amqps": openRabbit, "sqs": openSQS,
}

// Is reports whether text is written like a broker's address.
func Is(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && kinds[strings.ToLower(scheme)] != nil
}

// Open checks an address, and returns its broker and its name, which has no password.
func Open(text string) (b Broker, name string, err error) {
	u, err := url.Parse(text)
	if err != nil || !Is(text) || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		// The text may hold a password, so the error does not quote it.
		return nil, "", errors.New("a broker's address is not redis://HOST?stream=NAME, amqp://HOST?queue=NAME or sqs://NAME; " +
			"write a password's special characters as %XX")
	}
	shown := *u
	shown.User = nil
	if u.User.Username() != "" {
		if _, hasPassword := u.User.Password(); hasPassword {
			shown.User = url.User(u.User.Username())
		}
	}
	if u.Query().Has("trust") {
		return nil, "", errors.New("?trust is for the reader; put it in the address of --from")
	}
	if u.Query().Has("password") {
		return nil, "", errors.New("write a broker's password before its host, as in redis://:PASSWORD@HOST")
	}
	if b, err = kinds[u.Scheme](u); err != nil {
		return nil, "", fmt.Errorf("%s: %w", &shown, err)
	}
	return b, shown.String(), nil
}

// takeParam removes one of hookloupe's own parameters from the URL, and returns its value.
func takeParam(u *url.URL, name string) string {
	query := u.Query()
	value := query.Get(name)
	query.Del(name)
	u.RawQuery = query.Encode()
	return value
}

func failAll(messages [][]byte, err error) []error { return slices.Repeat([]error{err}, len(messages)) }
