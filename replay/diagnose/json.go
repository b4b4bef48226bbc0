package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An error is near the top of a document, so the search stops at these limits.
const (
	maxDepth   = 4
	maxMembers = 40
	maxFields  = 8
)

// jsonMember is a value in an object or array. key is in lower case, without _ and -.
type jsonMember struct {
	name, key string
	value     gjson.Result
}

var keyPunctuation = strings.NewReplacer("_", "", "-", "")

func membersOf(v gjson.Result) []jsonMember {
	var members []jsonMember
	if v.Type == gjson.JSON {
		v.ForEach(func(name, value gjson.Result) bool {
			short := clip(name.Str, MaxSummary)
			members = append(members, jsonMember{short, keyPunctuation.Replace(strings.ToLower(short)), value})
			return len(members) < maxMembers
		})
	}
	return members
}

// pick returns the members that have one of the keys, in the order of the keys.
func pick(members []jsonMember, keys []string) []gjson.Result {
	var values []gjson.Result
	for _, key := range keys {
		if at := slices.IndexFunc(members, func(m jsonMember) bool { return m.key == key }); at >= 0 && members[at].value.Type != gjson.Null {
			values = append(values, members[at].value)
		}
	}
	return values
}

// pickText returns the first of those members that is text or a number.
func pickText(members []jsonMember, keys ...string) string {
	for _, v := range pick(members, keys) {
		if text := v.String(); text != "" && (v.Type == gjson.String || v.Type == gjson.Number) {
			return clip(text, maxMessage)
		}
	}
	return ""
}

// embeddedError returns the error object of a page's JSON data, or "".
func embeddedError(data string) string {
	if failure := gjson.Get(data, "err"); failure.IsObject() {
		return failure.Raw
	}
	return ""
}

// readJSON also accepts a truncated document.
func (r *reading) readJSON(text string) {
	root := gjson.Parse(text)
	if root.Type == gjson.String {
		r.readText(root.Str)
		return
	}
	var found jsonError
	found.collect(root, 0)
	// In a server error, the message counts for more than anything that looks like fields.
	if !r.serverError && r.readFieldList(text) {
		r.context = clip(strings.Join(slices.Concat(found.messages, found.codes), "\n"), maxMessage)
		return
	}
	// A message may be a whole stack trace, or begin with its class.
	for i, message := range found.messages {
		if i == 0 {
			r.readText(message)
		} else if short := clip(message, maxMessage); !strings.Contains(r.class+": "+r.message, short) && !strings.Contains(short, r.message) {
			r.message += " (" + short + ")"
		}
	}
	var trace reading
	trace.readText(strings.Join(found.trace, "\n"))
	if r.class == "" && trace.class != "" {
		r.class = trace.class
	} else if r.class == "" {
		r.setClass(found.class)
	}
	if r.message == "" && trace.class != "" {
		r.message = trace.message
	}
	if r.traced = r.traced || trace.traced; r.file == "" {
		r.file, r.line = trace.file, trace.line
	}
	r.context += "\n" + clip(strings.Join(found.codes, "\n"), maxMessage)
	if r.serverError && r.message == "" {
		r.readFieldList(text)
	}
}

// jsonError is the parts of an error that are spread over a document.
type jsonError struct {
	class string
	// messages has the most specific one first.
	messages, codes, trace []string
	visited, frames        int
}

func (j *jsonError) collect(v gjson.Result, depth int) {
	if j.visited++; depth > maxDepth || j.visited > maxMembers {
		return
	}
	if v.Type == gjson.String {
		switch short := clip(v.Str, maxMessage); {
		case isBoilerplate(short):
			j.codes = append(j.codes, short)
		case isClassName(short):
			j.class = cmp.Or(j.class, short)
		case len(j.messages) < 2:
			j.messages = append(j.messages, v.Str)
		}
		return
	}
	members := membersOf(v)
	if v.IsArray() {
		for _, m := range members {
			j.collect(m.value, depth+1)
		}
		return
	}
	for _, value := range pick(members, classKeys) {
		if short := clip(value.Str, MaxSummary); isClassName(short) {
			j.class = cmp.Or(j.class, short)
		} else {
			j.codes = append(j.codes, short)
		}
	}
	j.collectFrame(members)
	for _, value := range pick(members, traceKeys) {
		j.collectTrace(value, depth+1)
	}
	for _, value := range pick(members, messageKeys) {
		j.collect(value, depth+1)
	}
	if code := pickText(members, "code", "errorcode", "status"); depth == 0 && len(j.messages) == 0 && !isBoilerplate(code) {
		j.messages = append(j.messages, code)
	}
}

