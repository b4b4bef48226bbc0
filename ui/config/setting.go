package config

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"golang.org/x/net/http/httpguts"

	"hookloupe/capture"
	"hookloupe/capture/tunnel"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// setting is a key's value as the user gave it, in any of the three places.
type setting struct {
	name   string // the flag's
	values []string
	// where names the place for a message: "--addr", "HOOKLOUPE_ADDR", "hookloupe.toml line 3: addr".
	where string
	// dir is what a relative path starts from.
	dir string
}

// one is the value of a key that takes one. The last of a repeated flag wins.
func (v setting) one() string { return v.values[len(v.values)-1] }

// split gives the values of a list that may also be written with commas.
func (v setting) split() []string {
	var items []string
	for item := range strings.SplitSeq(strings.Join(v.values, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (v setting) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(xdg.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(v.dir, path)
}

func (v setting) flag(to *bool) error {
	switch strings.ToLower(v.one()) {
	case "true", "1", "yes", "on":
		*to = true
	case "false", "0", "no", "off":
		*to = false
	default:
		return fmt.Errorf("%q is neither true nor false", v.one())
	}
	return nil
}

func (v setting) number(to *int, least, most int) error {
	n, err := strconv.Atoi(v.one())
	if err != nil || n < least || n > most {
		return fmt.Errorf("%q is not a whole number from %d to %d", v.one(), least, most)
	}
	*to = n
	return nil
}

func (v setting) duration(to *time.Duration) (err error) {
	*to, err = event.ParseSpan(v.one())
	return err
}

func (v setting) positive(to *time.Duration) error {
	if err := v.duration(to); err != nil || *to > 0 {
		return err
	}
	return errors.New("it must be longer than 0")
}

func (v setting) path(to *string) error {
	if v.one() == "" {
		return errors.New("it is empty; name a file")
	}
	*to = v.resolve(v.one())
	return nil
}

func (v setting) address(to *string) error {
	*to = v.one()
	if _, err := strconv.Atoi(*to); err == nil {
		*to = "127.0.0.1:" + *to
	}
	if !strings.Contains(*to, ":") {
		return fmt.Errorf("%q has no port; write HOST:PORT, such as 127.0.0.1:4141", *to)
	}
	return nil
}

func (v setting) tunnel(to *string) error {
	switch *to = strings.ToLower(v.one()); *to {
	case "auto", "ngrok", "none":
		return nil
	}
	if *to = v.one(); !strings.HasPrefix(*to, "ssh:") {
		return fmt.Errorf("%q is not a tunnel; use auto, ngrok, none or ssh://USER@HOST/REMOTE_PORT", *to)
	}
	_, err := tunnel.ParseSSH(*to)
	return err
}

func (v setting) origin(to *string) error {
	text := v.one()
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return fmt.Errorf("%q is not a scheme and a host alone; write it as https://hooks.example.com", v.one())
	}
	*to = u.Scheme + "://" + u.Host
	return nil
}

func (v setting) absolute(to *string) error {
	if u, err := url.Parse(v.one()); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("%q is not a whole URL; write it as http://localhost:3000/hooks", v.one())
	}
	*to = v.one()
	return nil
}

func (v setting) headers(to *verify.Headers) error {
	*to = nil
	for _, line := range v.values {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errors.New("write each header as 'Name: value', on one line") // the value may be a credential
		}
		*to = append(*to, verify.Header{Name: http.CanonicalHeaderKey(name), Value: value})
	}
	return nil
}

func (v setting) dedupKey(e *capture.Endpoint) error {
	e.DedupKey = v.split()
	if e.NoDedup = len(e.DedupKey) == 1 && strings.EqualFold(e.DedupKey[0], "off"); e.NoDedup {
		e.DedupKey = nil
	}
	for _, field := range e.DedupKey {
		if err := verify.CheckField(field); err != nil {
			return err
		}
	}
	return nil
}
