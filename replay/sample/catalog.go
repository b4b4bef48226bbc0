package sample

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed data/*.yaml
var files embed.FS

// provider is one YAML document in the data folder. Its nodes are mappings from
// names to templates, and keep their order.
type provider struct {
	Name string `yaml:"provider"`
	// Run is evaluated once for a whole scenario, and Values once for each event.
	Run, Values yaml.Node
	// Events maps a type, or a prefix that ends in *, to its changes to the values.
	Events    yaml.Node
	Scenarios map[string]struct {
		About string
		Steps []step
	}
}

// step is an event of a scenario. Keep changes values from this event on, and Once for this event alone.
type step struct {
	Type       string
	Keep, Once yaml.Node
}

// catalog returns the providers by name. It panics if an embedded file is malformed.
var catalog = sync.OnceValue(func() map[string]*provider {
	providers := map[string]*provider{}
	entries, _ := files.ReadDir("data") // embedded, so it cannot fail
	for _, entry := range entries {
		text, _ := files.ReadFile("data/" + entry.Name())
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		for {
			p := new(provider)
			if err := decoder.Decode(p); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				panic(fmt.Sprintf("sample: %s: %v", entry.Name(), err))
			}
			providers[p.Name] = p
		}
	}
	return providers
})

// changes returns what a type changes: first as a member of the family with the
// longest prefix, then by itself. A type that is unknown in both ways is like the default.
func (p *provider) changes(kind string) []*yaml.Node {
	var family *yaml.Node
	longest := -1
	for name, node := range pairs(&p.Events) {
		prefix, isFamily := strings.CutSuffix(name, "*")
		if isFamily && len(prefix) > longest && strings.HasPrefix(kind+".", prefix) {
			family, longest = node, len(prefix)
		}
	}
	own := field(&p.Events, kind)
	if types := Types(p.Name); family == nil && own == nil && len(types) > 0 {
		return p.changes(types[0])
	}
	return []*yaml.Node{family, own}
}

// pairs yields the keys and values of a mapping, which may be nil.
func pairs(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; mapping != nil && i < len(mapping.Content); i += 2 {
			value := mapping.Content[i+1]
			if value.Alias != nil {
				value = value.Alias
			}
			if !yield(mapping.Content[i].Value, value) {
				return
			}
		}
	}
}

// field returns the value of a key in a mapping, or nil.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for name, value := range pairs(mapping) {
		if name == key {
			return value
		}
	}
	return nil
}
