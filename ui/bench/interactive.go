//go:build unix

package main

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	interactiveBacklog = 50_000
	commandsPerRound   = 500
	// commandResponse has a status that hookloupe never chooses, so a reply with it came from the handler.
	commandResponse = http.StatusCreated
)

// interactive measures what the listener adds to the round trip of a Slack slash command.
func (b *bench) interactive() error {
	handler := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(commandResponse)
		_, _ = io.WriteString(w, `{"text":"deploying"}`)
	}))
	defer handler.Close()
	var trials []trial
	for _, queued := range []int64{0, interactiveBacklog} {
		r, err := b.startWithBacklog(handler.URL, queued)
		if err != nil {
			return err
		}
		defer r.kill()
		trials = append(trials, trial{fmt.Sprintf("added, with %d queued", queued), func() (float64, error) {
			own, err := commandLatency(handler.Listener.Addr().String())
			if err != nil {
				return 0, err
			}
			through, err := commandLatency(r.address)
			return through - own, err
		}})
	}
	return b.compare("µs", trials...)
}

// startWithBacklog starts a listener that forwards /slack to handler, and queues events
// for another path, whose target is down.
func (b *bench) startWithBacklog(handler string, queued int64) (r process, err error) {
	dir, err := os.MkdirTemp(b.dir, "interactive")
	if err != nil {
		return r, err
	}
	down, err := freeAddress()
	if err != nil {
		return r, err
	}
	config := fmt.Appendf(nil, "[[endpoint]]\npath = '/slack'\nforward_to = '%s'\n[[endpoint]]\npath = '/hooks'\nforward_to = '%s'\n",
		handler, down)
	if err := os.WriteFile(filepath.Join(dir, "hookloupe.toml"), config, 0o600); err != nil {
		return r, err
	}
	if r, err = start(b.hookloupe("hookloupe"), dir); err != nil {
		return r, err
	}
	if _, err = (load{bodies: [][]byte{b.payloads.push}, connections: 64, count: queued}).run(r.address); err != nil {
		r.kill()
	}
	return r, err
}

// commandLatency sends signed commands one at a time, and returns the median round trip in microseconds.
func commandLatency(address string) (float64, error) {
	body := "command=%2Fdeploy&text=staging&team_id=T1&channel_id=C1&user_id=U1&trigger_id=" + strings.Repeat("7", 300)
	now := time.Now().Unix()
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", now, body)
	request := fmt.Appendf(nil, "POST /slack HTTP/1.1\r\nHost: %s\r\nContent-Type: application/x-www-form-urlencoded\r\n"+
		"Content-Length: %d\r\nX-Slack-Request-Timestamp: %d\r\nX-Slack-Signature: v0=%x\r\n\r\n%s",
		address, len(body), now, mac.Sum(nil), body)
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	latencies := make([]float64, commandsPerRound)
	for i := range latencies {
		began := time.Now()
		if err := exchange(conn, replies, request, commandResponse); err != nil {
			return 0, err
		}
		latencies[i] = float64(time.Since(began).Microseconds())
	}
	return median(latencies), nil
}
