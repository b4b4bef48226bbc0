package inspector

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage/event"
)

// metrics counts arrivals and deliveries, and reads the rest from the status on each scrape.
// No label holds a sender's text, so a sender cannot create new series.
type metrics struct {
	in         *Inspector
	arrivals   *prometheus.CounterVec
	deliveries *prometheus.HistogramVec
}

func newMetrics(in *Inspector) *metrics {
	return &metrics{
		in: in,
		arrivals: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hookloupe_arrivals_total",
			Help: "Requests stored since the start.",
		}, []string{"provider", "verdict", "state"}),
		deliveries: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "hookloupe_delivery_seconds",
			Help:    "Attempts by the queue, by the state that they led to.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"target", "state"}),
	}
}

func (m *metrics) notice(n Notice) {
	if e := n.Event; e != nil {
		m.arrivals.WithLabelValues(e.Provider, string(e.Verdict), string(e.State)).Inc()
	} else if d := n.Delivery; d != nil && d.Outcome.State != "" {
		target := event.MaskText(d.Outcome.Delivery.Target)
		m.deliveries.WithLabelValues(target, string(d.Outcome.State)).Observe(d.Outcome.Delivery.Took.Seconds())
	}
}

// Describe sends nothing, which makes this an unchecked collector.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

// Collect reports the metrics that come from the status.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value int64, labels prometheus.Labels) {
		desc := prometheus.NewDesc("hookloupe_"+name, help, nil, labels)
		metric, err := prometheus.NewConstMetric(desc, kind, float64(value))
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- metric
	}
	flag := func(name, help string, set bool, labels prometheus.Labels) {
		var value int64
		if set {
			value = 1
		}
		emit(prometheus.GaugeValue, name, help, value, labels)
	}
	status, err := m.in.Status(context.Background())
	flag("healthy", "Whether events can be stored.", err == nil && status.Trouble == "", nil)
	emit(prometheus.CounterValue, "turned_away_total", "Requests that got 503 and were not stored.", status.TurnedAway, nil)
	flag("queue_paused", "Whether delivery is paused.", status.Paused, nil)
	flag("tunnel_up", "Whether the tunnel is online.", status.Tunnel.Phase == tunnel.Online, nil)
	for state, n := range status.Counts {
		emit(prometheus.GaugeValue, "events", "Events in the database.", n, prometheus.Labels{"state": string(state)})
	}
	for _, t := range status.Targets {
		labels := prometheus.Labels{"target": event.MaskText(t.Name)}
		emit(prometheus.GaugeValue, "queued", "Events that wait for a target.", t.Queued, labels)
		flag("target_down", "Whether a target could not be reached at the last attempt.", t.Health == replay.Down, labels)
	}
	for _, s := range status.Sources {
		flag("source_down", "Whether a broker cannot be read.", s.Health == replay.Down, prometheus.Labels{"source": s.Name})
	}
}

func (m *metrics) server() *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.arrivals, m.deliveries)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		// A target that is down does not count: the queue is there for that.
		if status, err := m.in.Status(r.Context()); err != nil || status.Trouble != "" {
			http.Error(w, "the database needs attention; 'hookloupe status' says why", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, "ok\n")
	})
	return &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
}
