package verify

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// fieldSet is a set of fields that are read together, in one pass over the body.
// Request.Field takes a pass for each, which for a subject would slow capture down.
type fieldSet struct {
	body fieldNode
	// others are the headers and query parameters.
	others []*fieldNode
}

// fieldNode is a step of a path in the body, or the whole path of another field.
type fieldNode struct {
	step     string
	children []*fieldNode
	// wanted is set if a field ends here.
	wanted bool
}

// add returns the node for path, adding it if it is new.
func (f *fieldSet) add(path string) *fieldNode {
	rest, inBody := strings.CutPrefix(path, "body.")
	if !inBody {
		return nodeIn(&f.others, path)
	}
	node := &f.body
	for step := range strings.SplitSeq(rest, ".") {
		node = nodeIn(&node.children, step)
	}
	node.wanted = true
	return node
}

func nodeIn(nodes *[]*fieldNode, step string) *fieldNode {
	if i := slices.IndexFunc(*nodes, func(n *fieldNode) bool { return n.step == step }); i >= 0 {
		return (*nodes)[i]
	}
	*nodes = append(*nodes, &fieldNode{step: step})
	return (*nodes)[len(*nodes)-1]
}

// fieldValues holds the strings and numbers that a request has for a fieldSet. They point
// into the request's body, so copy any that is kept.
type fieldValues struct {
	found []fieldValue
	// room is the first backing array of found.
	room [16]fieldValue
}

type fieldValue struct {
	field *fieldNode
	value string
}

// maxFieldValues bounds the values that are read from one request.
const maxFieldValues = 4 * maxNames

func (f *fieldSet) read(r *Request) *fieldValues {
	v := new(fieldValues)
	v.found = v.room[:0]
	for _, node := range f.others {
		v.add(node, r.Field(node.step))
	}
	if len(f.body.children) == 0 {
		return v
	}
	doc, form := bodyOf(r)
	if doc != "" {
		v.walk(doc, 0, &f.body)
	}
	for _, field := range form {
		for _, node := range f.body.children {
			if node.step != field.Name {
				continue
			}
			if strings.HasPrefix(field.Value, "{") {
				v.walk(field.Value, 0, node)
			} else {
				v.add(node, field.Value)
			}
		}
	}
	return v
}

// bodyOf returns a view of r's JSON, which may be in the form field payload, and r's form.
func bodyOf(r *Request) (doc string, form Form) {
	if LooksLikeJSON(r.Body) {
		return strings.TrimLeft(r.bodyView(), "\ufeff \t\r\n"), nil
	}
	form = r.formView()
	if payload := form.values("payload"); len(payload) > 0 && strings.HasPrefix(payload[0], "{") {
		doc = payload[0]
	}
	return doc, form
}

// json writes the form as a JSON object.
func (f Form) json() string {
	out := []byte{'{'}
	for i, field := range f {
		if i > 0 {
			out = append(out, ',')
		}
		out = gjson.AppendJSONString(append(gjson.AppendJSONString(out, field.Name), ':'), field.Value)
	}
	return string(append(out, '}'))
}

func (v *fieldValues) add(field *fieldNode, value string) {
	if value != "" && len(v.found) < maxFieldValues {
		v.found = append(v.found, fieldValue{field, value})
	}
}

// nth returns a field's nth value, or its last if it has fewer, and how many it has.
func (v *fieldValues) nth(field *fieldNode, n int) (value string, count int) {
	for i := range v.found {
		if v.found[i].field == field {
			if count <= n {
				value = v.found[i].value
			}
			count++
		}
	}
	return value, count
}

// walk reads node's fields from the JSON value at doc[at], and returns where that ends.
func (v *fieldValues) walk(doc string, at int, node *fieldNode) int {
	if len(node.children) == 0 || doc[at] != '{' && doc[at] != '[' {
		end := skipValue(doc, at)
		if node.wanted {
			v.add(node, scalarOf(doc[at:end]))
		}
		return end
	}
	return eachMember(doc, at, func(key string, at int) (end int) {
		for _, child := range node.children {
			if child.step == key || child.step == "*" {
				end = v.walk(doc, at, child)
			}
		}
		return end
	})
}

// scalarOf returns the text of a JSON string or number, and "" for any other value.
func scalarOf(raw string) string {
	switch {
	case raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9':
		return raw
	case raw[0] != '"' || len(raw) < 2 || raw[len(raw)-1] != '"':
		return ""
	case strings.Contains(raw, `\`):
		return gjson.Parse(raw).Str
	default:
		return raw[1 : len(raw)-1]
	}
}
