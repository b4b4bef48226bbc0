package broker

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// rabbit is a durable queue, a fanout exchange, or a queue bound to one.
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
	r := &rabbit{queue: own(u, "queue"), exchange: own(u, "exchange")}
	if r.queue == "" && r.exchange == "" {
		return nil, errors.New("name the queue, as in ?queue=webhooks")
	}
	r.address = u.String()
	_, err := amqp.ParseURI(r.address)
	return r, err
}

func hangUp(conn *amqp.Connection) { _ = conn.CloseDeadline(time.Now().Add(time.Second)) }

func (r *rabbit) Close() {
	if r.conn != nil {
		hangUp(r.conn)
		r.conn = nil
	}
}

// connect makes what is missing. A queue that exists is taken as it is, so a
// quorum queue works too.
func (r *rabbit) connect() (_ *amqp.Connection, channel *amqp.Channel, err error) {
	conn, err := amqp.DialConfig(r.address, amqp.Config{Dial: amqp.DefaultDial(5 * time.Second), Heartbeat: 10 * time.Second, Locale: "en_US"})
	if err != nil {
		return nil, nil, err
	}
	if channel, err = conn.Channel(); err == nil && r.queue != "" {
		if _, missing := channel.QueueDeclarePassive(r.queue, true, false, false, false, nil); missing != nil {
			if channel, err = conn.Channel(); err == nil { // asking closed the other one
				_, err = channel.QueueDeclare(r.queue, true, false, false, false, nil)
			}
		}
	}
	if err == nil && r.exchange != "" {
		err = channel.ExchangeDeclare(r.exchange, amqp.ExchangeFanout, true, false, false, false, nil)
		if err == nil && r.queue != "" {
			err = channel.QueueBind(r.queue, "", r.exchange, false, nil)
		}
	}
	if err != nil {
		hangUp(conn)
		return nil, nil, err
	}
	return conn, channel, nil
}

// returnRoom is more than a batch: returns are read only after the last confirm.
const returnRoom = 1024

var rabbitLimit = regexp.MustCompile(`larger than (?:configured )?max size (\d+)`)

func (r *rabbit) Publish(ctx context.Context, messages [][]byte) []error {
	if r.conn == nil || r.channel.IsClosed() {
		r.Close()
		var err error
		if r.conn, r.channel, err = r.connect(); err == nil {
			r.returned, r.closed = r.channel.NotifyReturn(make(chan amqp.Return, returnRoom)), r.channel.NotifyClose(make(chan *amqp.Error, 1))
			err = r.channel.Confirm(false)
		}
		if err != nil {
			r.Close()
			return failAll(messages, err)
		}
	}
	conn := r.conn
	defer context.AfterFunc(ctx, func() { hangUp(conn) })() // a server short of memory stops reading
	errs, confirms := make([]error, len(messages)), make([]*amqp.DeferredConfirmation, len(messages))
	for i, message := range messages {
		if r.limit > 0 && len(message) > r.limit {
			errs[i] = tooLarge(len(message), r.limit)
			continue
		}
		confirms[i], errs[i] = r.channel.PublishWithDeferredConfirm(r.exchange, r.queue, true, false,
			amqp.Publishing{ContentType: "application/json", DeliveryMode: amqp.Persistent, CorrelationId: strconv.Itoa(i), Body: message})
	}
	for i, confirm := range confirms {
		if confirm != nil && !confirm.Wait() {
			errs[i] = errors.New("the broker did not confirm it")
		}
	}
	r.explain(errs)
	return errs
}

// explain adds what the server said beside its confirms.
func (r *rabbit) explain(errs []error) {
	// A message that no queue took comes back before it is confirmed.
	for len(r.returned) > 0 {
		if i, err := strconv.Atoi((<-r.returned).CorrelationId); err == nil && i < len(errs) {
			errs[i] = errors.New("no queue takes it; start a reader, or add queue= to the address")
			defer r.Close() // connecting again makes the queue again
		}
	}
	if !r.channel.IsClosed() {
		return
	}
	if cause := <-r.closed; cause != nil {
		if match := rabbitLimit.FindStringSubmatch(cause.Reason); match != nil {
			r.limit, _ = strconv.Atoi(match[1]) // the next try tells the large from the rest
		}
		for i, err := range errs {
			if err != nil && !errors.Is(err, ErrRejected) {
				errs[i] = cause
			}
		}
	}
}

func (r *rabbit) Consume(ctx context.Context, reader string, take func([][]byte) error) error {
	if r.queue == "" {
		return errors.New("a reader needs a queue of its own; add queue= to the address")
	}
	conn, channel, err := r.connect()
	if err != nil {
		return err
	}
	defer hangUp(conn)
	if err := channel.Qos(2*readBatch, 0, false); err != nil {
		return err
	}
	deliveries, err := channel.Consume(r.queue, reader, false, false, false, false, nil)
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = take(nil)
	}
	for err == nil {
		var messages [][]byte
		var last amqp.Delivery
		for gathered := (<-chan time.Time)(nil); len(messages) < readBatch; {
			select {
			case delivery, open := <-deliveries:
				if !open {
					return errors.New("the connection was lost")
				}
				if messages, last = append(messages, delivery.Body), delivery; gathered == nil {
					gathered = time.After(5 * time.Millisecond)
				}
				continue
			case <-gathered:
			case <-ctx.Done():
				return ctx.Err()
			}
			break
		}
		if err = take(messages); err == nil {
			err = last.Ack(true)
		}
	}
	return err
}
