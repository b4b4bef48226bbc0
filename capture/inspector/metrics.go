package inspector

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage/event"
)

// metrics counts what passes, and reads the rest from the status when asked.
// No label holds a sender's text, so a stranger cannot multiply the series.
type metrics struct {
	in         *Inspector
	arrivals   *prometheus.CounterVec
	deliveries *prometheus.HistogramVec
}

func newMetrics(in *Inspector) *metrics {
	return &metrics{
		in:       in,
		arrivals: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "hookloupe_arrivals_total", Help: "Requests stored since the start."}, []string{"provider", "verdict", "state"}),
		deliveries: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hookloupe_delivery_seconds", Help: "Attempts by the queue, by the state that they led to.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"target", "state"}),
	}
}

func (m *metrics) notice(n Notice) {
	if e := n.Event; e != nil {
		m.arrivals.WithLabelValues(e.Provider, string(e.Verdict), string(e.State)).Inc()
	} else if d := n.Delivery; d != nil && d.Outcome.State != "" {
		m.deliveries.WithLabelValues(event.MaskURL(d.Outcome.Delivery.Target), string(d.Outcome.State)).Observe(d.Outcome.Delivery.Took.Seconds())
	}
}

// Describe says nothing, which makes this an unchecked collector.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value int64, label ...string) {
		desc := prometheus.NewDesc("hookloupe_"+name, help, label[:len(label)/2], nil)
		metric, err := prometheus.NewConstMetric(desc, kind, float64(value), label[len(label)/2:]...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- metric
	}
	one := map[bool]int64{true: 1}
	status, err := m.in.Status(context.Background())
	emit(prometheus.GaugeValue, "healthy", "Whether events can be stored.", one[err == nil && status.Trouble == ""])
	emit(prometheus.CounterValue, "turned_away_total", "Requests that got 503 and were not stored.", status.TurnedAway)
	emit(prometheus.GaugeValue, "queue_paused", "Whether delivery is paused.", one[status.Paused])
	emit(prometheus.GaugeValue, "tunnel_up", "Whether the tunnel is online.", one[status.Tunnel.Phase == tunnel.Online])
	for state, n := range status.Counts {
		emit(prometheus.GaugeValue, "events", "Events in the database.", n, "state", string(state))
	}
	for _, t := range status.Targets {
		emit(prometheus.GaugeValue, "queued", "Events that wait for a target.", t.Queued, "target", event.MaskURL(t.Name))
		emit(prometheus.GaugeValue, "target_down", "Whether a target could not be reached at the last try.", one[t.Health == replay.Down], "target", event.MaskURL(t.Name))
	}
	for _, s := range status.Sources {
		emit(prometheus.GaugeValue, "source_down", "Whether a broker cannot be read.", one[s.Health == replay.Down], "source", s.Name)
	}
}

func (m *metrics) server() *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.arrivals, m.deliveries, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		// A target that is down does not count: the queue is there for that.
		if status, err := m.in.Status(r.Context()); err != nil || status.Trouble != "" {
			http.Error(w, "events cannot be stored", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, "ok\n")
	})
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
}
