package verify

import "time"

var standardV1 = Signature{
	Header: "Webhook-Signature", Separator: " ", Prefix: "v1,", Encoding: Base64, Key: KeyStandard,
	Signed: "{header.Webhook-Id}.{timestamp}.{body}", Timestamp: "header.Webhook-Timestamp", Window: 5 * time.Minute,
}

// conventionalType is where senders without a known scheme tend to put a type.
var conventionalType = []string{"header.X-Event-Type", "body.type", "body.event", "body.event_type", "body.eventType"}

// unknown stands in where no scheme is named or detected.
var unknown = &Scheme{Type: conventionalType}

// builtin is in the order of detection: the first match wins.
var builtin = []*Scheme{
	{
		Name: "github", Detect: []string{"header.X-GitHub-Delivery"},
		Signatures: []Signature{
			{Header: "X-Hub-Signature-256", Prefix: "sha256="},
			{Header: "X-Hub-Signature", Prefix: "sha1=", Algorithm: SHA1, role: legacy},
		},
		ID: []string{"header.X-GitHub-Delivery"}, Type: []string{"header.X-GitHub-Event"}, Refine: "body.action",
		TimeLimit: 10 * time.Second,
	},
	{
		Name: "standard-webhooks", Detect: []string{"header.Webhook-Id"},
		Signatures: []Signature{standardV1},
		ID:         []string{"header.Webhook-Id"}, Type: []string{"body.type"},
	},
	{
		Name: "stripe", Detect: []string{"header.Stripe-Signature"},
		Signatures: []Signature{{
			Header: "Stripe-Signature", Separator: ",", Prefix: "v1=",
			Signed: "{timestamp}.{body}", Timestamp: "t=", Window: 5 * time.Minute,
		}},
		ID: []string{"body.id"}, Type: []string{"body.type"},
	},
	{
		Name: "generic", Detect: []string{"header.X-Signature"},
		Signatures: []Signature{{Header: "X-Signature", Prefix: "sha256=", OptionalPrefix: true}},
		Type:       conventionalType,
	},
}

var builtinByName = func() map[string]*Scheme {
	byName := make(map[string]*Scheme, len(builtin))
	for _, s := range builtin {
		byName[s.Name] = s
	}
	return byName
}()