// collectTrace writes frames as lines of text, whether they are strings or objects.
func (j *jsonError) collectTrace(v gjson.Result, depth int) {
	if v.Type == gjson.String {
		j.trace = append(j.trace, v.Str)
	}
	if j.frames++; depth > maxDepth || j.frames > maxFrames {
		return
	}
	if members := membersOf(v); !j.collectFrame(members) {
		for _, m := range members {
			j.collectTrace(m.value, depth+1)
		}
	}
}

func (j *jsonError) collectFrame(members []jsonMember) bool {
	file := pickText(members, "file", "filename")
	if file != "" {
		j.trace = append(j.trace, "at "+file+":"+pickText(members, "line", "lineno", "linenumber"))
	}
	return file != ""
}

// readFieldList reads a validator's list of fields and their faults, if text has one.
func (r *reading) readFieldList(text string) bool {
	var list fieldList
	list.collect(gjson.Parse(text), "", true, 0)
	if len(list.faults) == 0 {
		return false
	}
	r.message, r.fields = strings.Join(list.faults, "; "), true
	return true
}

type fieldList struct {
	faults  []string
	visited int
}

func (l *fieldList) add(field, fault string) {
	switch fault = clip(fault, MaxSummary); {
	case len(l.faults) == maxFields:
	case strings.HasPrefix(strings.TrimLeft(fault, `"'`), field):
		l.faults = append(l.faults, fault)
	default:
		l.faults = append(l.faults, clip(field, MaxSummary)+": "+fault)
	}
}

// collect looks for the two usual shapes: objects that name a field and its fault, and,
// where keyed is set, objects whose keys are the fields. parent is the field that v is about.
func (l *fieldList) collect(v gjson.Result, parent string, keyed bool, depth int) {
	if l.visited++; depth > maxDepth+2 || l.visited > 2*maxMembers {
		return
	}
	if v.Type == gjson.String && parent == "" && strings.HasPrefix(v.Str, "[") {
		v = gjson.Parse(v.Str) // a list that was made into a message
	}
	members := membersOf(v)
	if v.IsArray() {
		for _, m := range members {
			if m.value.Type == gjson.String && parent != "" {
				l.add(parent, m.value.Str)
			} else {
				l.collect(m.value, parent, parent != "", depth+1)
			}
		}
		return
	}
	if field, fault := fieldOf(members, depth), pickText(members, faultKeys...); field != "" && fault != "" {
		l.add(field, fault)
		return
	}
	if depth == 0 && len(pick(members, slices.Concat(messageKeys, traceKeys))) > 0 {
		keyed = false
	}
	for _, m := range members {
		switch {
		case parent == "" && slices.Contains(fieldMapKeys, m.key):
			l.collectMap(m.value, depth+1)
		case parent == "" && (slices.Contains(messageKeys, m.key) || slices.Contains(fieldListKeys, m.key)):
			l.collect(m.value, "", false, depth+1)
			if keyed && len(l.faults) == 0 { // a field can have such a name too
				l.collect(m.value, m.name, true, depth+1)
			}
		case keyed && m.value.Type == gjson.JSON:
			l.collect(m.value, strings.TrimPrefix(parent+"."+m.name, "."), true, depth+1)
		}
	}
}

// collectMap reads a value such as "errors", in which even a plain string may be a field's fault.
func (l *fieldList) collectMap(v gjson.Result, depth int) {
	before := len(l.faults)
	if l.collect(v, "", true, depth); len(l.faults) > before {
		return
	}
	for _, m := range membersOf(v) {
		if m.name != "" && m.value.Type == gjson.String && !slices.Contains(messageKeys, m.key) && !slices.Contains(classKeys, m.key) {
			l.add(m.name, m.value.Str)
		}
	}
}

// fieldOf returns the field that an object names, as a dotted path.
func fieldOf(members []jsonMember, depth int) string {
	for _, m := range members {
		// At the top, and in GraphQL, "path" is the request's.
		if !slices.Contains(fieldKeys, m.key) || m.key == "path" && (depth == 0 || strings.HasPrefix(m.value.Str, "/") || len(pick(members, []string{"locations"})) > 0) {
			continue
		}
		var parts []string
		switch {
		case m.value.IsObject():
			parts = append(parts, pickText(membersOf(m.value), "pointer", "parameter"))
		case m.value.IsArray():
			for _, part := range membersOf(m.value) {
				parts = append(parts, cmp.Or(part.value.Get("key").Str, part.value.String()))
			}
		case m.key != "source":
			parts = append(parts, m.value.Str)
		}
		if len(parts) > 1 && parts[0] == "body" {
			parts = parts[1:]
		}
		if field := strings.Trim(strings.ReplaceAll(clip(strings.Join(parts, "."), MaxSummary), "/", "."), "#."); field != "" {
			return field
		}
	}
	return ""
}
