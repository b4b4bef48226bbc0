package sample

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// scope evaluates the templates of one event.
type scope struct {
	// layers map names to templates. Each layer changes the values of those before it.
	layers []*yaml.Node
	kind   string
	now    time.Time
	// cache gives a name one value throughout the event.
	cache map[string]*yaml.Node
	// err receives a mistake in the data.
	err *error
}

// omitted is the value of <omit>. A key that gets it is removed.
var omitted = text("")

// placeholder matches <name> and <name arguments>.
var placeholder = regexp.MustCompile(`<([a-z0-9_]+(?: [^<>]+)?)>`)

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func integer(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: value}
}

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

// set gives a key of a mapping its value. A key that exists keeps its position.
func set(mapping *yaml.Node, key string, value *yaml.Node) {
	i := 0
	for i < len(mapping.Content) && mapping.Content[i].Value != key {
		i += 2
	}
	var pair []*yaml.Node
	if value != omitted {
		pair = []*yaml.Node{text(key), value}
	}
	mapping.Content = slices.Replace(mapping.Content, i, min(i+2, len(mapping.Content)), pair...)
}

// value returns the value of a name after the changes of every layer, or nil if no layer has it.
func (s *scope) value(name string, args []string) *yaml.Node {
	key := name + " " + strings.Join(args, " ")
	value, known := s.cache[key]
	if !known {
		for _, layer := range s.layers {
			if template := field(layer, name); template != nil {
				value = s.merge(value, template, args)
			}
		}
		s.cache[key] = value
	}
	return value
}

// merge returns base as changed by a template, and leaves base itself as it is. A
// mapping changes only the keys that it names. Anything else replaces base.
func (s *scope) merge(base, template *yaml.Node, args []string) *yaml.Node {
	if template.Kind != yaml.MappingNode {
		return s.evaluate(template, args)
	}
	merged := mapping()
	if base != nil && base.Kind == yaml.MappingNode {
		merged.Content = slices.Clone(base.Content)
	}
	for key, value := range pairs(template) {
		if key == "<<" {
			for key, value := range pairs(s.evaluate(value, args)) {
				set(merged, key, value)
			}
			continue
		}
		key = s.interpolate(key, args)
		set(merged, key, s.merge(field(merged, key), value, args))
	}
	return merged
}

// evaluate fills in a template's placeholders. One that stands alone and unquoted keeps its value's type.
func (s *scope) evaluate(template *yaml.Node, args []string) *yaml.Node {
	switch {
	case template.Kind == yaml.AliasNode:
		return s.evaluate(template.Alias, args)
	case template.Kind == yaml.MappingNode:
		return s.merge(nil, template, args)
	case template.Kind == yaml.SequenceNode:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range template.Content {
			list.Content = append(list.Content, s.evaluate(item, args))
		}
		return list
	case !strings.Contains(template.Value, "<"):
		return template
	case template.Style == 0 && placeholder.FindString(template.Value) == template.Value:
		return s.resolve(template.Value, args)
	}
	return text(s.interpolate(template.Value, args))
}

func (s *scope) interpolate(template string, args []string) string {
	return placeholder.ReplaceAllStringFunc(template, func(match string) string { return s.resolve(match, args).Value })
}

// resolve returns the value of one placeholder. args are those of the template that it is in.
func (s *scope) resolve(match string, args []string) *yaml.Node {
	words := strings.Fields(strings.Trim(match, "<>"))
	if n, err := strconv.Atoi(words[0]); err == nil && n >= 1 && n <= len(args) {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: args[n-1]} // without a tag, so digits make a number
	}
	if value := s.builtin(words[0], strings.Join(words[1:], " ")); value != nil {
		return value
	}
	if value := s.value(words[0], words[1:]); value != nil {
		return value
	}
	*s.err = fmt.Errorf("%s has no value", match)
	return text(match)
}
