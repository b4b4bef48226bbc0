package verify

import (
	"slices"
	"strings"
	"time"
)

const usualWindow = 5 * time.Minute

func one(sig Signature) []Signature { return []Signature{sig} }

func list(items ...string) []string { return items }

func replyWith(kind, body string) Reply {
	return Reply{Status: 200, Headers: Headers{{"Content-Type", kind}, {"X-Content-Type-Options", "nosniff"}}, Body: []byte(body)}
}

// hubSignatures returns GitHub's pair of signatures, over the given text.
func hubSignatures(signed string, first role) []Signature {
	return []Signature{
		{Header: "X-Hub-Signature-256", Prefix: "sha256=", Signed: signed, role: first},
		{Header: "X-Hub-Signature", Prefix: "sha1=", Signed: signed, Algorithm: SHA1, role: legacy},
	}
}

// timestamped describes a header such as t=…,v1=… over the time and the body.
func timestamped(header, timestamp, prefix string, window time.Duration) []Signature {
	return one(Signature{
		Header:    header,
		Separator: ",",
		Prefix:    prefix,
		Signed:    "{timestamp}.{body}",
		Timestamp: timestamp,
		Window:    window,
	})
}

// conventionalType is where senders without a known scheme tend to put a type.
var conventionalType = list("header.X-Event-Type", "body.type", "body.event", "body.event_type", "body.eventType")

// unknown is the scheme that is used if no scheme is named or detected.
var unknown = &Scheme{Type: conventionalType}

// builtin lists the schemes in detection order: the first match wins. A provider
// therefore comes before those whose headers it also sends, and schemes that are
// detected by their body come last. A new provider is an entry in one of the three
// lists. If it needs code, for a handshake or a customSigner, that goes in
// provider_NAME.go.
var builtin = slices.Concat(sharedHeader, uniqueHeader, fallback)

// sharedHeader lists the providers that send the same headers as another one.
var sharedHeader = []*Scheme{
	gitea("Forgejo", "Gitea", "Gogs"),
	gitea("Gitea", "Gogs"),
	{
		Name:       "github",
		Detect:     list("header.X-GitHub-Delivery", "header.X-GitHub-Event"),
		Signatures: hubSignatures("", 0),
		ID:         list("header.X-GitHub-Delivery"),
		Type:       list("header.X-GitHub-Event"),
		Refine:     "body.action",
		TimeLimit:  10 * time.Second,
	},
	{
		Name:   "gitlab",
		Detect: list("header.X-Gitlab-Event"),
		Signatures: append(symmetricSignatures("Webhook", keyPrefixed),
			Signature{Header: "X-Gitlab-Token", Algorithm: token, Encoding: asIs}),
		ID:         list("header.Webhook-Id", "header.Idempotency-Key"),
		Type:       list("header.X-Gitlab-Event"),
		TimeLimit:  10 * time.Second,
		secretHint: "the signing token, whsec_…, or the secret token",
	},
	{
		Name:        "bitbucket",
		Detect:      list("header.X-Event-Key"),
		Signatures:  one(Signature{Header: "X-Hub-Signature", Prefix: "sha256="}),
		ID:          list("header.X-Request-UUID", "header.X-Request-Id"),
		Type:        list("header.X-Event-Key"),
		TimeLimit:   10 * time.Second,
		Unconfirmed: true,
	},
	{
		Name:        "cloudflare-stream",
		Detect:      list("header.Webhook-Signature=time=*"),
		Signatures:  timestamped("Webhook-Signature", "time=", "sig1=", 0),
		Type:        list("body.status.state"),
		Unconfirmed: true,
	},
	svix("svix", "header.Svix-Id"), svix("clerk"), svix("resend"),
	{
		Name:       "polar",
		Detect:     list("header.Webhook-Id header.User-Agent=polar.sh*"),
		Signatures: symmetricSignatures("Webhook", keyEither),
		ID:         list("header.Webhook-Id"),
		Type:       list("body.type"),
		TimeLimit:  10 * time.Second,
	},
	{
		Name:       "openai",
		Detect:     list("header.Webhook-Id header.User-Agent=OpenAI/*", "header.Webhook-Id body.object=event"),
		Signatures: symmetricSignatures("Webhook", keyOpenAI),
		ID:         list("header.Webhook-Id"),
		Type:       list("body.type"),
		TimeLimit:  20 * time.Second,
		secretHint: "the signing secret, whsec_…",
	},
	{
		Name:              "standard-webhooks",
		Detect:            list("header.Webhook-Id"),
		Signatures:        standardSignatures("Webhook", KeyStandard),
		ID:                list("header.Webhook-Id"),
		Type:              list("body.type"),
		Handshake:         "webhook-challenge",
		unsignedHandshake: standardChallenge,
		secretHint:        "whsec_…; or the public key whpk_…, with .ENDPOINT_ID behind it for v2a",
	},
}

