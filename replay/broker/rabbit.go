package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// rabbit is a durable queue, an exchange, or a queue bound to one.
type rabbit struct {
	address, queue, exchange string

	// The publisher's connection, and the size limit that the server has named.
	conn     *amqp.Connection
	channel  *amqp.Channel
	returned chan amqp.Return
	closed   chan *amqp.Error
	limit    int
}

func openRabbit(u *url.URL) (Broker, error) {
	r := &rabbit{queue: takeParam(u, "queue"), exchange: takeParam(u, "exchange")}
	if r.queue == "" && r.exchange == "" {
		return nil, errors.New("name the queue, as in ?queue=webhooks")
	}
	r.address = u.String()
	_, err := amqp.ParseURI(r.address)
	return r, err
}

func closeConnection(conn *amqp.Connection) { _ = conn.CloseDeadline(time.Now().Add(time.Second)) }

func (r *rabbit) Close() {
	if r.conn != nil {
		closeConnection(r.conn)
		r.conn = nil
	}
}

// connect opens a connection and a channel, and declares what is missing.
func (r *rabbit) connect() (*amqp.Connection, *amqp.Channel, error) {
	config := amqp.Config{Dial: amqp.DefaultDial(5 * time.Second), Heartbeat: 10 * time.Second, Locale: "en_US"}
	conn, err := amqp.DialConfig(r.address, config)
	if err != nil {
		return nil, nil, err
	}
	channel, err := r.openChannel(conn)
	if err != nil {
		closeConnection(conn)
		return nil, nil, err
	}
	return conn, channel, nil
}

