package e2e

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"hookloupe/replay/broker"
	"hookloupe/replay/broker/brokertest"
)

// rabbit4 is a running RabbitMQ 4, and a channel of its administrator.
type rabbit4 struct {
	t       *testing.T
	address string
	admin   *amqp.Channel
}

func TestRabbitMQ4(t *testing.T) {
	t.Parallel()
	server, err := brokertest.New("rabbitmq4", t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	if err = server.Up(); errors.Is(err, brokertest.ErrMissing) {
		skipForMissingTool(t, "a broker: "+err.Error())
	}
	require.NoError(t, err)
	address, err := server.URL("")
	require.NoError(t, err)
	address, _, _ = strings.Cut(address, "?")
	for name, test := range map[string]func(rabbit4){
		"a reader that cannot commit loses nothing": func(r rabbit4) { r.readerCannotCommit("held", nil, 0) },
		"nor after the consumer timeout": func(r rabbit4) {
			r.readerCannotCommit("timed-out", amqp.Table{"x-consumer-timeout": 1000}, 1)
		},
		"an existing exchange needs no right to configure": rabbit4.existingExchange,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn, err := amqp.Dial(address)
			require.NoError(t, err)
			defer conn.Close()
			admin, err := conn.Channel()
			require.NoError(t, err)
			test(rabbit4{t, address, admin})
		})
	}
}

// limitFileSize makes the listener's writes fail beyond size bytes of a file.
func (l *listener) limitFileSize(t *testing.T, size uint64) {
	require.NoError(t, unix.Prlimit(l.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

// readerCannotCommit uses a quorum queue that drops a message which fails more than allowedFailures deliveries.
func (r rabbit4) readerCannotCommit(queue string, arguments amqp.Table, allowedFailures int) {
	const n = 100
	t, h, u := r.t, newHandler(r.t, nil), newUser(r.t)
	all := amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": allowedFailures}
	maps.Copy(all, arguments)
	_, err := r.admin.QueueDeclare(queue, true, false, false, false, all)
	require.NoError(t, err)
	address := r.address + "?queue=" + queue
	reader := u.listen("--from", address, "-f", h.URL, "--metrics-addr", "127.0.0.1:0")
	u.awaitStatusText("● up")
	reader.limitFileSize(t, 0)

	publisher, _, err := broker.Open(address)
	require.NoError(t, err)
	defer publisher.Close()
	var messages [][]byte
	for i := range n {
		messages = append(messages, fmt.Appendf(nil, `{"method":"POST","url":"/","body":"%d","headers":[["Webhook-Id","%[1]d"]]}`, i))
	}
	require.NoError(t, errors.Join(publisher.Publish(t.Context(), messages)...))
	time.Sleep(4 * time.Second) // for several attempts to commit
	health, _ := get(t, strings.Replace(reader.metricsURL, "/metrics", "/healthz", 1))
	assert.Equal(t, 503, health)
	assert.Contains(t, u.run("status"), "events wait in amqp://")
	assert.Equal(t, 1, strings.Count(reader.stderr.String(), "file too large"), "the log says it once")
	if arguments != nil {
		state, err := r.admin.QueueDeclarePassive(queue, true, false, false, false, nil)
		require.NoError(t, err)
		assert.Equal(t, []int{0, n}, []int{state.Consumers, state.Messages}, "RabbitMQ took the messages back")
	}

	reader.limitFileSize(t, unix.RLIM_INFINITY)
	require.Eventually(t, func() bool { return len(countBodies(h.received())) == n }, waitTimeout, pollInterval)
}

func (r rabbit4) existingExchange() {
	t, h := r.t, newHandler(r.t, nil)
	require.NoError(t, r.admin.ExchangeDeclare("hooks", amqp.ExchangeDirect, true, false, false, false, nil))
	_, err := r.admin.QueueDeclare("ana", true, false, false, false, nil)
	require.NoError(t, err)
	as := func(name, query string) string {
		u, err := url.Parse(r.address + "?" + query)
		require.NoError(t, err)
		u.User = url.UserPassword(name, brokertest.Password)
		return u.String()
	}
	for address, want := range map[string]string{
		as("read-only", "exchange=hooks&queue=ana"):      "if it is bound already, leave out exchange=",
		as("no-configure", "exchange=missing&queue=ana"): "there is no exchange missing, and it cannot be declared",
		as("no-configure", "queue=missing"):              "there is no queue missing, and it cannot be declared",
	} {
		u := newUser(t)
		u.listen("--from", address)
		u.awaitStatusText(want)
	}
	reader := newUser(t)
	reader.listen("--from", as("no-configure", "exchange=hooks&queue=ana"), "-f", h.URL)
	reader.awaitStatusText("● up")
	for i, query := range []string{"exchange=hooks", "exchange=hooks&queue=ana"} {
		require.Equal(t, 200, send(t, newUser(t).listen("-f", as("no-configure", query)).url, post("/", query)))
		assert.Equal(t, query, h.await(i + 1)[i].body())
	}
}
