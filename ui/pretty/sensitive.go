package pretty

import (
	"regexp"
	"strings"
	"unicode"

	"hookloupe/storage/event"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	sensitiveWords = wordSet(`email mail phone telephone tel mobile msisdn fax address street city zip zipcode postal postcode
		latitude longitude lat lng card pan cvc cvv last4 iban bic ssn passport birth birthday birthdate dob ip ipv4 ipv6
		token secret password passwd passphrase pin otp credential authorization cookie apikey
		firstname lastname fullname surname username nickname login cardholder forwarded`)
	// personKinds are the words that make "name" a person's.
	personKinds = wordSet(`first last middle given family maiden display real nick screen profile legal user customer holder person
		contact author committer pusher sender recipient owner member buyer payer billing shipping employee patient guest attendee invitee`)
	// keyKinds are the words that make "key" a credential.
	keyKinds = wordSet(`api access auth private signing license encryption`)
	// idKinds are the words that make "id" personal, or a credential.
	idKinds = wordSet(`tax national session`)
	// structuralWords end names whose values say nothing about a person.
	structuralWords = wordSet(`id ids sid type kind object status amount currency count verified at proto host port`)
)

// words splits a name in any style: first_name, firstName, X-Real-IP, user[email].
func words(name string) []string {
	var b strings.Builder
	previous := rune(0)
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		previous = r
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(b.String())
}

// structural reports whether name is that of a type, an id or an amount.
func structural(name string) bool {
	parts := words(name)
	return len(parts) > 0 && structuralWords[parts[len(parts)-1]]
}

// sensitive reports whether name, inside parent, names a credential or personal data.
func sensitive(parent, name string) bool {
	if event.IsCredential(name) {
		return true
	}
	parts := words(name)
	if structural(name) {
		return len(parts) > 1 && parts[len(parts)-1] == "id" && idKinds[parts[len(parts)-2]]
	}
	if len(parts) == 1 && parts[0] == "name" {
		// A bare name is as likely a person's as not, unless its parent is in nonPersonWords.
		return !has(nonPersonWords, words(parent)...)
	}
	for i, word := range parts {
		if has(sensitiveWords, word) || word == "name" && has(personKinds, parts[:i]...) || word == "key" && has(keyKinds, parts[:i]...) ||
			word == "number" && i > 0 && (parts[i-1] == "account" || parts[i-1] == "routing") {
			return true
		}
	}
	return false
}

// nonPersonWords name objects whose "name" field is not personal data.
var nonPersonWords = wordSet(`repository repo product plan price item label workflow job step check run event project app channel
	branch tag topic bucket alert service team organization license category file package release environment`)

// has reports whether set holds one of the words, or its singular.
func has(set map[string]bool, words ...string) bool {
	for _, word := range words {
		if set[word] || set[strings.TrimSuffix(word, "s")] || set[strings.TrimSuffix(word, "es")] || set[strings.TrimRight(word, "0123456789")] {
			return true
		}
	}
	return false
}

// sensitivePatterns are masked in any field. For speed, a pattern runs only on
// text that contains one of its substrings.
var sensitivePatterns = []struct {
	substrings []string
	pattern    *regexp.Regexp
	mask       string
}{
	{[]string{"://"}, regexp.MustCompile(`(://)[^/\s:@]*:[^/\s@]+@`), "${1}" + event.Mask + "@"},
	{[]string{"@", "%40"}, regexp.MustCompile(`[\pL\d._+-]+(@|%40)[\pL\d-]+(\.[\pL\d-]+)*\.\pL{2,}`), event.Mask},
	{[]string{"+", "%2B"}, regexp.MustCompile(`(\B\+|%2B)\d([ .()-]{0,2}\d){7,14}\b`), event.Mask},
	{[]string{"-"}, regexp.MustCompile(`(^|[^\w-])(\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}\b`), "${1}" + event.Mask},
	{
		[]string{"k_live_", "k_test_", "whsec_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox", "shp", "sk-", "AKIA", "eyJ", "Bearer "},
		regexp.MustCompile(`\b(([sr]k_(live|test)_|whsec_|gh[posu]_|github_pat_|glpat-|xox[a-z]-|shp(at|ss)_)[\w+=-]+|sk-[\w-]{20,}|AKIA[A-Z\d]{16}|eyJ[\w-]+\.[\w-]+\.[\w-]*|Bearer [\w.~+/=-]{8,})`),
		event.Mask,
	},
}

func maskPatterns(text string) string {
	for _, p := range sensitivePatterns {
		for _, substring := range p.substrings {
			if strings.Contains(text, substring) {
				text = p.pattern.ReplaceAllString(text, p.mask)
				break
			}
		}
	}
	return text
}

// pairName matches a name and the = or : after it in free text: password=, "token": and the like.
var pairName = regexp.MustCompile(`([A-Za-z][\w.-]*)["']?[ \t]*([:=])[ \t]*`)

// attributeName is pairName inside an XML tag, where a colon ends a prefix.
var attributeName = regexp.MustCompile(`([A-Za-z][\w.-]*)\s*(=)\s*`)

// maskPairs masks the value after each name that is hidden: up to its closing
// quote, the end of the field after "=", or the end of the line after ":".
func maskPairs(text string, names *regexp.Regexp, hidden func(name string) bool) string {
	if !strings.ContainsAny(text, ":=") {
		return text
	}
	var out strings.Builder
	for {
		m := names.FindStringSubmatchIndex(text)
		if m == nil {
			return out.String() + text
		}
		start, stops := m[1], "\r\n<"
		if quote := byteAt(text, start); quote == '"' || quote == '\'' {
			start, stops = start+1, string(quote)
		} else if text[m[4]] == '=' {
			stops = "\r\n\t &;<>\""
		}
		end := start
		out.WriteString(text[:start])
		if hidden(text[m[2]:m[3]]) {
			for ; end < len(text) && strings.IndexByte(stops, text[end]) < 0; end++ {
				if text[end] == '\\' && end+1 < len(text) {
					end++
				}
			}
		}
		if end > start {
			out.WriteString(event.Mask)
		}
		text = text[end:]
	}
}

func privateText(text string) string {
	return maskPairs(maskPatterns(text), pairName, func(name string) bool { return sensitive("", name) })
}
