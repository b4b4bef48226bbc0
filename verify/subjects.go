package verify

import (
	"strconv"
	"strings"
)

// subjectDescriptions has the description of each built-in provider that has one, by the
// scheme's name. The others get an evident id as their subject.
var subjectDescriptions = map[string]subjectDescription{
	"stripe":   stripeSubjects,
	"github":   githubSubjects("{header.X-GitHub-Event}"),
	"gitea":    githubSubjects("{header.X-Gitea-Event}"),
	"forgejo":  githubSubjects("{header.X-Forgejo-Event}"),
	"gitlab":   gitlabSubjects,
	"shopify":  shopifySubjects,
	"slack":    slackSubjects,
	"twilio":   twilioSubjects,
	"paypal":   paypalSubjects,
	"paddle":   paddleSubjects,
	"clerk":    svixSubjects,
	"resend":   svixSubjects,
	"svix":     svixSubjects,
	"sendgrid": sendgridSubjects,
	"meta":     metaSubjects,
	"discord":  discordSubjects,
	"square":   squareSubjects,
	"linear":   linearSubjects,

	"adyen":             adyenSubjects,
	"bitbucket":         bitbucketSubjects,
	"cloudflare-stream": cloudflareStreamSubjects,
	"hubspot":           hubspotSubjects,
	"intercom":          intercomSubjects,
	"lemonsqueezy":      lemonsqueezySubjects,
	"line":              lineSubjects,
	"mailgun":           mailgunSubjects,
	"pagerduty":         pagerdutySubjects,
	"razorpay":          razorpaySubjects,
	"telegram":          telegramSubjects,
	"twitch":            twitchSubjects,
	"typeform":          typeformSubjects,
	"woocommerce":       woocommerceSubjects,
	"xero":              xeroSubjects,
	"zendesk":           zendeskSubjects,
}

// converters change a field's value in a template. One that returns "" drops the name.
var converters = map[string]func(string) string{
	"commit": shortCommit,
	"branch": func(ref string) string {
		return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/")
	},
	"pull":      pullOfURL,
	"resource":  resourceOfTopic,
	"snowflake": timeOfSnowflake,
	"stem":      func(id string) string { id, _, _ = strings.Cut(id, "."); return id },
	"number": func(id string) string {
		if isDigits(id) {
			return id
		}
		return ""
	},
}

