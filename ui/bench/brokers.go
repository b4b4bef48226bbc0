//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"

	"hookloupe/replay/broker/brokertest"
)

func (b *bench) brokers() error {
	trials := b.rates(b.hookloupe("capture"))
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
		url, _ := server.URL("bench") // only SQS can fail here
		trials = append(trials, b.draining("publishing to "+kind, url))
	}
	return b.compare("req/s", trials...)
}
