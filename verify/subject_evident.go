package verify

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// What the subject of a sender without a description is guessed from. A kind is in lower
// case, without separators.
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
	// These are members at the top of the body.
	conventionalTypes = list("type", "event", "event_type", "eventType")
	conventionalTimes = list("occurred_at", "occurredAt", "timestamp", "event_time", "eventTime")
	// envelopeTimes are the event's own time only where the object is a member of the body.
	envelopeTimes = list("created_at", "createdAt", "created", "time")
	labelKeys     = slices.Concat(conventionalTypes, conventionalTimes, envelopeTimes)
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

const (
	// maxIDFields bounds the ids that are considered, and maxEnvelopes how deep they may be.
	maxIDFields  = 16
	maxEnvelopes = 2
)

// evidentSubject is matchSubject for a scheme without a description.
func evidentSubject(s *Scheme, r *Request) (*fieldValues, *compiledRule) {
	found := findEvidence(r)
	ids := slices.DeleteFunc(found.ids, func(id idField) bool {
		return slices.Contains(s.ID, id.field) || slices.Contains(deliveryKinds, id.kind) || strings.HasPrefix(id.value, "evt_")
	})
	var fields fieldSet
	rule := &compiledRule{related: fields.plain(s.RelatedFields), times: fields.plain(s.TimeFields), deliveryIDs: conventionalEventIDs}
	if len(ids) > 0 {
		eventType := cmp.Or(r.Headers.Get("X-Event-Type"), found.first(conventionalTypes))
		typeKind := plainWord(eventType[:max(strings.IndexAny(eventType, "./:"), 0)])
		slices.SortStableFunc(ids, func(a, b idField) int { return a.rank(typeKind) - b.rank(typeKind) })
		rule.setName(literal(ids[0].name(typeKind)), ids[0].field)
		for _, id := range ids[1:] {
			if id.kind != "" {
				rule.related = append(rule.related, literal(id.name(typeKind)))
			}
		}
	}
	if len(s.TimeFields) == 0 {
		at := found.first(conventionalTimes)
		if at == "" && rule.object != "" {
			at = found.first(envelopeTimes)
		}
		rule.times = []template{literal(at)}
	}
	return fields.read(r), rule
}

func literal(text string) template { return template{{{text: text}}} }

func (id *idField) rank(typeKind string) int {
	switch {
	case id.kind == "" && id.field != "body.id":
		return rankEnvelope
	case id.kind == "":
		return rankBare
	case id.kind == typeKind:
		return rankTyped
	case slices.Contains(ownerKinds, id.kind):
		return rankOwner
	default:
		return rankNamed
	}
}

// name writes a number with its kind, to tell it from the same number of another kind of
// object, and from an event's id in a database.
func (id *idField) name(typeKind string) string {
	if !isDigits(id.value) {
		return id.value
	}
	return cmp.Or(id.kind, typeKind, "id") + "/" + id.value
}

func plainWord(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

// evidence is what a body of an unknown shape says about its subject. It points into the body.
type evidence struct {
	// ids are those at the top of the body and in its envelopes, and the id of each object there.
	ids []idField
	// labels are the members at the top that may be a type or a time.
	labels Form
}

func (e *evidence) first(keys []string) string {
	for _, key := range keys {
		if i := slices.IndexFunc(e.labels, func(label FormField) bool { return label.Name == key }); i >= 0 {
			return e.labels[i].Value
		}
	}
	return ""
}

// note keeps a member of the object at path, if it is an id or a label. kind is the
// object's, or empty for the body and an envelope.
func (e *evidence) note(path, kind, key string, value func() string) {
	named, isID := kindOfID(key)
	switch {
	case isID && (kind == "" || named == "") && len(e.ids) < maxIDFields && isStep(key):
		if id := value(); isName(id) {
			e.ids = append(e.ids, idField{field: path + "." + key, value: id, kind: plainWord(cmp.Or(named, kind))})
		}
	case path == "body" && len(e.labels) < maxIDFields && slices.Contains(labelKeys, key):
		if label := value(); isName(label) {
			e.labels = append(e.labels, FormField{key, label})
		}
	}
}

// isStep reports whether key can be a step of a field's path.
func isStep(key string) bool { return isName(key) && !strings.ContainsAny(key, ".*") }

func findEvidence(r *Request) *evidence {
	found := new(evidence)
	doc, form := bodyOf(r)
	var visit func(path, kind string, at, depth int) int
	visit = func(path, kind string, at, depth int) int {
		return eachMember(doc, at, func(key string, at int) int {
			switch {
			case doc[at] != '{':
				found.note(path, kind, key, func() string { return scalarOf(doc[at:skipValue(doc, at)]) })
			case kind != "" || depth == maxEnvelopes || !isStep(key):
			case slices.Contains(envelopes, key):
				return visit(path+"."+key, "", at, depth+1)
			default:
				return visit(path+"."+key, key, at, depth+1)
			}
			return 0
		})
	}
	if strings.HasPrefix(doc, "{") {
		visit("body", "", 0, 0)
	}
	for _, field := range form {
		found.note("body", "", field.Name, func() string { return field.Value })
	}
	return found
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