// openChannel declares the queue and the exchange if they are missing, and binds one to the other.
func (r *rabbit) openChannel(conn *amqp.Connection) (*amqp.Channel, error) {
	if r.queue != "" {
		err := declareIfMissing(conn, "queue "+r.queue, func(channel *amqp.Channel, passive bool) error {
			declare := channel.QueueDeclare
			if passive {
				declare = channel.QueueDeclarePassive
			}
			_, err := declare(r.queue, true, false, false, false, nil)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if r.exchange != "" {
		err := declareIfMissing(conn, "exchange "+r.exchange, func(channel *amqp.Channel, passive bool) error {
			declare := channel.ExchangeDeclare
			if passive {
				declare = channel.ExchangeDeclarePassive
			}
			return declare(r.exchange, amqp.ExchangeFanout, true, false, false, false, nil)
		})
		if err != nil {
			return nil, err
		}
	}
	channel, err := conn.Channel()
	if err != nil || r.queue == "" || r.exchange == "" {
		return channel, err
	}
	if err = channel.QueueBind(r.queue, "", r.exchange, false, nil); hasCode(err, amqp.AccessRefused) {
		err = fmt.Errorf("this user may not bind the queue %s to the exchange %s; if it is bound already, leave out exchange=", r.queue, r.exchange)
	}
	return channel, err
}

// declareIfMissing leaves an existing queue or exchange as it is. So it can be of any type,
// and the user needs no right to configure it.
func declareIfMissing(conn *amqp.Connection, name string, declare func(channel *amqp.Channel, passive bool) error) error {
	onNewChannel := func(passive bool) error { // a declaration that fails closes its channel
		channel, err := conn.Channel()
		if err != nil {
			return err
		}
		defer channel.Close()
		return declare(channel, passive)
	}
	// If the user may not even ask, the first use will tell.
	if err := onNewChannel(true); hasCode(err, amqp.AccessRefused) {
		return nil
	} else if !hasCode(err, amqp.NotFound) {
		return err
	}
	if err := onNewChannel(false); err != nil {
		return fmt.Errorf("there is no %s, and it cannot be declared: %w", name, err)
	}
	return nil
}

func hasCode(err error, code int) bool {
	refusal, ok := errors.AsType[*amqp.Error](err)
	return ok && refusal.Code == code
}

// routingKey names the queue to the default exchange. Any other exchange gets the key that the queue is bound with.
func (r *rabbit) routingKey() string {
	if r.exchange != "" {
		return ""
	}
	return r.queue
}

// returnBufferSize is more than a batch: returns are read only after the last confirm.
const returnBufferSize = 1024

var rabbitLimit = regexp.MustCompile(`larger than (?:configured )?max size (\d+)`)

func (r *rabbit) Publish(ctx context.Context, messages [][]byte) []error {
	if r.conn == nil || r.channel.IsClosed() {
		r.Close()
		var err error
		if r.conn, r.channel, err = r.connect(); err == nil {
			r.returned = r.channel.NotifyReturn(make(chan amqp.Return, returnBufferSize))
			r.closed = r.channel.NotifyClose(make(chan *amqp.Error, 1))
			err = r.channel.Confirm(false)
		}
		if err != nil {
			r.Close()
			return failAll(messages, err)
		}
	}
	conn := r.conn
	defer context.AfterFunc(ctx, func() { closeConnection(conn) })() // a server short of memory stops reading
	errs := make([]error, len(messages))
	confirms := make([]*amqp.DeferredConfirmation, len(messages))
	for i, message := range messages {
		if r.limit > 0 && len(message) > r.limit {
			errs[i] = tooLarge(len(message), r.limit)
			continue
		}
		confirms[i], errs[i] = r.channel.PublishWithDeferredConfirm(r.exchange, r.routingKey(), true, false,
			amqp.Publishing{ContentType: "application/json", DeliveryMode: amqp.Persistent, CorrelationId: strconv.Itoa(i), Body: message})
	}
	for i, confirm := range confirms {
		if confirm != nil && !confirm.Wait() {
			errs[i] = errors.New("the broker did not confirm it")
		}
	}
	r.addServerErrors(errs)
	return errs
}

// addServerErrors updates errs from returned messages and from the reason for a closed channel.
func (r *rabbit) addServerErrors(errs []error) {
	// A message that no queue took comes back before it is confirmed.
	for len(r.returned) > 0 {
		if i, err := strconv.Atoi((<-r.returned).CorrelationId); err == nil && i < len(errs) {
			errs[i] = errors.New("no queue takes it; start a reader, or add queue= to the address")
			defer r.Close() // reconnecting declares the queue again
		}
	}
	if !r.channel.IsClosed() {
		return
	}
	if cause := <-r.closed; cause != nil {
		if match := rabbitLimit.FindStringSubmatch(cause.Reason); match != nil {
			r.limit, _ = strconv.Atoi(match[1]) // the next attempt rejects only the messages over it
		}
		for i, err := range errs {
			if err != nil && !errors.Is(err, ErrRejected) {
				errs[i] = cause
			}
		}
	}
}

func (r *rabbit) Consume(ctx context.Context, reader string, handle func([][]byte) error) error {
	if r.queue == "" {
		return errors.New("a reader needs a queue of its own; add queue= to the address")
	}
	conn, channel, err := r.connect()
	if err != nil {
		return err
	}
	defer closeConnection(conn)
	if err := channel.Qos(2*readBatch, 0, false); err != nil {
		return err
	}
	deliveries, err := channel.Consume(r.queue, reader, false, false, false, false, nil)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if err := handle(nil); err != nil {
		return err
	}
	for {
		messages, last, err := receiveBatch(ctx, deliveries)
		if err != nil {
			return err
		}
		if err := handle(messages); err != nil {
			return err
		}
		if err := last.Ack(true); err != nil {
			return err
		}
	}
}

// receiveBatch waits for a message, and adds those that follow within 5 ms, up to readBatch.
func receiveBatch(ctx context.Context, deliveries <-chan amqp.Delivery) (messages [][]byte, last amqp.Delivery, err error) {
	var deadline <-chan time.Time
	for len(messages) < readBatch {
		select {
		case delivery, open := <-deliveries:
			if !open {
				return nil, last, errors.New("the connection was lost")
			}
			messages = append(messages, delivery.Body)
			last = delivery
			if deadline == nil {
				deadline = time.After(5 * time.Millisecond)
			}
		case <-deadline:
			return messages, last, nil
		case <-ctx.Done():
			return nil, last, ctx.Err()
		}
	}
	return messages, last, nil
}
