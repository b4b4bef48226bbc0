provider: resend
values:
  headers: {User-Agent: Svix-Webhooks/1.0, Svix-Id: msg_<alnum 27>}
  body: {created_at: <iso_ms>, data: <object>, type: <type>}
  email: {
    created_at: <iso_ms>, email_id: <uuid>, message_id: "<<hex 24>@mail.example.com>", from: shop@example.com, to: [buyer@example.com],
    subject: Your receipt}
  contact: {
    id: <uuid>, audience_id: <uuid>, segment_ids: [], created_at: <iso_ms>, updated_at: <iso_ms>, email: buyer@example.com,
    first_name: Robin, last_name: Buyer, unsubscribed: false}
events:
  email.*: {object: <email>}
  email.delivered: {}
  email.sent: {}
  email.delivery_delayed: {}
  email.opened: {}
  email.clicked: {email: {click: {ipAddress: 192.0.2.7, link: "https://shop.example.com/orders/1042", timestamp: <iso_ms>, userAgent: Mozilla/5.0}}}
  email.bounced: {email: {bounce: {message: The mailbox does not exist., subType: General, type: Permanent}}}
  email.complained: {}
  email.failed: {email: {failed: {reason: reached_daily_quota}}}
  contact.*: {object: <contact>}
  contact.created: {}
  contact.updated: {contact: {created_at: <iso_ms -7d>, unsubscribed: true}}
  contact.deleted: {contact: {created_at: <iso_ms -7d>}}
