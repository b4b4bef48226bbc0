//go:build unix

package main

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const secret = "benchmark secret"

func signature(body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

// load sends signed GitHub deliveries, each with a new random id. It writes
// prepared bytes, to leave the processors to the receiver.
type load struct {
	bodies      [][]byte
	connections int
	// It ends after the duration or the count, or when busy turns false, whichever is set.
	duration time.Duration
	count    int64
	busy     *atomic.Bool
}

type loadResult struct {
	perSecond float64
	latencies []float64 // in microseconds
	// receiverCPU is the processor time that the receiver used. Only runUnderLoad sets it.
	receiverCPU time.Duration
}

const idPlaceholder = "################################"

func (l load) run(address string) (loadResult, error) {
	var requests [][]byte
	for _, body := range l.bodies {
		requests = append(requests, fmt.Appendf(nil, "POST /hooks/github HTTP/1.1\r\nHost: %s\r\nUser-Agent: GitHub-Hookshot/bench\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n"+
			"X-GitHub-Event: push\r\nX-GitHub-Delivery: %s\r\nX-Hub-Signature-256: %s\r\n\r\n%s",
			address, len(body), idPlaceholder, signature(body), body))
	}
	var (
		group     errgroup.Group
		sent      atomic.Int64
		latencies = make([][]float64, l.connections)
		start     = time.Now()
	)
	for c := range l.connections {
		group.Go(func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			replies := bufio.NewReader(conn)
			var request []byte
			for n := sent.Add(1); n <= l.count || time.Since(start) < l.duration || l.busy != nil && l.busy.Load(); n = sent.Add(1) {
				request = append(request[:0], requests[n%int64(len(requests))]...)
				head, _, _ := bytes.Cut(request, []byte(idPlaceholder))
				copy(request[len(head):], fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()))
				began := time.Now()
				if err := exchange(conn, replies, request, http.StatusOK); err != nil {
					return err
				}
				latencies[c] = append(latencies[c], float64(time.Since(began).Microseconds()))
			}
			return nil
		})
	}
	err := group.Wait()
	all := slices.Concat(latencies...)
	return loadResult{perSecond: float64(len(all)) / time.Since(start).Seconds(), latencies: all}, err
}

func exchange(conn net.Conn, replies *bufio.Reader, request []byte, want int) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, err = io.Copy(io.Discard, reply.Body)
	if reply.StatusCode != want {
		return fmt.Errorf("a delivery got %s", reply.Status)
	}
	return err
}
