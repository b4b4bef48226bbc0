//go:build unix

package main

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const backlog = 20_000

// drainTrial measures the rate at which a paused backlog reaches target, once resumed.
func (b *bench) drainTrial(name, target string) trial {
	return trial{name, func() (float64, error) {
		dir, err := os.MkdirTemp(b.dir, "drain")
		if err != nil {
			return 0, err
		}
		r, metric, err := b.startWithMetrics(dir, "-f", target)
		if err != nil {
			return 0, err
		}
		defer r.kill()
		err = b.command(dir, "queue", "pause").Run()
		if err == nil {
			_, err = load{bodies: [][]byte{b.payloads.push}, connections: 64, count: backlog}.run(r.address)
		}
		began := time.Now()
		err = errors.Join(err, b.command(dir, "queue", "resume").Run())
		if err == nil {
			err = awaitEmptyQueue(metric)
		}
		return backlog / time.Since(began).Seconds(), err
	}}
}

// awaitEmptyQueue polls a listener's metrics until it has no queued events.
func awaitEmptyQueue(metric func(name string) (float64, error)) error {
	for {
		time.Sleep(50 * time.Millisecond)
		queued, err := metric("hookloupe_queued")
		if err != nil || queued == 0 {
			return err
		}
	}
}

func newHandler() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
	}))
}

func (b *bench) drain() error {
	handler := newHandler()
	defer handler.Close()
	self, err := os.Executable()
	body := filepath.Join(b.dir, "body")
	if err = errors.Join(err, os.WriteFile(body, b.payloads.push, 0o600)); err != nil {
		return err
	}
	return b.compare("req/s", b.drainTrial("hookloupe", handler.URL), trial{"a bare Go client", func() (float64, error) {
		began := time.Now()
		err := exec.Command(self, "client", handler.URL, body).Run()
		return backlog / time.Since(began).Seconds(), err
	}})
}

// runClient is the baseline for delivery: it posts the same body one request at a time, and stores nothing.
func runClient(url, path string) error {
	body, err := os.ReadFile(path)
	for i := 0; i < backlog && err == nil; i++ {
		var resp *http.Response
		if resp, err = http.Post(url, "application/json", bytes.NewReader(body)); err == nil {
			err = resp.Body.Close()
		}
	}
	return err
}
