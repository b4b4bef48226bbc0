// Package sample generates sample events, so that no provider account is needed to start.
package sample

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hookloupe/verify"
)

// samples.txt has, per sample, "== PROVIDER TYPE", any headers, and a line of
// body. A provider's headers are listed with its first sample, which is the default.
//
//go:embed samples.txt
var table string

type sample struct {
	kind    string
	headers []string
	body    string
}

func samplesOf(provider string) []sample {
	var samples []sample
	for _, entry := range strings.Split("\n"+table, "\n== ")[1:] {
		lines := strings.Split(strings.TrimSpace(entry), "\n")
		if name, kind, _ := strings.Cut(lines[0], " "); name == provider {
			samples = append(samples, sample{kind, lines[1 : len(lines)-1], lines[len(lines)-1]})
		}
	}
	return samples
}

// Types lists the types that a provider has a sample of.
func Types(provider string) []string {
	types := []string{}
	for _, s := range samplesOf(provider) {
		if s.kind != "" {
			types = append(types, s.kind)
		}
	}
	return types
}

// plainType matches an event type that needs no escaping in JSON, a form or a header.
var plainType = regexp.MustCompile(`^[\w ./:-]*$`)

// New returns an unsigned request with the provider's headers and fresh ids. Its
// body is the given one, or, for nil, a sample. A type without a sample of its
// own uses a sample of the same family, such as "invoice", or else the default.
func New(provider, kind, url string, body []byte, now time.Time) (verify.Request, error) {
	r := verify.Request{Method: "POST", URL: url, Body: body}
	samples := samplesOf(provider)
	if !plainType.MatchString(kind) {
		return r, fmt.Errorf("%q is not an event type; write it like invoice.paid", kind)
	}
	if len(samples) == 0 {
		if body == nil {
			return r, fmt.Errorf("there is no sample for %s; give a body with --data", provider)
		}
		samples = []sample{{}}
	}
	family := func(kind string) string { return kind[:strings.IndexAny(kind+".", "./")] }
	nearest := slices.IndexFunc(samples, func(s sample) bool { return s.kind == kind })
	if nearest < 0 {
		nearest = max(slices.IndexFunc(samples, func(s sample) bool { return family(s.kind) == family(kind) }), 0)
	}
	fill := placeholders(cmp.Or(kind, samples[0].kind), now)
	if body == nil {
		r.Body = []byte(fill.Replace(samples[nearest].body))
	}
	for _, line := range samples[0].headers {
		name, value, _ := strings.Cut(fill.Replace(line), ": ")
		r.Headers.Set(name, value)
	}
	r.Headers.Set("Content-Type", contentType(r.Body))
	return r, nil
}

var form = regexp.MustCompile(`^[\w.%\[\]+-]+=[^\n]*$`)

func contentType(body []byte) string {
	switch {
	case verify.LooksLikeJSON(body):
		return "application/json"
	case form.Match(body[:min(len(body), 4096)]):
		return "application/x-www-form-urlencoded"
	default:
		return "text/plain"
	}
}

func placeholders(kind string, now time.Time) *strings.Replacer {
	random := make([]byte, 20)
	_, _ = rand.Read(random) // it never fails
	digits := hex.EncodeToString(random)
	number, _ := strconv.ParseUint(digits[:7], 16, 32)
	family, subtype, _ := strings.Cut(strings.Replace(kind, ":", ".", 1), ".")
	action := ""
	if subtype != "" {
		action = `"action":"` + subtype + `",`
	}
	return strings.NewReplacer(
		"{{type}}", kind, "{{family}}", family, "{{subtype}}", subtype, "{{action}}", action,
		"{{id}}", rand.Text()[:16], "{{hex}}", digits[:32], "{{sha}}", digits, "{{n}}", fmt.Sprint(number+1),
		"{{uuid}}", fmt.Sprintf("%s-%s-4%s-8%s-%s", digits[:8], digits[8:12], digits[12:15], digits[15:18], digits[18:30]),
		"{{now}}", fmt.Sprint(now.Unix()), "{{iso}}", now.UTC().Format(time.RFC3339),
	)
}
