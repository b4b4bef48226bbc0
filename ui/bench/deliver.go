//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

const backlog = 20_000

// watched starts a listener on dir, and returns a way to read its metrics.
func (b *bench) watched(dir string, args ...string) (r running, metric func(name string) (float64, error), err error) {
	address, err := freeAddress()
	if err == nil {
		r, err = start(b.hookloupe("hookloupe", append(args, "--metrics-addr", address)...), dir)
	}
	return r, func(name string) (float64, error) {
		resp, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			return 0, err
		}
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		match := regexp.MustCompile(`(?m)^` + name + `\S* (\S+)$`).FindSubmatch(text)
		if match == nil {
			return 0, errors.Join(err, errors.New("no metric "+name))
		}
		return strconv.ParseFloat(string(match[1]), 64)
	}, err
}

func (b *bench) heap() error {
	const inUse = "go_memstats_heap_inuse_bytes"
	dir, err := os.MkdirTemp(b.dir, "heap")
	if err != nil {
		return err
	}
	r, metric, err := b.watched(dir)
	if err != nil {
		return err
	}
	defer r.kill()
	idle, err := metric(inUse)
	loaded, peak := make(chan error, 1), 0.0
	go func() {
		_, err := load{bodies: [][]byte{b.payloads.push}, connections: 64, duration: time.Duration(b.rounds) * b.round}.run(r.address)
		loaded <- err
	}()
	for ; err == nil && len(loaded) == 0; time.Sleep(20 * time.Millisecond) {
		var now float64
		now, err = metric(inUse)
		peak = max(peak, now)
	}
	fmt.Printf("  idle %.1f MB; the most under load %.1f MB\n", idle/1e6, peak/1e6)
	return errors.Join(err, <-loaded)
}

// draining is the rate at which a paused backlog reaches target, once resumed.
func (b *bench) draining(name, target string) trial {
	return trial{name, func() (float64, error) {
		dir, err := os.MkdirTemp(b.dir, "drain")
		if err != nil {
			return 0, err
		}
		r, metric, err := b.watched(dir, "-f", target)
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
		for left := 1.0; err == nil && left > 0; left, err = metric("hookloupe_queued") {
			time.Sleep(50 * time.Millisecond)
		}
		return backlog / time.Since(began).Seconds(), err
	}}
}

func (b *bench) drain() error {
	handler := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer handler.Close()
	self, err := os.Executable()
	body := filepath.Join(b.dir, "body")
	if err = errors.Join(err, os.WriteFile(body, b.payloads.push, 0o600)); err != nil {
		return err
	}
	return b.compare("req/s", b.draining("hookloupe", handler.URL), trial{"a bare Go client", func() (float64, error) {
		began := time.Now()
		err := exec.Command(self, "client", handler.URL, body).Run()
		return backlog / time.Since(began).Seconds(), err
	}})
}

// runClient is the least that delivering one at a time can do.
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
