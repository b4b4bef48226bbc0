package sample

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"hookloupe/verify"
)

// run holds what the events of one scenario share. A single sample is a run of one event.
type run struct {
	provider *provider
	// shared holds the provider's run section, and kept what the steps so far have
	// changed. Both are evaluated already, so their ids and times stay as they are.
	shared *yaml.Node
	kept   []*yaml.Node
	err    error
}

func newRun(p *provider, start time.Time) *run {
	r := &run{provider: p, shared: mapping()}
	r.evaluateInto(r.shared, &p.Run, start)
	return r
}

// keep applies changes to every event from now on.
func (r *run) keep(changes *yaml.Node, at time.Time) {
	r.kept = append(r.kept, mapping())
	r.evaluateInto(r.kept[len(r.kept)-1], changes, at)
}

// evaluateInto evaluates templates in order, so that each can use those before it.
func (r *run) evaluateInto(layer, templates *yaml.Node, at time.Time) {
	for name, template := range pairs(templates) {
		s := r.scope("", nil, nil, at)
		set(layer, name, s.evaluate(template, nil))
	}
}

func (r *run) scope(kind string, changes []*yaml.Node, once *yaml.Node, at time.Time) *scope {
	layers := slices.Concat([]*yaml.Node{&r.provider.Values, r.shared}, changes, r.kept, []*yaml.Node{once})
	return &scope{layers: layers, kind: kind, now: at, cache: map[string]*yaml.Node{}, err: &r.err}
}

// request makes the run's next event.
func (r *run) request(kind string, once *yaml.Node, address string, at time.Time) (verify.Request, error) {
	s := r.scope(kind, r.provider.changes(kind), once, at)
	request := verify.Request{Method: "POST", URL: address}
	body, format := s.value("body", nil), s.value("format", nil)
	mediaType := "application/json"
	switch {
	case format != nil && format.Value == "form":
		request.Body, mediaType = encodeForm(body), "application/x-www-form-urlencoded"
	case format != nil && format.Value == "indented":
		request.Body = encodeJSON(body, jsontext.WithIndent("  "))
	default:
		request.Body = encodeJSON(body)
	}
	request.Headers.Set("Content-Type", mediaType)
	for name, value := range pairs(s.value("headers", nil)) {
		request.Headers.Set(name, value.Value)
	}
	if r.err != nil {
		return request, fmt.Errorf("the %s sample %s is broken: %w", r.provider.Name, kind, r.err)
	}
	return request, nil
}

// encodeForm writes a mapping as a form. A nested value becomes JSON, like Slack's payload.
func encodeForm(body *yaml.Node) []byte {
	var fields []string
	for name, value := range pairs(body) {
		text := value.Value
		if value.Kind != yaml.ScalarNode {
			text = string(encodeJSON(value))
		}
		fields = append(fields, url.QueryEscape(name)+"="+url.QueryEscape(text))
	}
	return []byte(strings.Join(fields, "&"))
}

func encodeJSON(node *yaml.Node, options ...jsontext.Options) []byte {
	var out bytes.Buffer
	writeJSON(jsontext.NewEncoder(&out, options...), node)
	return bytes.TrimSpace(out.Bytes())
}

// writeJSON ignores the encoder's errors: a buffer takes every write, and evaluation leaves no duplicate keys.
func writeJSON(encoder *jsontext.Encoder, node *yaml.Node) {
	switch node.ShortTag() {
	case "!!map":
		_ = encoder.WriteToken(jsontext.BeginObject)
		for name, value := range pairs(node) {
			_ = encoder.WriteToken(jsontext.String(name))
			writeJSON(encoder, value)
		}
		_ = encoder.WriteToken(jsontext.EndObject)
	case "!!seq":
		_ = encoder.WriteToken(jsontext.BeginArray)
		for _, item := range node.Content {
			writeJSON(encoder, item)
		}
		_ = encoder.WriteToken(jsontext.EndArray)
	case "!!null":
		_ = encoder.WriteToken(jsontext.Null)
	case "!!int", "!!float", "!!bool":
		_ = encoder.WriteValue(jsontext.Value(node.Value))
	default:
		_ = encoder.WriteToken(jsontext.String(node.Value))
	}
}
