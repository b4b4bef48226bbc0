//go:build unix

package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"hookloupe/replay/broker/brokertest"
)

func (b *bench) brokers() error {
	trials := b.rateTrials(b.hookloupe("capture"))
	for _, kind := range []string{"redis", "rabbitmq"} {
		dir, err := os.MkdirTemp(b.dir, kind)
		if err != nil {
			return err
		}
		server, err := brokertest.New(kind, dir)
		if err != nil {
			return err
		}
		defer server.Kill()
		if err := server.Up(); errors.Is(err, brokertest.ErrMissing) {
			fmt.Printf("  (%v)\n", err)
			continue
		} else if err != nil {
			return err
		}
		newURL := func() string {
			url, _ := server.URL(rand.Text()) // only SQS can fail here
			return url
		}
		trials = append(trials, b.drainTrial("publishing to "+kind, newURL()),
			trial{"capture into " + kind, func() (float64, error) { return b.publishRate(newURL()) }},
			trial{"reading " + kind, func() (float64, error) { return b.consumeRate(newURL()) }})
	}
	return b.compare("req/s", trials...)
}

// publishRate is the rate of a node that captures and publishes at once, up to the last confirm.
func (b *bench) publishRate(url string) (float64, error) {
	dir, err := os.MkdirTemp(b.dir, "feed")
	if err != nil {
		return 0, err
	}
	r, metric, err := b.startWithMetrics(dir, "-f", url)
	if err != nil {
		return 0, err
	}
	defer r.kill()
	began := time.Now()
	_, err = load{bodies: [][]byte{b.payloads.push}, connections: 64, count: backlog}.run(r.address)
	if err == nil {
		err = awaitEmptyQueue(metric)
	}
	return backlog / time.Since(began).Seconds(), err
}

// consumeRate is the rate at which a reader verifies and stores what a node has published.
func (b *bench) consumeRate(url string) (float64, error) {
	dir, err := os.MkdirTemp(b.dir, "follow")
	if err != nil {
		return 0, err
	}
	if _, err := b.publishRate(url); err != nil {
		return 0, err
	}
	began := time.Now()
	r, metric, err := b.startWithMetrics(dir, "--from", url)
	if err != nil {
		return 0, err
	}
	defer r.kill()
	var stored float64
	for err == nil && stored < backlog {
		if time.Since(began) > time.Minute {
			return 0, fmt.Errorf("the reader stored only %.0f events", stored)
		}
		time.Sleep(50 * time.Millisecond)
		stored, err = metric(`hookloupe_events{state="captured"}`)
	}
	return backlog / time.Since(began).Seconds(), err
}
