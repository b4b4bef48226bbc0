package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"hookloupe/verify"
)

// document is a parsed config file.
type document struct {
	project string
	// all holds the settings of every table.
	all       []setting
	top       []setting
	endpoints []endpointTable
	schemes   []verify.Scheme
}

type endpointTable struct {
	path     string
	settings []setting
	targets  []targetTable
}

var errOneValue = errors.New("this takes one value, not a list")

// table is a [[name]] with its keys, or the top of the file.
type table struct {
	name, where string
	settings    []setting
}

func readDocument(path string, isFlag func(string) bool) (document, error) {
	text, err := readText(path)
	if err != nil {
		return document{}, fmt.Errorf("cannot read the config file: %w; 'hookloupe init' writes one", err)
	}
	tables, err := parseTables(path, text)
	if err != nil {
		return document{}, err
	}
	var doc document
	for _, t := range tables {
		doc.all = append(doc.all, t.settings...)
	}
	for _, v := range tables[0].settings {
		if v.name == "project" {
			err = doc.setProject(v)
		} else {
			err = checkKey(v, isFlag)
			doc.top = append(doc.top, v)
		}
		if err != nil {
			return doc, err
		}
	}
	for _, t := range tables[1:] {
		switch t.name {
		case "endpoint":
			err = doc.addEndpoint(t, isFlag)
		case "endpoint.target":
			err = doc.addTarget(t)
		case "scheme":
			err = doc.addScheme(t)
		default:
			err = fmt.Errorf("%s: unknown table; a config has only [[endpoint]], [[endpoint.target]] and [[scheme]] tables", t.where)
		}
		if err != nil {
			return doc, err
		}
	}
	return doc, nil
}

func (doc *document) addEndpoint(t table, isFlag func(string) bool) error {
	var endpoint endpointTable
	for _, v := range t.settings {
		if v.name == "path" && len(v.values) == 1 {
			endpoint.path = "/" + strings.Trim(v.one(), "/")
			continue
		}
		if err := checkKey(v, isFlag); err != nil && v.name != "project" {
			return err
		}
		if k := keyNamed(v.name); k == nil || k.endpoint == nil {
			return fmt.Errorf("%s: this key cannot be set for one endpoint; move it above the first [[endpoint]]", v.where)
		}
		endpoint.settings = append(endpoint.settings, v)
	}
	switch {
	case endpoint.path == "":
		return fmt.Errorf(`%s: the endpoint has no path; add one, such as path = "/stripe"`, t.where)
	case strings.ContainsAny(endpoint.path, "*?") || strings.Contains(endpoint.path, "://"):
		return fmt.Errorf(`%s: write a path without wildcards or a host, such as "/stripe"; it also matches the paths below it`, t.where)
	case slices.ContainsFunc(doc.endpoints, func(other endpointTable) bool { return other.path == endpoint.path }):
		return fmt.Errorf("%s: a second endpoint for %s; merge the two (secret and forward_to take lists)", t.where, endpoint.path)
	}
	doc.endpoints = append(doc.endpoints, endpoint)
	return nil
}

func checkKey(v setting, isFlag func(string) bool) error {
	k := keyNamed(v.name)
	switch {
	case slices.Contains(commandLineOnly, v.name):
		return fmt.Errorf("%s: this comes from the command line only; pass --%s", v.where, v.name)
	case k == nil && !isFlag(v.name):
		names := []string{"project"}
		for _, k := range keys {
			names = append(names, k.name)
		}
		return unknownKey(v, names)
	case len(v.values) != 1 && (k != nil && !k.list || k == nil && len(v.values) == 0):
		return fmt.Errorf("%s: %w", v.where, errOneValue)
	}
	return nil
}

func unknownKey(v setting, names []string) error {
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(a, v.name) - levenshtein.ComputeDistance(b, v.name)
	})
	if levenshtein.ComputeDistance(nearest, v.name) <= 3 {
		return fmt.Errorf("%s: unknown key; did you mean %s?", v.where, strings.ReplaceAll(nearest, "-", "_"))
	}
	return fmt.Errorf("%s: unknown key; 'hookloupe init -' prints a file with the listener's keys", v.where)
}

// parseTables reads TOML into settings with their line numbers. The first table
// is the top of the file. No message quotes a value, which could be a secret.
func parseTables(path string, text []byte) ([]table, error) {
	var syntax *toml.DecodeError
	if err := toml.Unmarshal(text, &struct{}{}); errors.As(err, &syntax) {
		line, _ := syntax.Position()
		reason := strings.TrimPrefix(err.Error(), "toml: ")
		return nil, fmt.Errorf(`%s line %d: %s; write each setting as key = "value"`, path, line, reason)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset(text)
	tables := []table{{}}
	for parser.NextExpression() {
		node := parser.Expression()
		var parts []string
		line := 0
		for it := node.Key(); it.Next(); {
			parts = append(parts, string(it.Node().Data))
			line = parser.Shape(it.Node().Raw).Start.Line
		}
		written := strings.Join(parts, ".")
		v := setting{
			name:  strings.ToLower(strings.ReplaceAll(written, "_", "-")),
			where: fmt.Sprintf("%s line %d, %s", path, line, written),
			dir:   dir,
		}
		if node.Kind != unstable.KeyValue {
			tables = append(tables, table{name: v.name, where: v.where})
			continue
		}
		if v.values, err = scalars(node.Value()); err != nil {
			return nil, fmt.Errorf("%s: %w", v.where, err)
		}
		if k := keyNamed(v.name); k != nil && k.joined {
			v.values = []string{strings.Join(v.values, ",")}
		}
		last := &tables[len(tables)-1]
		last.settings = append(last.settings, v)
	}
	return tables, parser.Error()
}

func scalars(node *unstable.Node) ([]string, error) {
	switch node.Kind {
	case unstable.InlineTable:
		return nil, errors.New("write a string or a list of strings here, and each endpoint as an [[endpoint]] table")
	case unstable.Array:
		var values []string
		for it := node.Children(); it.Next(); {
			inner, err := scalars(it.Node())
			if err != nil {
				return nil, err
			}
			values = append(values, inner...)
		}
		return values, nil
	default:
		return []string{string(node.Data)}, nil
	}
}
