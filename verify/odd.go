package verify

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// oddity is the code of a signature that no description can express.
type oddity interface {
	claim(sig *Signature, r *Request) claim
	// sign writes seal's result into r. signURL is as for Signature.sign.
	sign(sig *Signature, r *Request, signURL string, seal func(message) string) error
}

func isJSON(r *Request) bool    { return LooksLikeJSON(r.Body) }
func isNotJSON(r *Request) bool { return !isJSON(r) }

func bodyHash(r *Request) string {
	sum := sha256.Sum256(r.Body)
	return hex.EncodeToString(sum[:])
}

// giteaPayload is the JSON that Gitea signs, wherever its mode puts it.
func giteaPayload(r *Request) []byte {
	values := []string(nil)
	if r.IsForm() {
		values = r.Form().values("payload")
	} else if len(r.Body) == 0 {
		values = r.Fields("query.payload")
	}
	if len(values) == 1 {
		return []byte(values[0])
	}
	return r.Body
}

// hubspotEscapes are the twelve that HubSpot decodes in the URL that it signs.
var hubspotEscapes = strings.NewReplacer("%3A", ":", "%2F", "/", "%3F", "?", "%40", "@", "%21", "!", "%24", "$",
	"%27", "'", "%28", "(", "%29", ")", "%2A", "*", "%2C", ",", "%3B", ";")

func telegramType(r *Request) (name string) {
	if isJSON(r) {
		gjson.ParseBytes(r.Body).ForEach(func(key, _ gjson.Result) bool {
			if key.Str != "update_id" {
				name = key.Str
			}
			return name == ""
		})
	}
	return name
}

// twilioParams signs the URL and the sorted form fields. Any other body is
// covered by its hash in the URL.
type twilioParams struct{}

const (
	twilioFormula = "{url}, then each form field's name and value, sorted"
	twilioHash    = "query.bodySHA256"
)

func twilioSHA256(r *Request) bool {
	return strings.Contains(r.Headers.Get("X-Twilio-Webhooks-Signature-Settings"), "algorithm=HMAC_SHA256")
}

func (twilioParams) claim(sig *Signature, r *Request) claim {
	c := sig.offers(r)
	if c.absent != "" {
		return c
	}
	params := [][]byte{nil}
	if hash := r.Field(twilioHash); hash != "" {
		c.spoilt = !strings.EqualFold(hash, bodyHash(r))
	} else if r.IsForm() {
		params = twilioFields(r)
	} else {
		c.spoilt = len(r.Body) > 0 // nothing covers it
	}
	for _, address := range twilioURLs(r.URL) {
		for _, text := range params {
			c.messages = append(c.messages, message{[]byte(address), text})
		}
	}
	return c
}

// twilioFields gives the fields' text with equal repeats dropped, as the Node
// SDK has it, and then with them kept, if that differs.
func twilioFields(r *Request) [][]byte {
	form := r.Form()
	slices.SortFunc(form, func(a, b FormField) int {
		if a.Name != b.Name {
			return strings.Compare(a.Name, b.Name)
		}
		return strings.Compare(a.Value, b.Value)
	})
	var texts [][]byte
	for _, fields := range []Form{slices.Compact(slices.Clone(form)), form} {
		var text []byte
		for _, field := range fields {
			text = append(append(text, field.Name...), field.Value...)
		}
		texts = append(texts, text)
	}
	return slices.CompactFunc(texts, slices.Equal)
}

// twilioURLs is the URL as it came, then with and without its port, and then
// those with the query as JavaScript would write it.
func twilioURLs(raw string) []string {
	u := SplitURL(raw)
	host, port := u.hostPort()
	var urls []string
	for _, query := range []string{u.Query, strings.ReplaceAll(u.Query, "'", "%27"), requery(u.Query, componentEscape)} {
		for _, authority := range []string{u.Host(), host, host + ":" + port} {
			if address := u.Scheme() + "://" + authority + u.Path + query; !slices.Contains(urls, address) {
				urls = append(urls, address)
			}
		}
	}
	return urls
}

// hostPort gives the host, and its port or else the scheme's.
func (u URL) hostPort() (host, port string) {
	if port = (&url.URL{Host: u.Host()}).Port(); port != "" {
		return strings.TrimSuffix(u.Host(), ":"+port), port
	}
	if u.Scheme() == "http" {
		return u.Host(), "80"
	}
	return u.Host(), "443"
}

var componentKeeps = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

func componentEscape(text string) string { return componentKeeps.Replace(url.QueryEscape(text)) }

// requery decodes a query, and writes it again with escape.
func requery(query string, escape func(string) string) string {
	var pairs []string
	for _, field := range ParseForm(strings.TrimPrefix(query, "?")) {
		pairs = append(pairs, escape(field.Name)+"="+escape(field.Value))
	}
	return strings.TrimSuffix("?"+strings.Join(pairs, "&"), "?")
}