// fallback lists the providers that are detected by a common header or by the body.
var fallback = []*Scheme{
	{
		Name:       "meta",
		Detect:     list("header.X-Hub-Signature-256 body.object body.entry", "header.X-Hub-Signature-256 body.encrypted_flow_data"),
		Signatures: hubSignatures("", 0),
		ID:         list("body.entry.*.changes.*.value.messages.*.id"),
		Type:       list("body.entry.*.changes.*.field", "body.object"),
		dedupFields: list("body.entry.*.changes.*.value.messages.*.id?," +
			"body.entry.*.changes.*.value.statuses.*.id?," +
			"body.entry.*.changes.*.value.statuses.*.status?"),
		TimeLimit:         20 * time.Second,
		Handshake:         "hub.challenge, with --verify-token",
		unsignedHandshake: metaChallenge,
		secretHint:        "the App Secret, not the verify token",
		batchHasIDs:       metaBatchHasIDs,
		interactions: []interactionRule{{
			Interaction: Interaction{Name: "WhatsApp Flow", Deadline: 10 * time.Second},
			marker:      `"encrypted_flow_data"`,
			when:        parseConditions("body.encrypted_flow_data"),
		}},
	},
	{
		Name:        "intercom",
		Detect:      list("header.X-Hub-Signature body.type=notification_event", "header.User-Agent=intercom-parrot*"),
		Signatures:  one(Signature{Header: "X-Hub-Signature", Prefix: "sha1=", Algorithm: SHA1}),
		ID:          list("body.id"),
		Type:        list("body.topic"),
		TimeLimit:   5 * time.Second,
		Unconfirmed: true,
		secretHint:  "the app's client secret",
	},
	{
		Name:   "netlify",
		Detect: list("header.X-Netlify-Event", "header.X-Webhook-Signature=eyJ*"),
		Signatures: one(Signature{
			Header:   "X-Webhook-Signature",
			Encoding: Base64URL,
			Signed:   "a JWS that holds the body's SHA-256",
			custom:   netlifySigner{},
		}),
		Type:        list("header.X-Netlify-Event"),
		Unconfirmed: true,
	},
	{
		Name:        "lemonsqueezy",
		Detect:      list("header.X-Signature header.X-Event-Name"),
		Signatures:  one(Signature{Header: "X-Signature"}),
		Type:        list("header.X-Event-Name", "body.meta.event_name"),
		Unconfirmed: true,
	},
	{
		Name:       "generic",
		Detect:     list("header.X-Signature"),
		Signatures: one(Signature{Header: "X-Signature", Prefix: "sha256=", OptionalPrefix: true}),
		Type:       conventionalType,
	},
	{
		Name:      "adyen",
		Detect:    list("header.HmacSignature", "body.notificationItems"),
		namedOnly: true,
		Signatures: []Signature{
			{
				field:    "each item's additionalData.hmacSignature",
				Signed:   "eight fields of the item",
				Encoding: Base64,
				Key:      KeyHex,
				custom:   adyenSigner{},
				when:     hasAdyenItems,
			},
			{Header: "HmacSignature", Encoding: Base64, Key: KeyHex},
		},
		Type:        list(adyenItem+"eventCode", "body.type"),
		dedupFields: list(adyenItem + "eventCode," + adyenItem + "pspReference," + adyenItem + "success?"),
		Reply:       replyWith("text/plain", "[accepted]"),
		TimeLimit:   10 * time.Second,
		secretHint:  "the HMAC key, in hex",
	},
	{
		Name:      "mailgun",
		Detect:    list("body.signature.token", "body.token body.timestamp body.signature"),
		namedOnly: true,
		Signatures: []Signature{
			{
				field:     "body.signature.signature",
				Signed:    "{timestamp}{body.signature.token}",
				Timestamp: "body.signature.timestamp",
				when:      isJSON,
			},
			{
				field:     "body.signature.parent-signature",
				Signed:    "{timestamp}{body.signature.token}",
				Timestamp: "body.signature.timestamp",
				when:      isJSON,
			},
			{field: "body.signature", Signed: "{timestamp}{body.token}", Timestamp: "body.timestamp", when: isNotJSON},
		},
		ID:         list("body.event-data.id"),
		idWindow:   24 * time.Hour,
		Type:       list("body.event-data.event", "body.event"),
		secretHint: "the webhook signing key, not the API key",
	},
	{
		Name:        "telegram",
		Detect:      list("header.X-Telegram-Bot-Api-Secret-Token", "body.update_id"),
		Signatures:  one(Signature{Header: "X-Telegram-Bot-Api-Secret-Token", Algorithm: token, Encoding: asIs}),
		ID:          list("body.update_id"),
		typeOf:      telegramType,
		TimeLimit:   60 * time.Second,
		Unconfirmed: true,
		secretHint:  "the webhook's secret_token, not the bot token",
		interactions: []interactionRule{{
			Interaction: Interaction{Name: "Telegram pre-checkout query", Deadline: 10 * time.Second},
			marker:      `"pre_checkout_query"`,
			when:        parseConditions("body.pre_checkout_query.id"),
		}},
	},
}

var builtinByName = func() map[string]*Scheme {
	byName := make(map[string]*Scheme, len(builtin))
	for _, s := range builtin {
		byName[s.Name] = s
	}
	return byName
}()

// Providers returns the built-in schemes by name. They must not be changed.
func Providers() []*Scheme {
	return slices.SortedFunc(slices.Values(builtin), func(a, b *Scheme) int { return strings.Compare(a.Name, b.Name) })
}

// Builtin returns the built-in scheme of that name, or one without a name.
func Builtin(name string) *Scheme {
	if s := builtinByName[name]; s != nil {
		return s
	}
	return unknown
}
