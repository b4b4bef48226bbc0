//go:build unix

package main

import (
	"crypto/hmac"
	"io"
	"net/http"
	"os"
)

// serveLimit runs the baseline, which does the least work that a durable receiver can:
// it verifies the HMAC, appends to a file, and syncs all waiting requests as one group.
func serveLimit(address, path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	type entry struct {
		body []byte
		done chan error
	}
	entries := make(chan entry, 1024)
	go func() {
		var bytes []byte
		for first := range entries {
			group := []entry{first}
			for len(entries) > 0 {
				group = append(group, <-entries)
			}
			bytes = bytes[:0]
			for _, e := range group {
				bytes = append(bytes, e.body...)
			}
			_, err := file.Write(bytes)
			if err == nil {
				err = file.Sync()
			}
			for _, e := range group {
				e.done <- err
			}
		}
	}()
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e := entry{make([]byte, r.ContentLength), make(chan error, 1)}
		_, err := io.ReadFull(r.Body, e.body)
		if err != nil || !hmac.Equal([]byte(r.Header.Get("X-Hub-Signature-256")), []byte(signature(e.body))) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		entries <- e
		if err := <-e.done; err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
}