func (twilioParams) sign(sig *Signature, r *Request, signURL string, seal func(message) string) error {
	var fields []byte
	if r.Field(twilioHash) == "" && r.IsForm() {
		fields = twilioFields(r)[0]
	} else if len(r.Body) > 0 || r.Field(twilioHash) != "" {
		if err := r.SetField(twilioHash, `"`+bodyHash(r)+`"`); err != nil {
			return err
		}
	}
	u := SplitURL(signedURL(r, signURL))
	r.Headers.Set(sig.Header, seal(message{[]byte(u.Scheme() + "://" + u.Host() + u.Path + u.Query), fields}))
	return nil
}

// netlifyToken is a JWS whose claims hold the body's hash.
type netlifyToken struct{}

func (netlifyToken) claim(sig *Signature, r *Request) claim {
	c := sig.offers(r)
	if c.absent != "" {
		return c
	}
	parts := strings.SplitN(c.offered[0], ".", 4)
	if len(parts) != 3 {
		c.spoilt = true
		return c
	}
	var head struct{ Alg string }
	var claims struct{ Iss, Sha256 string }
	headText, _ := Base64URL.decode(parts[0]) // what does not decode is no JSON either
	claimsText, _ := Base64URL.decode(parts[1])
	c.spoilt = json.Unmarshal(headText, &head) != nil || json.Unmarshal(claimsText, &claims) != nil ||
		head.Alg != "HS256" || claims.Iss != "netlify" || claims.Sha256 != bodyHash(r)
	c.offered, c.messages = parts[2:], []message{{[]byte(parts[0] + "." + parts[1])}}
	return c
}

func (netlifyToken) sign(sig *Signature, r *Request, _ string, seal func(message) string) error {
	text := Base64URL.encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + Base64URL.encode([]byte(`{"iss":"netlify","sha256":"`+bodyHash(r)+`"}`))
	r.Headers.Set(sig.Header, text+"."+seal(message{[]byte(text)}))
	return nil
}

// adyenItems signs eight fields of each item, inside that item.
type adyenItems struct{}

const (
	adyenItem      = "body.notificationItems.*.NotificationRequestItem."
	adyenSignature = "additionalData.hmacSignature"
	// maxAdyenItems is far above the six that Adyen puts in a batch.
	maxAdyenItems = 100
)

var hasAdyenItems = has("body.notificationItems")

// adyenClaims gives a claim per item. A key that stands twice spoils them,
// because the handler's parser may take the other one.
func adyenClaims(r *Request) (claims []claim, spoilt bool) {
	doc := gjson.ParseBytes(r.Body)
	spoilt = repeatsKey(doc)
	doc.Get("notificationItems").ForEach(func(_, wrapper gjson.Result) bool {
		item := wrapper.Get("NotificationRequestItem")
		var fields []string
		for _, name := range list("pspReference", "originalReference", "merchantAccountCode", "merchantReference", "amount.value", "amount.currency", "eventCode", "success") {
			fields = append(fields, item.Get(name).String())
		}
		c := claim{messages: []message{{[]byte(strings.Join(fields, ":"))}}}
		if signature := item.Get(adyenSignature).Str; signature != "" {
			c.offered = list(signature)
		}
		claims = append(claims, c)
		spoilt = spoilt || repeatsKey(wrapper) || repeatsKey(item) || repeatsKey(item.Get("amount")) || len(claims) > maxAdyenItems
		return len(claims) <= maxAdyenItems
	})
	return claims, spoilt
}

func repeatsKey(object gjson.Result) (repeats bool) {
	seen := map[string]bool{}
	object.ForEach(func(key, _ gjson.Result) bool {
		name := strings.ToLower(key.String())
		repeats, seen[name] = seen[name] || len(seen) > 1000, true
		return !repeats
	})
	return repeats
}

func (adyenItems) claim(_ *Signature, r *Request) claim {
	claims, spoilt := adyenClaims(r)
	if len(claims) == 0 || slices.ContainsFunc(claims, func(c claim) bool { return len(c.offered) == 0 }) {
		return claim{absent: adyenSignature}
	}
	c := claims[0]
	c.others, c.spoilt = claims[1:], spoilt
	return c
}

func (adyenItems) sign(_ *Signature, r *Request, _ string, seal func(message) string) error {
	claims, spoilt := adyenClaims(r)
	if spoilt || len(claims) == 0 {
		return errors.New("notificationItems is not a list of items as Adyen writes it")
	}
	for i, c := range claims {
		if err := r.SetField(strings.Replace(adyenItem, "*", fmt.Sprint(i), 1)+adyenSignature, `"`+seal(c.messages[0])+`"`); err != nil {
			return err
		}
	}
	return nil
}
