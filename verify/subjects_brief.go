package verify

// These providers have no evident id, or one that misleads. Their descriptions name
// an event's object and its time, and few of its relations.

// plainSubject describes a provider whose events all name their object in the same way.
func plainSubject(object, name, id string, times ...string) subjectDescription {
	return subjectDescription{rules: []subjectRule{{object: object, name: name, ids: list(id), times: times}}}
}

var (
	cloudflareStreamSubjects = plainSubject("", "{.uid}", ".uid", "{.modified}")
	intercomSubjects         = plainSubject("body.data.item", "{.type}/{.id}", ".id", "{body.created_at}")
	lemonsqueezySubjects     = plainSubject("body.data", "{.type|resource}/{.id}", ".id", "{.attributes.updated_at}")
	lineSubjects             = plainSubject("body.events.*", "message/{.message.id}", ".message.id", "{.timestamp}")
	mailgunSubjects          = plainSubject("body.event-data", "{.message.headers.message-id}", ".message.headers.message-id", "{.timestamp}")
	typeformSubjects         = plainSubject("body.form_response", "{.token}", ".token", "{.submitted_at}")
	xeroSubjects             = plainSubject("body.events.*", "{.resourceId}", ".resourceId", "{.eventDateUtc}")

	woocommerceSubjects = plainSubject("", "{header.X-WC-Webhook-Resource}/{.id} or id/{.id}", ".id", "{.date_modified_gmt}")
	hubspotSubjects     = plainSubject("body.*", "{.subscriptionType|stem}/{.objectId}", ".objectId", "{.occurredAt}")
)

var adyenSubjects = subjectDescription{rules: []subjectRule{{
	object: "body.notificationItems.*.NotificationRequestItem", name: "{.pspReference}", ids: list(".pspReference"),
	parents: list("{.originalReference}"), times: list("{.eventDate}"),
}}}

const bitbucketPull = repo + "#{body.pullrequest.id}"

var bitbucketSubjects = subjectDescription{
	rules: []subjectRule{
		{
			object: "body.comment", name: bitbucketPull + "/comment/{.id}", ids: list(".id"),
			parents: list(bitbucketPull), times: list("{.updated_on}"),
		},
		{object: "body.pullrequest", name: bitbucketPull, ids: list(".id"), times: list("{.updated_on}")},
		{object: "body.push.changes.*.new.target", name: repo + "@{.hash|commit}", ids: list(".hash")},
	},
	related: list(repo),
}

var pagerdutySubjects = subjectDescription{
	rules: []subjectRule{{object: "body.event.data", name: "{.id} or {.incident.id}", ids: list(".id"), parents: list("{.incident.id}")}},
	times: list("{body.event.occurred_at}"),
}

// razorpaySubjects tries the kinds in this order because most payloads also hold a payment.
var razorpaySubjects = subjectDescription{
	rules: []subjectRule{
		{object: "body.payload.refund.entity", name: "{.id}", ids: list(".id"), parents: list("{.payment_id}")},
		{object: "body.payload.dispute.entity", name: "{.id}", ids: list(".id"), parents: list("{.payment_id}")},
		{object: "body.payload.subscription.entity", name: "{.id}", ids: list(".id"), parts: list("{body.payload.payment.entity.id}")},
		{object: "body.payload.order.entity", name: "{.id}", ids: list(".id")},
		{object: "body.payload.*.entity", name: "{.id}", ids: list(".id"), parents: list("{.order_id}")},
	},
	times: list("{body.created_at}"),
}

var telegramSubjects = subjectDescription{rules: []subjectRule{{
	object: "body.*", name: "{.chat.id}/{.message_id}", ids: list(".message_id"), times: list("{.edit_date}", "{.date}"),
}}}

// twitchSubjects leaves out the subscription's id, which is the same in all of its events.
var twitchSubjects = subjectDescription{
	rules: []subjectRule{
		{object: "body.event", name: "{body.subscription.type|stem}/{.id}", ids: list(".id")},
		{object: "body.event", name: "broadcaster/{.broadcaster_user_id}"},
	},
	related: list("broadcaster/{body.event.broadcaster_user_id}"),
	times:   list("{header.Twitch-Eventsub-Message-Timestamp}"),
}

var zendeskSubjects = subjectDescription{
	kind: "{body.type}",
	rules: []subjectRule{
		{on: "zen:event-type:ticket.*", object: "body.detail", name: "ticket/{.id}", ids: list(".id")},
		{object: "body.detail", name: "{body.subject}", ids: list(".id")},
		// The body of a trigger is the user's own template.
		{name: "ticket/{.ticket_id} or ticket/{.ticket.id}", ids: list(".ticket_id", ".ticket.id")},
	},
	times: list("{body.time}"),
}