// resourceOfTopic returns "order" for Shopify's topic orders/paid.
func resourceOfTopic(topic string) string {
	resource, _, _ := strings.Cut(topic, "/")
	if stem, found := strings.CutSuffix(resource, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(resource, "s")
}

// timeOfSnowflake returns the Unix time in milliseconds that a Discord id holds.
func timeOfSnowflake(id string) string {
	const discordEpoch, timeShift = 1420070400000, 22
	n, err := strconv.ParseUint(id, 10, 64)
	if err != nil || n>>timeShift == 0 {
		return ""
	}
	return strconv.FormatUint(n>>timeShift+discordEpoch, 10)
}

const (
	stripeObject = "body.data.object"
	// Stripe moved an invoice's subscription in 2025.
	stripeSubscription = "{.subscription} or {.parent.subscription_details.subscription}"
)

var stripeSubjects = subjectDescription{
	kind: "{body.type}",
	rules: []subjectRule{
		{
			on: "customer.subscription.*", object: stripeObject, name: "{.id}", ids: list(".id"),
			parts: list("{.latest_invoice}", "{.pending_setup_intent}", "{.schedule}"),
		},
		{
			on: "checkout.session.*", object: stripeObject, name: "{.id}", ids: list(".id"),
			parents: list("{.subscription}", "{.payment_intent}", "{.setup_intent}"), related: list("{.payment_link}"), parts: list("{.invoice}"),
		},
		{
			on: "invoice.*", object: stripeObject, ids: list(".id"),
			// An upcoming invoice has no id.
			name:    "{.id} or {.subscription}/upcoming or {.parent.subscription_details.subscription}/upcoming",
			parents: list(stripeSubscription),
			parts:   list("{.payment_intent}", "{.charge}", "{.payments.data.*.payment.payment_intent}", "{.payments.data.*.payment.charge}"),
		},
		{
			on: "invoice_payment.*", object: stripeObject, name: "{.id}", ids: list(".id"),
			parents: list("{.invoice}"), parts: list("{.payment.payment_intent}", "{.payment.charge}"),
		},
		{
			on: "payment_intent.*", object: stripeObject, name: "{.id}", ids: list(".id"),
			parents: list("{.invoice}"), related: list("{.payment_details.order_reference}"),
			parts: list("{.latest_charge}", "{.charges.data.*.id}"),
		},
		{
			object: stripeObject, name: "{.id}", ids: list(".id"),
			parents: list("{.charge}", "{.payment_intent}", "{.invoice}", stripeSubscription),
		},
		// A thin event.
		{object: "body.related_object", name: "{.id}", ids: list(".id")},
	},
	related: list("{"+stripeObject+".customer}", "{body.account}"),
	times:   list("{body.created}"),
}

const shopifyResource = "{header.X-Shopify-Topic|resource}/{body.id} or {header.Shopify-Topic|resource}/{body.id}"

var shopifySubjects = subjectDescription{
	kind: "{header.X-Shopify-Topic} or {header.Shopify-Topic}",
	rules: []subjectRule{
		{
			on: "orders/*", name: "order/{.id}", ids: list(".id", ".admin_graphql_api_id", ".order_number", ".token"),
			parts: list("checkout/{.checkout_id}", "refund/{.refunds.*.id}", "fulfillment/{.fulfillments.*.id}"),
		},
		{on: "customers/data_request", name: "data_request/{.data_request.id}", ids: list(".data_request.id")},
		{on: "customers/redact", name: "customer/{.customer.id}", ids: list(".customer.id")},
		{on: "shop/* app/uninstalled", name: "shop/{.shop_id} or shop/{.id}"},
		{object: "body.order_edit", name: "order_edit/{.id}", ids: list(".id"), parents: list("order/{.order_id}")},
		{on: "inventory_levels/*", name: "inventory_level/{.inventory_item_id}@{.location_id}", related: list("inventory_item/{.inventory_item_id}")},
		{
			name: shopifyResource, ids: list(".id", ".admin_graphql_api_id"),
			parents: list("fulfillment/{.fulfillment_id}", "order/{.order_id}"),
		},
	},
	related:     list("customer/{body.customer.id}", "{header.X-Shopify-Shop-Domain} or {header.Shopify-Shop-Domain}"),
	times:       list("{header.X-Shopify-Triggered-At}", "{header.Shopify-Triggered-At}", "{body.updated_at}"),
	deliveryIDs: list("header.X-Shopify-Event-Id", "header.Shopify-Event-Id"),
}

var paddleSubjects = subjectDescription{
	kind: "{body.event_type}",
	rules: []subjectRule{
		{on: "subscription.*", object: "body.data", name: "{.id}", ids: list(".id"), parts: list("{.transaction_id}")},
		{object: "body.data", name: "{.id}", ids: list(".id"), parents: list("{.transaction_id}", "{.subscription_id}")},
	},
	related:     list("{body.data.customer_id}", "{body.data.product_id}"),
	times:       list("{body.occurred_at}"),
	deliveryIDs: list("body.notification_id"),
}

var paypalSubjects = subjectDescription{
	rules: []subjectRule{{
		object: "body.resource", name: "{.id} or {.dispute_id}", ids: list(".id", ".dispute_id"),
		parents: list("{.sale_id}", "{.disputed_transactions.*.seller_transaction_id}", "{.billing_agreement_id}",
			"{.supplementary_data.related_ids.order_id}", "{.parent_payment}"),
		parts: list("{.purchase_units.*.payments.captures.*.id}"),
	}},
	times:       list("{body.create_time}"),
	deliveryIDs: list("header.PayPal-Transmission-Id"),
}

var squareSubjects = subjectDescription{
	rules: []subjectRule{{
		object: "body.data.object.*", name: "{body.data.id}", ids: list("body.data.id"),
		parents: list("{.payment_id}", "{.disputed_payment.payment_id}", "{.subscription_id}", "{.order_id}"), related: list("{.customer_id}"),
	}},
	related: list("{body.merchant_id}"),
	times:   list("{body.created_at}"),
}

// svixSubjects covers Clerk and Resend together, since neither can be told from Svix by its headers.
var svixSubjects = subjectDescription{
	rules: []subjectRule{
		{object: "body.data", name: "{.email_id}", ids: list(".email_id"), related: list("{.broadcast_id}")},
		{object: "body.data", name: "id/{.id|number} or {.id}", ids: list(".id")},
	},
	related: list("{body.data.user_id} or {body.data.public_user_data.user_id}", "{body.data.organization_id} or {body.data.organization.id}",
		"{body.data.audience_id}", "{body.instance_id}"),
	times: list("{body.timestamp}", "{body.created_at}"),
}

var sendgridSubjects = subjectDescription{
	// The part before the first dot is the X-Message-Id that the sending call returned.
	rules: []subjectRule{{object: "body.*", name: "{.sg_message_id|stem}", ids: list(".sg_message_id")}},
	times: list("{body.*.timestamp}"),
}

const metaChange = "body.entry.*.changes.*.value"

var metaSubjects = subjectDescription{
	rules: []subjectRule{
		{object: metaChange + ".messages.*", name: "{.id}", ids: list(".id"), times: list("{.timestamp}")},
		{object: metaChange + ".statuses.*", name: "{.id}", ids: list(".id"), times: list("{.timestamp}")},
		{object: "body.entry.*.messaging.*", name: "{.message.mid}", ids: list(".message.mid"), times: list("{.timestamp}")},
	},
	times: list("{body.entry.*.time}"),
}

const slackEvent = "body.event"

var slackSubjects = subjectDescription{
	rules: []subjectRule{
		{
			object: slackEvent + ".message", name: "{body.event.channel}/{.ts}", ids: list(".ts", ".client_msg_id"),
			parents: list("{body.event.channel}/{.thread_ts}"),
		},
		{
			object: slackEvent, name: "{.channel}/{.deleted_ts}", ids: list(".deleted_ts"),
			parents: list("{.channel}/{.previous_message.thread_ts}"),
		},
		{object: slackEvent, name: "{.channel}/{.ts}", ids: list(".ts", ".client_msg_id"), parents: list("{.channel}/{.thread_ts}")},
		{object: slackEvent, name: "{.item.channel}/{.item.ts}/{.reaction}", parents: list("{.item.channel}/{.item.ts}")},
		{object: slackEvent, name: "{.file_id} or {.file.id}", ids: list(".file_id", ".file.id")},
		{object: slackEvent + ".channel", name: "{.id}", ids: list(".id")},
		{object: slackEvent + ".user", name: "{.id}", ids: list(".id")},
		{object: slackEvent, name: "{.channel}/{.user}"},
		{object: "body.view", name: "{.id}", ids: list(".id"), parents: list("{.root_view_id}")},
		{
			name:    "{.container.channel_id}/{.container.message_ts}/{.actions.*.action_id}",
			parents: list("{.container.channel_id}/{.container.message_ts}"), times: list("{.actions.*.action_ts}"),
		},
		{name: "{.channel.id}/{.message_ts}/{.callback_id}", parents: list("{.channel.id}/{.message_ts}")},
	},
	related: list("{body.event.channel} or {body.event.item.channel} or {body.channel_id} or {body.channel.id}",
		"{body.event.user} or {body.user_id} or {body.user.id}", "{body.team_id} or {body.team.id}"),
	times:       list("{body.event.event_ts}", "{body.event_time}", "{body.action_ts}"),
	deliveryIDs: list("body.trigger_id"),
}

// twilioSubjects leaves out From and To, which are personal data. A GET has its form in the query.
var twilioSubjects = subjectDescription{
	rules: []subjectRule{
		{name: "{.MessageSid} or {.SmsSid} or {query.MessageSid}", ids: list(".MessageSid", ".SmsSid", "query.MessageSid")},
		{name: "{.RecordingSid}", ids: list(".RecordingSid"), parents: list("{.CallSid}")},
		{name: "{.CallSid} or {query.CallSid}", ids: list(".CallSid", "query.CallSid"), parents: list("{.ParentCallSid}"), related: list("{.ConferenceSid}")},
		{name: "{.ConferenceSid}", ids: list(".ConferenceSid")},
	},
	related:     list("{body.AccountSid} or {query.AccountSid}"),
	times:       list("{body.Timestamp}"),
	deliveryIDs: list("header.I-Twilio-Idempotency-Token"),
}

var discordSubjects = subjectDescription{
	kind: "{body.event.type}",
	rules: []subjectRule{
		{on: "ENTITLEMENT_*", object: "body.event.data", name: "entitlement/{.id}", ids: list(".id"), related: list("user/{.user_id}")},
		{on: "APPLICATION_*", object: "body.event.data", name: "authorization/{.user.id}", related: list("user/{.user.id}", "guild/{.guild.id}")},
		{object: "body.event.data", name: "message/{.id}", ids: list(".id"), related: list("channel/{.channel_id}")},
		{
			name: "interaction/{.id}", ids: list(".id"), times: list("{.id|snowflake}"),
			parents: list("interaction/{.message.interaction_metadata.id}"),
		},
	},
	related: list("guild/{body.guild_id}", "channel/{body.channel_id}", "user/{body.member.user.id} or user/{body.user.id}"),
	times:   list("{body.event.timestamp}"),
}

// linearSubjects names an issue by its id, since a comment need not have its identifier.
var linearSubjects = subjectDescription{
	rules: []subjectRule{{
		object: "body.data", name: "{.id}", ids: list(".id", ".identifier"),
		parents: list("{.commentId}", "{.issueId} or {.issue.id}"), related: list("{.teamId}", "{.projectId}"), parts: list("{.identifier}"),
	}},
	related: list("{body.organizationId}"),
	times:   list("{body.createdAt}"),
}
