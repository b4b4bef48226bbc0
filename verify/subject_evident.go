package verify

import (
	"cmp"
	"slices"
	"strings"
)

// What the subject of a sender without a description is guessed from. The words are in
// lower case, without separators.
var (
	// envelopes are members that hold the object, whatever its kind.
	envelopes = list("data", "payload", "object", "resource", "entity")
	// deliveryKinds have ids that identify an event or its delivery, and no object.
	deliveryKinds = list("event", "request", "delivery", "webhook", "hook", "notification", "trace", "span", "correlation",
		"idempotency", "attempt", "meta", "metadata", "api", "apikey", "key", "token", "secret")
	// ownerKinds have many objects, so they are the subject only if nothing else is.
	ownerKinds = list("user", "customer", "account", "tenant", "org", "organization", "organisation", "team", "workspace", "project",
		"shop", "store", "merchant", "company", "app", "application", "client", "channel", "repository", "owner", "sender", "actor",
		"author", "site", "portal", "environment", "installation")
	conventionalEventIDs = list("body.id", "body.event_id", "body.eventId", "body.delivery_id", "body.deliveryId")
	conventionalTimes    = list("body.occurred_at", "body.occurredAt", "body.timestamp", "body.event_time", "body.eventTime")
	// envelopeTimes are the event's own time only where the object is a member of the body.
	envelopeTimes = list("body.created_at", "body.createdAt", "body.created", "body.time")
)

// The ranks of an id that may be the subject's, the most likely first.
const (
	rankEnvelope = iota // data.id
	rankTyped           // order_id in an event of the type order.paid
	rankNamed           // any other order_id, or order.id
	rankBare            // id, which may be the event's own
	rankOwner           // user_id
)

// idField is a member of a body that looks like an id.
type idField struct {
	field, value string
	// kind is "order" for order_id, orderId and order.id; empty for id and data.id.
	kind string
}

// maxIDFields bounds the ids that are considered.
const maxIDFields = 16

// evidentSubject is matchSubject for a scheme without a description.
func evidentSubject(s *Scheme, r *Request) (*fieldValues, *compiledRule) {
	ids := findIDFields(r)
	ids = slices.DeleteFunc(ids, func(id idField) bool {
		return slices.Contains(s.ID, id.field) || slices.Contains(deliveryKinds, plainWord(id.kind)) || strings.HasPrefix(id.value, "evt_")
	})
	var fields fieldSet
	rule := compiledRule{related: fields.plain(s.RelatedFields), times: fields.plain(s.TimeFields)}
	if len(ids) > 0 {
		eventType, _ := firstOf(r, conventionalType, false)
		typeKind := eventType[:max(strings.IndexAny(eventType, "./:"), 0)]
		slices.SortStableFunc(ids, func(a, b idField) int { return a.rank(typeKind) - b.rank(typeKind) })
		rule = rule.naming(&fields, ids[0].prefix(typeKind), ids[0].field)
		for _, id := range ids[1:] {
			if id.kind != "" {
				rule.related = append(rule.related, template{{{text: id.prefix(typeKind), field: fields.add(id.field)}}})
			}
		}
	}
	if len(s.TimeFields) == 0 {
		rule.times = fields.plain(conventionalTimes)
		if rule.object != "" {
			rule.times = append(rule.times, fields.plain(envelopeTimes)...)
		}
	}
	rule.deliveryIDs = conventionalEventIDs
	return fields.read(r), &rule
}

func (id *idField) rank(typeKind string) int {
	switch kind := plainWord(id.kind); {
	case kind == "" && id.field != "body.id":
		return rankEnvelope
	case kind == "":
		return rankBare
	case kind == plainWord(typeKind):
		return rankTyped
	case slices.Contains(ownerKinds, kind):
		return rankOwner
	default:
		return rankNamed
	}
}

// prefix tells a number from the same number of another kind of object, and from an
// event's id in a database.
func (id *idField) prefix(typeKind string) string {
	if !isDigits(id.value) {
		return ""
	}
	return plainWord(cmp.Or(id.kind, typeKind, "id")) + "/"
}

var wordSeparators = strings.NewReplacer("_", "", "-", "")

func plainWord(word string) string { return wordSeparators.Replace(strings.ToLower(word)) }

// findIDFields lists the ids at the top of r's body and in its envelopes, and the member
// id of each object there.
func findIDFields(r *Request) []idField {
	var ids []idField
	add := func(path, key, value, kind string) {
		if len(ids) < maxIDFields && isName(value) && !strings.ContainsAny(key, ".*") {
			ids = append(ids, idField{field: path + "." + key, value: value, kind: kind})
		}
	}
	doc, form := bodyOf(r)
	var visit func(path, kind string, at, depth int) int
	visit = func(path, kind string, at, depth int) int {
		return eachMember(doc, at, func(key string, at int) int {
			if doc[at] == '{' && kind == "" && depth < 2 && key != "" && !strings.ContainsAny(key, ".*") {
				if slices.Contains(envelopes, key) {
					return visit(path+"."+key, "", at, depth+1)
				}
				return visit(path+"."+key, key, at, depth+1)
			}
			if named, isID := kindOfID(key); isID && (kind == "" || named == "") {
				add(path, key, scalarOf(doc[at:skipValue(doc, at)]), cmp.Or(named, kind))
			}
			return 0
		})
	}
	if strings.HasPrefix(doc, "{") {
		visit("body", "", 0, 0)
	}
	for _, field := range form {
		if kind, isID := kindOfID(field.Name); isID {
			add("body", field.Name, field.Value, kind)
		}
	}
	return ids
}

// kindOfID reports whether key names an id, and returns the word before "id".
func kindOfID(key string) (kind string, isID bool) {
	if strings.EqualFold(key, "id") {
		return "", true
	}
	for _, ending := range [...]string{"_id", "-id", "_ID", "Id", "ID"} {
		// In PAID and VALID the last letters are not a word.
		if kind, found := strings.CutSuffix(key, ending); found && (ending != "ID" || kind != strings.ToUpper(kind)) {
			return kind, true
		}
	}
	return "", false
}
