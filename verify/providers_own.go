package verify

import "time"

// plain describes a provider that signs the body alone, in one header.
func plain(header string, algorithm Algorithm, encoding Encoding) []Signature {
	return one(Signature{Header: header, Algorithm: algorithm, Encoding: encoding})
}

// ownHeader is the providers that a header of their own gives away.
var ownHeader = []*Scheme{
	{
		Name: "stripe", Detect: list("header.Stripe-Signature", "header.User-Agent=Stripe/*"), Signatures: stamped("Stripe-Signature", "t=", "v1=", usualWindow),
		ID: list("body.id"), Type: list("body.type"), secret: "the endpoint's signing secret, whsec_…", secretPrefix: "whsec_",
	},
	{
		Name: "shopify", Detect: list("header.X-Shopify-Topic", "header.Shopify-Topic", "header.X-Shopify-Hmac-Sha256", "header.Shopify-Hmac-Sha256"),
		Signatures: []Signature{
			{Header: "Shopify-Hmac-Sha256", Encoding: Base64, when: has("header.Shopify-Topic", "header.Shopify-Hmac-Sha256")},
			{Header: "X-Shopify-Hmac-Sha256", Encoding: Base64},
		},
		ID: list("header.Shopify-Webhook-Id", "header.X-Shopify-Webhook-Id"), Type: list("header.Shopify-Topic", "header.X-Shopify-Topic"),
		TimeLimit: 5 * second, secret: "the app's client secret",
	},
	{
		Name: "slack", Detect: list("header.X-Slack-Signature", "header.X-Slack-Request-Timestamp"),
		Signatures: one(Signature{Header: "X-Slack-Signature", Prefix: "v0=", Signed: "v0:{timestamp}:{body}", Timestamp: "header.X-Slack-Request-Timestamp", Window: usualWindow}),
		ID:         list("body.event_id"), Type: list("body.event.type", "body.type", "body.command"), TimeLimit: 3 * second,
		Handshake: "url_verification, ssl_check", signed: slackChallenge, unsigned: slackSSLCheck, secret: "the app's Signing Secret",
	},
	{
		Name: "sendgrid", Detect: list("header.X-Twilio-Email-Event-Webhook-Signature", "header.X-Twilio-Email-Event-Webhook-Timestamp"),
		Signatures: one(Signature{
			Header: "X-Twilio-Email-Event-Webhook-Signature", Signed: "{timestamp}{body}", Timestamp: "header.X-Twilio-Email-Event-Webhook-Timestamp",
			Algorithm: ecdsaP256, Key: keyDER, Encoding: Base64,
		}),
		ID: list("body.*.sg_event_id"), Type: list("body.*.event"), secret: "the public verification key",
	},
	{
		Name: "twilio", Detect: list("header.X-Twilio-Signature"),
		Signatures: []Signature{
			{Header: "X-Twilio-Signature", Signed: twilioFormula, Algorithm: SHA1, Encoding: Base64, odd: twilioParams{}, when: func(r *Request) bool { return !twilioSHA256(r) }},
			{Header: "X-Twilio-Signature", Signed: twilioFormula, Encoding: Base64, odd: twilioParams{}, when: twilioSHA256},
		},
		Type: list("body.MessageStatus", "body.SmsStatus", "body.CallStatus"), key: list("body.MessageSid,body.MessageStatus"),
		Reply: replyWith("text/xml", "<Response/>"), TimeLimit: 15 * second, secret: "the primary Auth Token, or a shared key's secret",
	},
	{
		Name: "discord", Detect: list("header.X-Signature-Ed25519"),
		Signatures: one(Signature{Header: "X-Signature-Ed25519", Signed: "{timestamp}{body}", Timestamp: "header.X-Signature-Timestamp", Algorithm: ed25519Plain, Key: keyHexPublic}),
		ID:         list("body.id"), Type: list("body.event.type", "body.type"), replyTo: discordReply, TimeLimit: 3 * second,
		Handshake: "both kinds of ping", signed: discordPing, secret: "the application's public key, in hex",
	},
	{
		Name: "paddle", Detect: list("header.Paddle-Signature"),
		Signatures: one(Signature{Header: "Paddle-Signature", Separator: ";", Prefix: "h1=", Signed: "{timestamp}:{body}", Timestamp: "ts=", Window: usualWindow, single: true}),
		ID:         list("body.event_id"), Type: list("body.event_type"), TimeLimit: 5 * second, secret: "the destination's secret key, pdl_ntfset_…", secretPrefix: "pdl_ntfset_",
	},
	{
		Name: "square", Detect: list("header.X-Square-Hmacsha256-Signature", "header.Square-Environment"),
		Signatures: []Signature{
			{Header: "X-Square-Hmacsha256-Signature", Signed: "{url}{body}", Encoding: Base64},
			{Header: "X-Square-Signature", Signed: "{url}{body}", Algorithm: SHA1, Encoding: Base64, role: legacy},
		},
		ID: list("body.event_id"), Type: list("body.type"), TimeLimit: 10 * second, secret: "the subscription's signature key",
	},
	{
		Name: "zoom", Detect: list("header.X-Zm-Signature", "header.X-Zm-Request-Timestamp"),
		Signatures: one(Signature{Header: "X-Zm-Signature", Prefix: "v0=", Signed: "v0:{timestamp}:{body}", Timestamp: "header.X-Zm-Request-Timestamp"}),
		Type:       list("body.event"), TimeLimit: 3 * second, Handshake: "endpoint.url_validation", signed: zoomValidation, secret: "the Secret Token",
	},
	{
		Name: "linear", Detect: list("header.Linear-Signature", "header.Linear-Delivery"),
		Signatures: one(Signature{Header: "Linear-Signature", Timestamp: "body.webhookTimestamp", TimeFormat: UnixMillis, Window: time.Minute}),
		ID:         list("header.Linear-Delivery"), Type: list("header.Linear-Event", "body.type"), Refine: "body.action", TimeLimit: 5 * second,
	},
	{
		Name: "hubspot", Detect: list("header.X-HubSpot-Signature-v3", "header.X-HubSpot-Request-Timestamp", "header.X-HubSpot-Signature"),
		Signatures: []Signature{
			{
				Header: "X-HubSpot-Signature-v3", Signed: "{method}{url-decoded}{body}{timestamp}", Encoding: Base64,
				Timestamp: "header.X-HubSpot-Request-Timestamp", TimeFormat: UnixMillis, Window: usualWindow,
			},
			{Header: "X-HubSpot-Signature", Algorithm: secretFirst, role: legacy, when: has("header.X-HubSpot-Signature-Version=v1")},
			{Header: "X-HubSpot-Signature", Signed: "{method}{url}{body}", Algorithm: secretFirst, role: legacy, when: has("header.X-HubSpot-Signature-Version=v2")},
		},
		Type: list("body.*.subscriptionType"), key: list("body.*.eventId,body.*.portalId,body.*.subscriptionId,body.*.occurredAt"),
		TimeLimit: 5 * second, secret: "the app's client secret",
	},
	{
		Name: "mux", Detect: list("header.Mux-Signature"), Signatures: stamped("Mux-Signature", "t=", "v1=", usualWindow),
		ID: list("body.id"), Type: list("body.type"), TimeLimit: 5 * second,
	},
	{
		Name: "vercel", Detect: list("header.X-Vercel-Signature"), Signatures: plain("X-Vercel-Signature", SHA1, Hex),
		ID: list("body.id"), Type: list("body.type"), TimeLimit: 30 * second, Unconfirmed: true,
	},
	{
		Name: "sentry", Detect: list("header.Sentry-Hook-Resource", "header.Sentry-Hook-Signature", "header.Sentry-App-Signature"),
		Signatures: []Signature{{Header: "Sentry-Hook-Signature"}, {Header: "Sentry-App-Signature"}},
		Type:       list("header.Sentry-Hook-Resource"), Refine: "body.action", TimeLimit: second, secret: "the integration's Client Secret",
	},
	{
		Name: "pagerduty", Detect: list("header.X-PagerDuty-Signature"), Signatures: one(Signature{Header: "X-PagerDuty-Signature", Separator: ",", Prefix: "v1="}),
		ID: list("header.X-Webhook-Id", "body.event.id"), Type: list("body.event.event_type"), Reply: Reply{Status: 202}, TimeLimit: 5 * second,
	},
	{
		Name: "typeform", Detect: list("header.Typeform-Signature"), Signatures: one(Signature{Header: "Typeform-Signature", Prefix: "sha256=", Encoding: Base64}),
		ID: list("body.event_id"), Type: list("body.event_type"), TimeLimit: 30 * second, Unconfirmed: true,
	},
	{
		Name: "woocommerce", Detect: list("header.X-WC-Webhook-Topic", "header.X-WC-Webhook-Signature"),
		Signatures: one(Signature{Header: "X-WC-Webhook-Signature", Encoding: Base64, Key: keyUnescaped}),
		Type:       list("header.X-WC-Webhook-Topic"), TimeLimit: 60 * second, Handshake: "webhook_id", unsigned: wooPing, Unconfirmed: true,
	},
	{
		Name: "xero", Detect: list("header.X-Xero-Signature"), Signatures: plain("X-Xero-Signature", SHA256, Base64),
		Type:      list("body.events.*.eventCategory,body.events.*.eventType"),
		key:       list("body.events.*.tenantId,body.events.*.resourceId,body.events.*.eventCategory,body.events.*.eventType,body.events.*.eventDateUtc"),
		TimeLimit: 5 * second, Handshake: "intent to receive", signed: xeroIntent, Unconfirmed: true, secret: "the webhook key",
	},
	{
		Name: "razorpay", Detect: list("header.X-Razorpay-Signature", "header.X-Razorpay-Event-Id"), Signatures: plain("X-Razorpay-Signature", SHA256, Hex),
		ID: list("header.X-Razorpay-Event-Id"), Type: list("body.event"), TimeLimit: 5 * second,
	},
	{
		Name: "paystack", Detect: list("header.X-Paystack-Signature"), Signatures: plain("X-Paystack-Signature", SHA512, Hex),
		Type: list("body.event"), key: list("body.event,body.data.id,body.data.status?,body.data.updated_at?", "body.event,body.data.reference,body.data.status?"),
		TimeLimit: 30 * second, secret: "the account's secret API key, sk_…", secretPrefix: "sk_",
	},
	{
		Name: "twitch", Detect: list("header.Twitch-Eventsub-Message-Id"),
		Signatures: one(Signature{
			Header: "Twitch-Eventsub-Message-Signature", Prefix: "sha256=", Signed: "{header.Twitch-Eventsub-Message-Id}{timestamp}{body}",
			Timestamp: "header.Twitch-Eventsub-Message-Timestamp", TimeFormat: RFC3339, Window: 10 * time.Minute,
		}),
		ID: list("header.Twitch-Eventsub-Message-Id"), Type: list("header.Twitch-Eventsub-Subscription-Type"),
		Handshake: "webhook_callback_verification", signed: twitchChallenge,
	},
	{
		Name: "zendesk", Detect: list("header.X-Zendesk-Webhook-Signature", "header.X-Zendesk-Webhook-Invocation-Id"),
		Signatures: one(Signature{
			Header: "X-Zendesk-Webhook-Signature", Signed: "{timestamp}{body}", Encoding: Base64,
			Timestamp: "header.X-Zendesk-Webhook-Signature-Timestamp", TimeFormat: RFC3339,
		}),
		ID: list("header.X-Zendesk-Webhook-Invocation-Id"), Type: list("body.type"), TimeLimit: 12 * second, Unconfirmed: true,
	},
	{
		Name: "docusign", Detect: list("header.X-DocuSign-Signature-1"), Signatures: plain("X-DocuSign-Signature-"+numbered, SHA256, Base64),
		Type: list("body.event"), key: list("body.event,body.data.envelopeId,body.data.recipientId?,body.generatedDateTime?"),
		TimeLimit: 100 * second, secret: "a Connect HMAC key",
	},
	{
		Name: "dropbox", Detect: list("header.X-Dropbox-Signature"), Signatures: plain("X-Dropbox-Signature", SHA256, Hex),
		EqualBodiesDiffer: true, TimeLimit: 10 * second, Handshake: "challenge", unsigned: dropboxChallenge, secret: "the App secret",
	},
	{
		Name: "line", Detect: list("header.X-Line-Signature"), Signatures: plain("X-Line-Signature", SHA256, Base64),
		ID: list("body.events.*.webhookEventId"), Type: list("body.events.*.type"), TimeLimit: 2 * second, secret: "the channel secret",
	},
	// These two sign with a certificate that would have to be fetched from a URL of the sender's choosing.
	{
		Name: "aws-sns", Detect: list("header.X-Amz-Sns-Message-Type"), ID: list("header.X-Amz-Sns-Message-Id", "body.MessageId"),
		Type: list("header.X-Amz-Sns-Message-Type", "body.Type"), TimeLimit: 15 * second,
	},
	{Name: "paypal", Detect: list("header.PayPal-Transmission-Sig"), ID: list("body.id"), Type: list("body.event_type")},
}
