// Package replay sends events to targets. It holds the transports, re-signing,
// and the dispatcher that delivers the queue.
package replay

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"hookloupe/verify"
)

// Route says how the events under one path are verified and where they are
// delivered. It is plain data; NewSender builds the Sender for it.
type Route struct {
	// Path is matched on whole segments. An empty path matches every request.
	Path    string
	Verify  verify.Config
	Targets []string
	Options Options
	// PerTarget holds the settings that belong to one target alone.
	PerTarget []TargetOptions
}

// TargetOptions are the settings of one target.
type TargetOptions struct {
	// Target is the target's address, in any of its spellings.
	Target string
	// Headers replace those of the same name in the route's Options.
	Headers verify.Headers
	// When is a filter. Only the events that match it go to this target.
	When string
}

// WithTargets returns the route with other targets. Headers may be credentials,
// so they stay with the targets that they were set for, and no other target
// gets them. Only a route that has no target yet passes its headers on. The new
// targets get every event, even one that had a filter before.
func (r Route) WithTargets(targets []string) Route {
	r.PerTarget = slices.Clone(r.PerTarget)
	for i := range r.PerTarget {
		r.PerTarget[i].When = ""
	}
	if len(r.Targets) > 0 && len(r.Options.Headers) > 0 {
		var own []TargetOptions
		for _, target := range r.Targets {
			own = append(own, TargetOptions{Target: target, Headers: r.Options.Headers})
		}
		r.PerTarget = append(own, r.PerTarget...)
		r.Options.Headers = nil
	}
	r.Targets = targets
	return r
}

// HeadersFor returns the headers that the route adds to deliveries to a target.
func (r Route) HeadersFor(target string) verify.Headers {
	headers := slices.Clone(r.Options.Headers)
	for _, own := range r.PerTarget {
		if nameOf(own.Target) != nameOf(target) {
			continue
		}
		for _, h := range own.Headers {
			headers.Del(h.Name)
		}
		headers = append(headers, own.Headers...)
	}
	return headers
}

// Options configure the deliveries of a route.
type Options struct {
	// Headers replace the event's own of the same name.
	Headers  verify.Headers
	Insecure bool
	CAFile   string
	// Dir is where a command runs; empty is the current folder.
	Dir string
	// Timeout bounds one attempt; zero waits for ever.
	Timeout     time.Duration
	MaxAttempts int
	RetryBase   time.Duration
	Concurrency int
}

// Match returns the position of the longest of paths that the URL lies under,
// or -1. It compares the path as a handler would read it, so that "/%61" or
// "//a" cannot bypass the endpoint for "/a".
func Match(paths []string, rawURL string) int {
	if len(paths) == 1 && paths[0] == "" {
		return 0
	}
	target := cleanPath(verify.SplitURL(rawURL).Path)
	best, longest := -1, -1
	for i, prefix := range paths {
		prefix = cleanPath(prefix)
		if len(prefix) > longest && strings.HasPrefix(target, prefix) {
			best, longest = i, len(prefix)
		}
	}
	return best
}

func cleanPath(raw string) string {
	return strings.TrimSuffix(path.Clean("/"+unescapePath(raw)), "/") + "/"
}

var escape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

// unescapePath decodes the valid escapes and leaves the others unchanged.
func unescapePath(raw string) string {
	if decoded, err := url.PathUnescape(raw); err == nil {
		return decoded
	}
	return escape.ReplaceAllStringFunc(raw, func(one string) string {
		decoded, _ := url.PathUnescape(one)
		return decoded
	})
}

// Climbs reports whether the URL's path has a ".." segment, escaped (even
// twice) or not. Backslashes and ";" count as they do for some servers.
func Climbs(rawURL string) bool {
	decoded := unescapePath(unescapePath(verify.SplitURL(rawURL).Path))
	for segment := range strings.FieldsFuncSeq(decoded, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == ".." || strings.HasPrefix(segment, "..;") {
			return true
		}
	}
	return false
}

// whenFor returns the filter of a target, or "".
func (r Route) whenFor(target string) string {
	for _, own := range r.PerTarget {
		if own.When != "" && nameOf(own.Target) == nameOf(target) {
			return own.When
		}
	}
	return ""
}
