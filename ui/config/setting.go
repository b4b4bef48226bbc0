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
	"hookloupe/storage/filter"
	"hookloupe/verify"
)

// setting is a key's value as the user gave it, in a flag, the environment or the config file.
type setting struct {
	name   string // the flag's name
	values []string
	// where names the source in error messages: "--addr", "HOOKLOUPE_ADDR", "hookloupe.toml line 3, addr".
	where string
	// dir is the folder that a relative path is resolved against.
	dir string
}

// one returns the value of a single-valued key. If a flag is repeated, the last value wins.
func (v setting) one() string { return v.values[len(v.values)-1] }

// split returns the values of a list that may also be written with commas.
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
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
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

func (v setting) number(to *int, lowest, highest int) error {
	n, err := strconv.Atoi(v.one())
	if err != nil || n < lowest || n > highest {
		return fmt.Errorf("%q is not a whole number from %d to %d", v.one(), lowest, highest)
	}
	*to = n
	return nil
}

// replyStatus reads one status, or one for each of an event's attempts.
func (v setting) replyStatus(to *capture.Reply) error {
	const how = "write one status, or a list such as 500,500,200"
	var statuses []int
	for item := range strings.SplitSeq(v.one(), ",") {
		item = strings.TrimSpace(item)
		status, err := strconv.Atoi(item)
		if item == "" {
			return fmt.Errorf("status %d is missing; %s", len(statuses)+1, how)
		}
		if err != nil || status < 200 || status > 599 {
			return fmt.Errorf("%q is not a whole number from 200 to 599; %s", item, how)
		}
		statuses = append(statuses, status)
	}
	to.Status, to.Later = statuses[0], append([]int(nil), statuses[1:]...)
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

var errEmptyPath = errors.New("it is empty; name a file")

func (v setting) path(to *string) error {
	if v.one() == "" {
		return errEmptyPath
	}
	*to = v.resolve(v.one())
	return nil
}

func (v setting) paths(to *[]string) error {
	*to = nil
	for _, path := range v.values {
		if path == "" {
			return errEmptyPath
		}
		*to = append(*to, v.resolve(path))
	}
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
	*to = strings.ToLower(v.one())
	if *to == "auto" || *to == "none" {
		return nil
	}
	kind, err := tunnel.Lookup(v.one())
	*to = kind.Name
	return err
}

func (v setting) origin(to *string) error {
	text := v.one()
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || !isHTTPURL(u) || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return fmt.Errorf("%q must have only a scheme and a host; write it as https://hooks.example.com", v.one())
	}
	*to = u.Scheme + "://" + u.Host
	return nil
}

func (v setting) absolute(to *string) error {
	if u, err := url.Parse(v.one()); err != nil || !isHTTPURL(u) {
		return fmt.Errorf("%q is not an absolute URL; write it as http://localhost:3000/hooks", v.one())
	}
	*to = v.one()
	return nil
}

func isHTTPURL(u *url.URL) bool {
	return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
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

func (v setting) filter(to *string) error {
	*to = strings.TrimSpace(v.one())
	_, err := filter.Parse(*to, time.Now())
	return err
}

// interactive reads a filter, or a word such as off. "on" restores the default,
// so that an endpoint or a flag can undo an earlier setting.
func (v setting) interactive(e *capture.Endpoint) error {
	var on bool
	if v.flag(&on) == nil {
		e.Interactive = ""
		e.NoInteractive = !on
		return nil
	}
	e.NoInteractive = false
	return v.filter(&e.Interactive)
}

// concurrency also limits relayed requests, which by default do not wait for each other.
func (v setting) concurrency(e *capture.Endpoint) error {
	e.LimitRelay = true
	return v.number(&e.Options.Concurrency, 1, 1024)
}

func (v setting) dedupKey(e *capture.Endpoint) error {
	e.DedupKey = v.split()
	e.NoDedup = len(e.DedupKey) == 1 && strings.EqualFold(e.DedupKey[0], "off")
	if e.NoDedup {
		e.DedupKey = nil
	}
	for _, field := range e.DedupKey {
		if err := verify.CheckField(field); err != nil {
			return err
		}
	}
	return nil
}
