package events

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
)

func listening(b *testing.B, db string) *inspector.Inspector {
	in, err := inspector.Open(inspector.Config{DB: db, Addr: "127.0.0.1:0", Endpoints: []capture.Endpoint{{}}})
	require.NoError(b, err)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- in.Run(ctx, ctx) }()
	b.Cleanup(func() {
		stop()
		require.NoError(b, <-done)
		require.NoError(b, in.Close())
	})
	return in
}

// pressKeys times Update and View alone, as the commands run beside them.
func pressKeys(b *testing.B, r rig, pause time.Duration) {
	keys := []string{"k", "k", "pgup", "j", "]", "g", "pgdown", "G"}
	var took []time.Duration
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		_, cmd := r.Update(keyPress(keys[i%len(keys)]))
		r.View()
		took = append(took, time.Since(start))
		if cmd != nil {
			r.do(cmd())
		}
		r.refresh()
		time.Sleep(pause)
	}
	slices.Sort(took)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(memory.HeapInuse)/1e6, "heap-MB")
}

func BenchmarkKeyPress(b *testing.B) {
	in := listening(b, fill(b, 1_000_000, smallBody))
	b.Run("a million stored", func(b *testing.B) { pressKeys(b, newRig(b, in, 140, 40), 0) })
	b.Run("a million matching", func(b *testing.B) {
		r := newRig(b, in, 140, 40)
		r.keys("/", "method:POST", "enter")
		pressKeys(b, r, 0)
	})
	b.Run("5000 a second arriving", func(b *testing.B) {
		ctx, stop := context.WithCancel(context.Background())
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
		var sent atomic.Int64
		var senders sync.WaitGroup
		start := time.Now()
		for range 64 {
			senders.Go(func() {
				for ctx.Err() == nil {
					n := sent.Add(1)
					time.Sleep(time.Until(start.Add(time.Duration(n) * time.Second / 5000)))
					if resp, err := client.Post(in.LocalURL(), "application/json", strings.NewReader(smallBody(int(n)))); err == nil {
						_ = resp.Body.Close()
					}
				}
			})
		}
		pressKeys(b, newRig(b, in, 140, 40), 5*time.Millisecond)
		stop()
		senders.Wait()
		b.ReportMetric(float64(sent.Load())/time.Since(start).Seconds(), "arrivals/s")
	})
}

// BenchmarkFirstPage runs from an empty screen to the first page of a 25 MB line of JSON.
func BenchmarkFirstPage(b *testing.B) {
	body := bytes.NewBufferString("[")
	for i := 0; body.Len() < 25e6; i++ {
		fmt.Fprintf(body, `{"id":%d,"name":"item %d","tags":["a","b"]},`, i, i)
	}
	in := listening(b, fill(b, 1, func(int) string { return body.String() + "null]" }))
	for b.Loop() {
		r := newRig(b, in, 140, 40)
		r.do(tea.WindowSizeMsg{Width: 140, Height: 40})
		require.Contains(b, r.View().Content, "item 1")
	}
}
