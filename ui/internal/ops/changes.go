package ops

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookloupe/storage/event"
	"hookloupe/ui/diff"
)

// FieldChange is a change of one field of an object, in a few words.
type FieldChange struct {
	// From is empty if the field had no value.
	Field, From, To string

	rank rank
	// depth counts the steps of the field's whole path.
	depth int
}

// rank says how much a change tells. The most telling comes first.
type rank int

const (
	rankStatus rank = iota
	rankFlag
	rankAmount
	rankOther
	rankID
	rankCleared
)

var (
	// These match the end of a field's name, written as in snake_case.
	statusName = regexp.MustCompile(`(^|_)(status|state|conclusion)$`)
	amountName = regexp.MustCompile(`(^|_)(amount|total|quantity|reason|code|progress)(_|$)`)
	idName     = regexp.MustCompile(`(^|_)(id|sid|sha|uuid|token|etag)$`)
	timeName   = regexp.MustCompile(`(^|_)(at|ts|date|timestamp)$`)

	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	idValue    = regexp.MustCompile(`^[a-z]{2,8}_\w*\d\w{7,}$`)
	timeValue  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\w{3}, \d+ \w{3} \d{4} |[12]\d{9}(\d{3})?(\.\d+)?$)`)
	indexValue = regexp.MustCompile(`^\d+$`)
)

// fieldChanges compares two JSON objects, and leaves out times and URLs. If before is empty,
// it returns the status of after.
func (v View) fieldChanges(before, after string) []FieldChange {
	if after == "" {
		return nil
	}
	result := diff.Compare(diff.Side{Body: []byte(cmp.Or(before, "{}"))}, diff.Side{Body: []byte(after)}, diff.Options{})
	var changes []FieldChange
	for _, found := range result.Changes {
		c, telling := v.fieldChange(found)
		if telling && (before != "" || c.rank == rankStatus) && !slices.Contains(changes, c) {
			changes = append(changes, c)
		}
	}
	slices.SortStableFunc(changes, func(a, b FieldChange) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), a.depth-b.depth, cmp.Compare(len(a.Field), len(b.Field)))
	})
	if before == "" {
		return changes[:min(len(changes), 1)]
	}
	return changes
}

func (v View) fieldChange(found diff.Change) (c FieldChange, telling bool) {
	path := strings.Split(found.Path, ".")[1:]
	if len(path) == 0 {
		return c, false
	}
	isElement := indexValue.MatchString(path[len(path)-1])
	secret := v != Revealed && slices.ContainsFunc(path, func(step string) bool { return event.IsCredential(snakeCase(step)) })
	c.depth = len(path)
	if named := slices.DeleteFunc(slices.Clone(path), func(step string) bool { return step == "data" || indexValue.MatchString(step) }); len(named) > 0 {
		path = named
	}
	c.Field = strings.Join(path[max(len(path)-2, 0):], ".")
	name := snakeCase(path[len(path)-1])

	from, to := gjson.ParseBytes(found.From), gjson.ParseBytes(found.To)
	value := to
	if to.Type == gjson.Null {
		value = from
	}
	switch text := value.String(); {
	case value.Type == gjson.Null, strings.HasPrefix(text, "http://"), strings.HasPrefix(text, "https://"), strings.HasSuffix(name, "url"):
		return c, false
	case timeName.MatchString(name), timeValue.MatchString(text) && !idName.MatchString(name) && !amountName.MatchString(name):
		return c, false
	case found.Kind == diff.Removed && !isElement: // types of event differ in the fields that they include
		return c, false
	case found.Kind == diff.Added && !isElement && brief(to) == unnamedObject:
		return c, false
	case statusName.MatchString(name) && value.Type != gjson.JSON:
		c.rank = rankStatus
	case to.Type == gjson.Null && !isElement:
		c.rank = rankCleared
	case value.IsBool() && from.Exists():
		c.rank = rankFlag
	case amountName.MatchString(name):
		c.rank = rankAmount
	case idName.MatchString(name) || idValue.MatchString(text):
		c.rank = rankID
	default:
		c.rank = rankOther
	}
	if c.rank == rankStatus && c.depth > 1 {
		c.rank = rankAmount
	}

	word := func(value gjson.Result) string {
		if secret {
			return event.Mask
		}
		return v.Text(brief(value))
	}
	switch {
	case isElement && found.Kind == diff.Added:
		c.To = "+" + word(to)
	case isElement && found.Kind == diff.Removed:
		c.To = "-" + word(from)
	case from.Type == gjson.Null:
		c.To = word(to)
	default:
		c.From, c.To = word(from), word(to)
	}
	return c, true
}

func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
}

const unnamedObject = "{…}"

// brief returns a scalar's text, or what an object or an array is known by.
func brief(value gjson.Result) string {
	switch {
	case value.IsArray():
		if first := value.Get("0"); first.Exists() && !first.IsArray() && !value.Get("1").Exists() {
			return "[" + brief(first) + "]"
		}
		return "[…]"
	case value.IsObject():
		for _, key := range []string{"name", "title", "login", "code", "id", "type"} {
			if member := value.Get(key); member.Type == gjson.String || member.Type == gjson.Number {
				return member.String()
			}
		}
		return unnamedObject
	case value.Type == gjson.String && value.Str != "":
		return value.Str
	default:
		return value.Raw
	}
}
