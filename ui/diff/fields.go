package diff

import (
	"strings"

	"hookloupe/verify"
)

func (c *comparison) urls(a, b verify.URL) {
	if a.Origin != "" && b.Origin != "" { // Host leaves a password out
		c.under("origin", func() { c.texts(a.Scheme()+"://"+a.Host(), b.Scheme()+"://"+b.Host()) })
	}
	c.under("path", func() { c.texts(a.Path, b.Path) })
	c.under("query", func() {
		found := c.found
		c.fields(verify.ParseForm(strings.TrimPrefix(a.Query, "?")), verify.ParseForm(strings.TrimPrefix(b.Query, "?")), c.reportMasked)
		if c.found == found && a.Query != b.Query {
			c.layout("the order or the escapes of its fields")
		}
	})
}

// fields compares named values, and passes each change to report. The values of
// a repeated name are aligned as an array's are, and share its path.
func (c *comparison) fields(a, b verify.Form, report func(from, to string)) {
	var names []string
	values := map[string]*[2][]string{}
	for side, form := range []verify.Form{a, b} {
		for _, field := range form {
			if values[field.Name] == nil {
				names = append(names, field.Name)
				values[field.Name] = new([2][]string)
			}
			values[field.Name][side] = append(values[field.Name][side], field.Value)
		}
	}
	for _, name := range names {
		as, bs := values[name][0], values[name][1]
		c.under(name, func() {
			walk(hashes(as), hashes(bs), nil, func(i, j int) {
				switch {
				case j == absent:
					report(quote(as[i]), "")
				case i == absent:
					report("", quote(bs[j]))
				case as[i] != bs[j] && !c.embedded(as[i], bs[j]):
					report(quote(as[i]), quote(bs[j]))
				}
			})
		})
	}
}

// embedded compares two fields of a body as JSON, if that is what they hold.
func (c *comparison) embedded(a, b string) bool {
	if c.path[0] != "body" || !verify.LooksLikeJSON(bytesView(a)) || !verify.LooksLikeJSON(bytesView(b)) {
		return false
	}
	return c.json(a, b)
}
