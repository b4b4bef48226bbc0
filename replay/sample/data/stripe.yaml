# Snapshot events, in the API version of the stripe package that the tests use.
provider: stripe
run:
  began: <unix>
  signed_up: <unix>
  period_start: <unix>
  period_end: <unix +30d>
  customer_id: cus_<alnum 14>
  subscription_id: sub_1<alnum 23>
  item_id: si_<alnum 14>
  invoice_id: in_1<alnum 23>
  invoice_number: <upper 8>-0001
  line_id: il_1<alnum 23>
  invoice_payment_id: inpay_1<alnum 23>
  session_id: cs_test_a1<alnum 56>
  intent_id: pi_3<alnum 23>
  client_secret: <intent_id>_secret_<alnum 25>
  charge_id: ch_3<alnum 23>
  charge_transaction_id: txn_3<alnum 23>
  method_id: pm_1<alnum 23>
  refund_id: re_3<alnum 23>
  refund_transaction_id: txn_3<alnum 23>
  dispute_id: dp_1<alnum 23>
values:
  format: indented
  headers:
    Content-Type: application/json; charset=utf-8
    User-Agent: Stripe/1.0 (+https://stripe.com/docs/webhooks)
    Accept: "*/*; q=0.5, application/xml"
    Cache-Control: no-cache
  body:
    id: evt_1<alnum 23>
    object: event
    api_version: 2026-12-16.endive
    created: <unix>
    data: {object: <object>, previous_attributes: <previous>}
    livemode: false
    pending_webhooks: 1
    request: {id, idempotency_key}
    type: <type>
  previous: <omit>

  # The catalog's ids are fixed, so that a handler can map them to a plan.
  price_id: price_1SampleMonthlyTeaClub000
  product_id: prod_SampleTeaClub0
  amount: 2500
  email: buyer@example.com
  name: Robin Buyer
  address: {city: Berlin, country: DE, line1: Teestraße 7, line2, postal_code: "10115", state}
  billing_details: {address: <address>, email: <email>, name: <name>, phone, tax_id}
  card_checks: {address_line1_check: pass, address_postal_code_check: pass, cvc_check: pass}
  declined: {type: card_error, code: card_declined, decline_code: insufficient_funds, message: Your card has insufficient funds.}
  authenticate: {type: use_stripe_sdk, use_stripe_sdk: {}}

  customer: {
    id: <customer_id>, object: customer, address: <address>, balance: 0, created: <signed_up>, currency: eur, default_source,
    delinquent: false, description, email: <email>, invoice_prefix: <upper 8>,
    invoice_settings: {custom_fields, default_payment_method, footer, rendering_options},
    livemode: false, metadata: {}, name: <name>, phone, preferred_locales: [], shipping, tax_exempt: none, test_clock}
  product: {
    id: <product_id>, object: product, active: true, created: <signed_up>, default_price, description: A new tea every month,
    images: [], livemode: false, marketing_features: [], metadata: {}, name: Tea Club, package_dimensions, shippable,
    statement_descriptor, tax_code, tax_details, type: service, unit_label, updated: <unix>, url}
  price: {
    id: <price_id>, object: price, active: true, billing_scheme: per_unit, created: <signed_up>, currency: eur, custom_unit_amount,
    livemode: false, lookup_key: tea_club_monthly, metadata: {}, nickname, product: <product_id>,
    recurring: {interval: month, interval_count: 1, meter, trial_period_days, usage_type: licensed},
    tax_behavior: unspecified, tiers_mode, transform_quantity, type: recurring, unit_amount: <amount>, unit_amount_decimal: "<amount>"}
  plan: {
    id: <price_id>, object: plan, active: true, amount: <amount>, amount_decimal: "<amount>", billing_scheme: per_unit,
    created: <signed_up>, currency: eur, interval: month, interval_count: 1, livemode: false, metadata: {}, meter, nickname,
    product: <product_id>, tiers_mode, transform_usage, trial_period_days, usage_type: licensed}
  coupon: {
    id: <alnum 8>, object: coupon, amount_off, created: <began>, currency, duration: once, duration_in_months, livemode: false,
    max_redemptions, metadata: {}, name: Welcome, percent_off: 20, redeem_by, times_redeemed: 0, valid: true}
  discount: {
    id: di_1<alnum 23>, object: discount, checkout_session, customer: <customer_id>, customer_account, end, invoice, invoice_item,
    promotion_code, source: {coupon: <alnum 8>, type: coupon}, start: <began>, subscription: <subscription_id>, subscription_item}

  session: {
    id: <session_id>, object: checkout.session, adaptive_pricing, after_expiration, allow_promotion_codes,
    allowed_payment_method_types, amount_subtotal: <amount>, amount_total: <amount>,
    automatic_tax: {enabled: false, liability, provider, status}, billing_address_collection,
    cancel_url: "https://shop.example.com/basket", client_reference_id: "1042", client_secret, collected_information, consent,
    consent_collection, created: <began>, currency: eur, currency_conversion, custom_fields: [],
    custom_text: {after_submit, shipping_address, submit, terms_of_service_acceptance},
    customer: <customer_id>, customer_account, customer_creation,
    customer_details: {address: <address>, business_name, email: <email>, individual_name, name: <name>, phone, tax_exempt: none, tax_ids: []},
    customer_email, discounts: [], expires_at: <unix +1d>, integration_identifier, invoice, invoice_creation, livemode: false, locale,
    managed_payments, metadata: {order: "1042"}, mode: payment, origin_context, payment_intent: <intent_id>, payment_link,
    payment_method_collection: always, payment_method_configuration_details, payment_method_options: {},
    payment_method_types: [card], payment_status: paid, permissions, recovered_from, saved_payment_method_options, setup_intent,
    shipping_address_collection, shipping_cost, shipping_options: [], status: complete, submit_type, subscription,
    success_url: "https://shop.example.com/thanks", total_details: {amount_discount: 0, amount_shipping: 0, amount_tax: 0},
    ui_mode: hosted_page, url, wallet_options}

  subscription: {
    id: <subscription_id>, object: subscription, application, application_fee_percent,
    automatic_tax: {disabled_reason, enabled: false, liability}, billing_cycle_anchor: <signed_up>, billing_cycle_anchor_config,
    billing_mode: {flexible, type: classic}, billing_schedules: [], billing_thresholds, cancel_at, cancel_at_period_end: false,
    canceled_at, cancellation_details: <not_canceled>, collection_method: charge_automatically, created: <signed_up>, currency: eur,
    customer: <customer_id>, customer_account, days_until_due, default_payment_method: <method_id>, default_source,
    default_tax_rates: [], description, discounts: [], ended_at,
    invoice_settings: {account_tax_ids, custom_fields, description, footer, issuer: {type: self}},
    items: {object: list, data: [<item>], has_more: false, url: "/v1/subscription_items?subscription=<subscription_id>"},
    latest_invoice: <invoice_id>, livemode: false, managed_payments, metadata: {}, next_pending_invoice_item_invoice, on_behalf_of,
    pause_collection, payment_settings, pending_invoice_item_interval, pending_setup_intent, pending_update, schedule,
    start_date: <signed_up>, status: active, test_clock, transfer_data, trial_end,
    trial_settings: {end_behavior: {billing_cycle_anchor, missing_payment_method: pause}}, trial_start}
  not_canceled: {comment, feedback, feedback_option, reason}
  item: {
    id: <item_id>, object: subscription_item, billing_thresholds, created: <signed_up>, current_period_end: <period_end>,
    current_period_start: <period_start>, current_trial, discounts: [], metadata: {}, plan: <plan>, price: <price>, quantity: 1,
    subscription: <subscription_id>, tax_rates: []}

  # Open: finalized, and not yet paid.
  invoice: {
    id: <invoice_id>, object: invoice, account_country: DE, account_name: Example Shop, account_tax_ids, amount_due: <amount>,
    amount_overpaid: 0, amount_paid: 0, amount_remaining: <amount>, amount_shipping: 0, application, attempt_count: 0,
    attempted: false, automatic_tax: {disabled_reason, enabled: false, liability, provider, status}, auto_advance: true,
    automatically_finalizes_at, billing_reason: subscription_cycle, collection_method: charge_automatically, created: <began>,
    currency: eur, custom_fields, customer: <customer_id>, customer_account, customer_address: <address>, customer_email: <email>,
    customer_name: <name>, customer_phone, customer_shipping, customer_tax_exempt: none, customer_tax_ids: [], default_payment_method,
    default_source, default_tax_rates: [], description, discounts: [], due_date, effective_at: <finalized>, ending_balance: 0, footer,
    from_invoice, hosted_invoice_url: "https://invoice.example.com/<invoice_id>",
    invoice_pdf: "https://invoice.example.com/<invoice_id>/pdf", issuer: {type: self}, last_finalization_error, latest_revision,
    lines: {object: list, data: [<line>], has_more: false, url: /v1/invoices/<invoice_id>/lines},
    livemode: false, metadata: {}, next_payment_attempt, number: <invoice_number>, on_behalf_of,
    parent: {quote_details, subscription_details: {metadata: {}, subscription: <subscription_id>}, type: subscription_details},
    payment_settings: {default_mandate, payment_method_options, payment_method_types}, period_end: <period_start>,
    period_start: <signed_up>, post_payment_credit_notes_amount: 0, pre_payment_credit_notes_amount: 0, receipt_number, rendering,
    shipping_cost, shipping_details, starting_balance: 0, statement_descriptor, status: open,
    status_transitions: {finalized_at: <finalized>, marked_uncollectible_at, paid_at, voided_at},
    subtotal: <amount>, subtotal_excluding_tax: <amount>, test_clock, total: <amount>, total_discount_amounts: [],
    total_excluding_tax: <amount>, total_pretax_credit_amounts: [], total_taxes: [], webhooks_delivered_at}
  finalized: <began>
  paid: <unix>
  pricing: {price_details: {price: <price_id>, product: <product_id>}, type: price_details, unit_amount_decimal: "<amount>"}
  line: {
    id: <line_id>, object: line_item, amount: <amount>, currency: eur, description: 1 × Tea Club (at €25.00 / month),
    discount_amounts: [], discountable: true, discounts: [], invoice: <invoice_id>, livemode: false, metadata: {},
    parent: {
      invoice_item_details, type: subscription_item_details,
      subscription_item_details: {invoice_item, proration: false, proration_details, subscription: <subscription_id>, subscription_item: <item_id>}},
    period: {end: <period_end>, start: <period_start>}, pretax_credit_amounts: [], pricing: <pricing>, quantity: 1,
    quantity_decimal: "1", subscription: <subscription_id>, subtotal: <amount>, taxes: []}
  # The only link from an invoice to its payment intent in this API version.
  invoice_payment: {
    id: <invoice_payment_id>, object: invoice_payment, amount_paid: <amount>, amount_requested: <amount>, created: <began>,
    currency: eur, invoice: <invoice_id>, is_default: true, livemode: false,
    payment: {payment_intent: <intent_id>, type: payment_intent}, status: paid, status_transitions: {canceled_at, paid_at: <paid>}}
  invoice_item: {
    id: ii_1<alnum 23>, object: invoiceitem, amount: <amount>, currency: eur, customer: <customer_id>, customer_account, date: <began>,
    description: Tea Club, discountable: true, discounts: [], invoice, livemode: false, metadata: {}, parent,
    period: {end: <began>, start: <began>}, pricing: <pricing>, proration: false, quantity: 1, quantity_decimal: "1", tax_rates: [], test_clock}

  intent: {
    id: <intent_id>, object: payment_intent, allowed_payment_method_types, amount: <amount>, amount_capturable: 0, amount_received: 0,
    application, application_fee_amount, automatic_payment_methods, canceled_at, cancellation_reason, capture_method: automatic,
    client_secret: <client_secret>, confirmation_method: automatic, created: <began>, currency: eur, customer: <customer_id>,
    customer_account, description, excluded_payment_method_types, last_payment_error, latest_charge, livemode: false,
    managed_payments, metadata: <metadata>, next_action, on_behalf_of, payment_method: <method_id>,
    payment_method_configuration_details, payment_method_options: {}, payment_method_types: [card], payment_record, processing,
    receipt_email: <email>, review, setup_future_usage, shipping, source, statement_descriptor, statement_descriptor_suffix,
    status: requires_confirmation, transfer_data, transfer_group}
  for_invoice: {customer_reference, order_reference: <invoice_id>}
  metadata: {order: "1042"}
  charge: {
    id: <charge_id>, object: charge, amount: <amount>, amount_captured: <amount>, amount_refunded: 0, application, application_fee,
    application_fee_amount, balance_transaction: <charge_transaction_id>, billing_details: <billing_details>,
    calculated_statement_descriptor: EXAMPLE SHOP, captured: true, created: <began>, currency: eur, customer: <customer_id>,
    description, disputed: false, failure_balance_transaction, failure_code, failure_message, fraud_details: {}, livemode: false,
    metadata: <metadata>, on_behalf_of,
    outcome: {
      advice_code, network_advice_code, network_decline_code, network_status: approved_by_network, reason, risk_level: normal,
      seller_message: Payment complete., type: authorized},
    paid: true, payment_intent: <intent_id>, payment_method: <method_id>,
    payment_method_details: {
      type: card,
      card: {
        amount_authorized: <amount>, authorization_code, brand: visa, checks: <card_checks>, country: DE,
        electronic_commerce_indicator, exp_month: 12, exp_year: 2040, funding: credit, installments, last4: "4242", mandate,
        network: visa, network_transaction_id, regulated_status: unregulated, three_d_secure, transaction_link_id, wallet}},
    receipt_email: <email>, receipt_number, receipt_url: "https://pay.example.com/receipts/<charge_id>", refunded: false, review,
    shipping, source, source_transfer, statement_descriptor, statement_descriptor_suffix, status: succeeded, transfer_data, transfer_group}
  refund: {
    id: <refund_id>, object: refund, amount: <amount>, application, balance_transaction: <refund_transaction_id>, charge: <charge_id>,
    created: <began>, currency: eur, customer: <customer_id>, customer_account, metadata: {}, payment_intent: <intent_id>,
    payment_method: <method_id>, reason: requested_by_customer, receipt_number, source_transfer_reversal, status: succeeded, transfer_reversal}
  dispute: {
    id: <dispute_id>, object: dispute, amount: <amount>, balance_transactions: [], charge: <charge_id>, created: <began>, currency: eur,
    enhanced_eligibility_types: [],
    evidence: {
      access_activity_log, appeal, billing_address, cancellation_policy, cancellation_policy_disclosure, cancellation_rebuttal,
      customer_communication, customer_email_address: <email>, customer_name: <name>, customer_purchase_ip, customer_signature,
      duplicate_charge_documentation, duplicate_charge_explanation, duplicate_charge_id, enhanced_evidence: {}, product_description,
      receipt, refund_policy, refund_policy_disclosure, refund_refusal_explanation, service_date, service_documentation,
      shipping_address, shipping_carrier, shipping_date, shipping_documentation, shipping_tracking_number, uncategorized_file,
      uncategorized_text},
    evidence_details: {
      due_by: <unix +9d>, enhanced_eligibility: {}, has_evidence: false, past_due: false, submission_count: 0, submission_method: not_submitted},
    intended_submission_method, is_charge_refundable: false, livemode: false, metadata: {}, payment_intent: <intent_id>,
    reason: product_not_received, status: needs_response}
  submitted: {has_evidence: true, submission_count: 1, submission_method: manual}
  fraud_warning: {
    id: issfr_1<alnum 23>, object: radar.early_fraud_warning, actionable: true, charge: <charge_id>, created: <began>,
    fraud_type: made_with_stolen_card, livemode: false, payment_intent: <intent_id>}
  method: {
    id: <method_id>, object: payment_method, allow_redisplay: unspecified, billing_details: <billing_details>, card: <card>,
    created: <began>, customer: <customer_id>, customer_account, livemode: false, metadata: {}, type: card}
  card: {
    brand: visa, checks: <card_checks>, country: DE, display_brand: visa, exp_month: 12, exp_year: 2040, fingerprint: <alnum 16>,
    funding: credit, generated_from, last4: "4242", networks: {available: [visa], preferred}, regulated_status: unregulated,
    three_d_secure_usage: {supported: true}, wallet}
  setup_id: seti_1<alnum 23>
  setup: {
    id: <setup_id>, object: setup_intent, allowed_payment_method_types, application, automatic_payment_methods, cancellation_reason,
    client_secret: <setup_id>_secret_<alnum 31>, created: <began>, customer: <customer_id>, description, excluded_payment_method_types,
    last_setup_error, latest_attempt, livemode: false, mandate, metadata: {}, next_action, on_behalf_of, payment_method,
    payment_method_configuration_details, payment_method_options: {}, payment_method_types: [card], single_use_mandate,
    status: requires_payment_method, usage: off_session}

  payout: {
    id: po_1<alnum 23>, object: payout, amount: <amount>, application_fee, application_fee_amount, arrival_date: <unix +2d>,
    automatic: true, balance_transaction: txn_1<alnum 23>, created: <began>, currency: eur, description: STRIPE PAYOUT,
    destination: ba_1<alnum 23>, failure_balance_transaction, failure_code, failure_message, livemode: false, metadata: {},
    method: standard, original_payout, payout_method, reconciliation_status: completed, reversed_by, source_type: card,
    statement_descriptor, status: pending, trace_id, type: bank_account}
  transfer_id: tr_1<alnum 23>
  transfer: {
    id: <transfer_id>, object: transfer, amount: <amount>, amount_reversed: 0, balance_transaction: txn_1<alnum 23>, created: <began>,
    currency: eur, description, destination: <account_id>, livemode: false, metadata: {},
    reversals: {object: list, data: [], has_more: false, url: /v1/transfers/<transfer_id>/reversals},
    reversed: false, source_transaction, transfer_group}
  account_id: acct_1<alnum 15>
  account: {
    id: <account_id>, object: account, capabilities: {card_payments: active, transfers: active}, charges_enabled: true, country: DE,
    created: <began>, default_currency: eur, details_submitted: true, email: seller@example.com, metadata: {}, payouts_enabled: true,
    requirements: {
      alternatives: [], current_deadline, currently_due: [], disabled_reason, errors: [], eventually_due: [], past_due: [],
      pending_verification: []},
    type: express}
  balance: {
    object: balance, available: [{amount: <amount>, currency: eur, source_types: {card: <amount>}}], livemode: false,
    pending: [{amount: 0, currency: eur, source_types: {card: 0}}]}

events:
  payment_intent.*: {object: <intent>}
  payment_intent.succeeded: {intent: {status: succeeded, amount_received: <amount>, latest_charge: <charge_id>}}
  payment_intent.created: {intent: {status: requires_payment_method, payment_method}}
  payment_intent.processing: {intent: {status: processing, latest_charge: <charge_id>}}
  payment_intent.requires_action: {intent: {status: requires_action, next_action: <authenticate>}}
  payment_intent.amount_capturable_updated:
    intent: {status: requires_capture, capture_method: manual, amount_capturable: <amount>, latest_charge: <charge_id>}
  payment_intent.payment_failed:
    intent: {status: requires_payment_method, payment_method, latest_charge: <charge_id>, last_payment_error: {<<: <declined>, charge: <charge_id>}}
  payment_intent.canceled: {intent: {status: canceled, canceled_at: <unix>, cancellation_reason: abandoned}}

  charge.*: {object: <charge>}
  charge.succeeded: {}
  charge.pending: {charge: {status: pending, paid: false, balance_transaction, receipt_url}}
  charge.captured: {previous: {amount_captured: 0, balance_transaction, captured: false}}
  charge.expired: {charge: {amount_captured: 0, balance_transaction, captured: false}}
  charge.failed:
    charge: {
      status: failed, paid: false, captured: false, amount_captured: 0, balance_transaction, receipt_url,
      failure_code: card_declined, failure_message: Your card has insufficient funds., payment_method_details: {card: {amount_authorized}},
      outcome: {network_status: declined_by_network, reason: insufficient_funds, seller_message: The bank declined the payment., type: issuer_declined}}
  charge.refunded: {charge: {amount_refunded: <amount>, refunded: true}, previous: {amount_refunded: 0, refunded: false}}
  charge.updated: {previous: {balance_transaction, receipt_url}}
  charge.refund.*: {object: <refund>}
  charge.refund.updated: {previous: {status: pending}}
  refund.*: {object: <refund>}
  refund.created: {}
  refund.updated: {previous: {status: pending}}
  refund.failed: {refund: {status: failed, failure_reason: expired_or_canceled_card, failure_balance_transaction: txn_3<alnum 23>}}
  charge.dispute.*: {object: <dispute>}
  charge.dispute.created: {}
  charge.dispute.funds_withdrawn: {}
  charge.dispute.updated: {dispute: {status: under_review, evidence_details: {<<: <submitted>}}, previous: {status: needs_response}}
  charge.dispute.closed: {dispute: {status: lost}, previous: {status: needs_response}}
  charge.dispute.funds_reinstated: {dispute: {status: won, is_charge_refundable: true, evidence_details: {<<: <submitted>}}}
  radar.early_fraud_warning.*: {object: <fraud_warning>}
  radar.early_fraud_warning.created: {}

  checkout.session.*: {object: <session>}
  checkout.session.completed: {}
  checkout.session.expired:
    session: {status: expired, payment_status: unpaid, payment_intent, customer_details, created: <unix -1d>, expires_at: <unix>}
  checkout.session.async_payment_succeeded: {session: {payment_method_types: [sepa_debit]}}
  checkout.session.async_payment_failed: {session: {payment_method_types: [sepa_debit], payment_status: unpaid}}

  customer.*: {object: <customer>}
  customer.created: {}
  customer.updated: {previous: {email: old-address@example.com}}
  customer.deleted: {}
  customer.discount.*: {object: <discount>}
  customer.discount.created: {}
  customer.discount.deleted: {}
  customer.subscription.*: {object: <subscription>}
  customer.subscription.created: {}
  customer.subscription.updated: {previous: {status: incomplete}}
  customer.subscription.deleted:
    subscription: {status: canceled, canceled_at: <unix>, ended_at: <unix>, cancellation_details: {reason: cancellation_requested}}
  customer.subscription.trial_will_end:
    {signed_up: <unix -11d>, period_start: <signed_up>, period_end: <unix +3d>, subscription: {status: trialing, trial_start: <signed_up>, trial_end: <period_end>}}
  customer.subscription.paused:
    {signed_up: <unix -14d>, subscription: {status: paused, default_payment_method, trial_start: <signed_up>, trial_end: <unix>}}
  customer.subscription.resumed: {signed_up: <unix -15d>, subscription: {trial_start: <signed_up>, trial_end: <unix -1d>}}
  customer.subscription.pending_update_applied: {}
  customer.subscription.pending_update_expired: {}

  invoice.*: {object: <invoice>}
  invoice.created: &draft
    finalized:
    invoice: {status: draft, number, ending_balance, hosted_invoice_url, invoice_pdf}
  invoice.upcoming: # a preview, which cannot be retrieved by its id
    invoice_id: upcoming_in_1<alnum 23>
    signed_up: <unix -23d>
    period_start: <unix +7d>
    period_end: <unix +37d>
    finalized:
    invoice: {
      status: draft, billing_reason: upcoming, created: <period_start>, next_payment_attempt: <period_start>, number, ending_balance,
      hosted_invoice_url: <omit>, invoice_pdf: <omit>}
  invoice.finalized: {}
  invoice.finalization_failed:
    finalized:
    invoice: {
      status: draft, number, ending_balance, hosted_invoice_url, invoice_pdf,
      last_finalization_error: {type: invalid_request_error, code: customer_tax_location_invalid, message: The customer's address is too vague to calculate tax.}}
  invoice.updated: {previous: {status: draft, number, effective_at, ending_balance, hosted_invoice_url, invoice_pdf}}
  invoice.sent: {invoice: {collection_method: send_invoice, due_date: <unix +30d>}}
  invoice.will_be_due: {began: <unix -27d>, invoice: {collection_method: send_invoice, due_date: <unix +3d>}}
  invoice.overdue: {began: <unix -33d>, invoice: {collection_method: send_invoice, due_date: <unix -3d>}}
  invoice.paid: &paid
    invoice: {
      status: paid, amount_paid: <amount>, amount_remaining: 0, attempt_count: 1, attempted: true, auto_advance: false,
      status_transitions: {paid_at: <paid>}}
  invoice.payment_succeeded: *paid
  invoice.payment_failed: {invoice: {attempt_count: 1, attempted: true, next_payment_attempt: <unix +3d>}}
  invoice.payment_action_required: {invoice: {attempt_count: 1, attempted: true}}
  invoice.marked_uncollectible:
    invoice: {status: uncollectible, attempt_count: 4, attempted: true, auto_advance: false, status_transitions: {marked_uncollectible_at: <unix>}}
  invoice.voided: {invoice: {status: void, auto_advance: false, status_transitions: {voided_at: <unix>}}}
  invoice.deleted: *draft
  invoice_payment.*: {object: <invoice_payment>}
  invoice_payment.paid: {}
  invoiceitem.*: {object: <invoice_item>}
  invoiceitem.created: {}
  invoiceitem.deleted: {}

  payment_method.*: {object: <method>}
  payment_method.attached: {}
  payment_method.updated: {method: {metadata: {label: work}}, previous: {metadata: {}}}
  payment_method.automatically_updated: {previous: {card: {<<: <card>, exp_year: 2036}}}
  payment_method.detached: {method: {customer}, previous: {customer: <customer_id>}}
  setup_intent.*: {object: <setup>}
  setup_intent.created: {}
  setup_intent.requires_action: {setup: {status: requires_action, payment_method: <method_id>, next_action: <authenticate>}}
  setup_intent.succeeded: {setup: {status: succeeded, payment_method: <method_id>, latest_attempt: setatt_1<alnum 23>}}
  setup_intent.setup_failed: {setup: {last_setup_error: <declined>, latest_attempt: setatt_1<alnum 23>}}
  setup_intent.canceled: {setup: {status: canceled, cancellation_reason: abandoned}}

  product.*: {object: <product>, product_id: prod_<alnum 14>}
  product.created: {}
  product.updated: {previous: {name: Tea of the Month}}
  product.deleted: {product: {active: false}}
  price.*: {object: <price>, price_id: price_1<alnum 23>}
  price.created: {}
  price.updated: {previous: {lookup_key}}
  price.deleted: {price: {active: false}}
  plan.*: {object: <plan>, price_id: price_1<alnum 23>}
  plan.created: {}
  coupon.*: {object: <coupon>}
  coupon.created: {}
  coupon.updated: {previous: {name}}
  coupon.deleted: {coupon: {valid: false}}

  payout.*: {object: <payout>}
  payout.created: {}
  payout.updated: {payout: {status: in_transit}, previous: {status: pending}}
  payout.paid: {payout: {status: paid, arrival_date: <unix>}}
  payout.failed:
    payout: {status: failed, failure_code: account_closed, failure_message: The bank account is closed., failure_balance_transaction: txn_1<alnum 23>}
  payout.canceled: {payout: {status: canceled}}
  transfer.*: {object: <transfer>}
  transfer.created: {}
  account.*: {object: <account>, body: {account: <account_id>}}
  account.updated: {previous: {charges_enabled: false, details_submitted: false, payouts_enabled: false}}
  balance.*: {object: <balance>}
  balance.available: {}

scenarios:
  subscription:
    about: A customer subscribes, pays, and later cancels
    steps:
      - type: customer.subscription.created
        keep: {invoice: {billing_reason: subscription_create}, intent: {payment_details: <for_invoice>}}
        once: {subscription: {status: incomplete}}
      - {type: invoice.created}
      - {type: invoice.finalized, keep: {finalized: <unix>}}
      - {type: charge.succeeded, once: {metadata: {order: <omit>}}}
      - {type: payment_intent.succeeded, once: {metadata: {order: <omit>}}}
      - {type: invoice.paid, keep: {paid: <unix>}}
      - {type: invoice.payment_succeeded}
      - {type: invoice_payment.paid}
      - {type: customer.subscription.updated}
      - type: checkout.session.completed
        once: {session: {mode: subscription, subscription: <subscription_id>, invoice: <invoice_id>, payment_intent}}
      - type: customer.subscription.updated
        once:
          subscription: {cancel_at_period_end: true, cancel_at: <period_end>, canceled_at: <unix>, cancellation_details: {reason: cancellation_requested}}
          previous: {status: <omit>, cancel_at_period_end: false, cancel_at, canceled_at, cancellation_details: <not_canceled>}
      - {type: customer.subscription.deleted}
  failed-payment:
    about: A renewal is declined, and a retry succeeds
    steps:
      - type: customer.subscription.updated
        keep: {signed_up: <unix -30d>, intent: {payment_details: <for_invoice>}}
        once:
          previous:
            status: <omit>
            latest_invoice: in_1<alnum 23>
            items: {
              object: list, data: [{<<: <item>, current_period_start: <signed_up>, current_period_end: <period_start>}],
              has_more: false, url: "/v1/subscription_items?subscription=<subscription_id>"}
      - {type: invoice.created}
      - {type: invoice.finalized, keep: {finalized: <unix>}}
      - {type: charge.failed, once: {metadata: {order: <omit>}}}
      - {type: payment_intent.payment_failed, once: {metadata: {order: <omit>}}}
      - {type: invoice.payment_failed}
      - {type: customer.subscription.updated, once: {subscription: {status: past_due}, previous: {status: active}}}
      - {type: charge.succeeded, keep: {charge_id: ch_3<alnum 23>, charge: {created: <unix>}}, once: {metadata: {order: <omit>}}}
      - {type: payment_intent.succeeded, once: {metadata: {order: <omit>}}}
      - {type: invoice.paid, keep: {paid: <unix>, invoice: {attempt_count: 2}}}
      - {type: invoice.payment_succeeded}
      - {type: invoice_payment.paid}
      - {type: customer.subscription.updated, once: {previous: {status: past_due}}}
  refund:
    about: A payment succeeds, and is refunded in two parts
    steps:
      - {type: payment_intent.created}
      - {type: charge.succeeded}
      - {type: payment_intent.succeeded}
      - {type: refund.created, keep: {refund: {amount: 1000, created: <unix>}}}
      - {type: charge.refunded, once: {charge: {amount_refunded: 1000, refunded: false}, previous: {refunded: <omit>}}}
      - type: refund.created
        keep: {refund_id: re_3<alnum 23>, refund_transaction_id: txn_3<alnum 23>, refund: {amount: 1500, created: <unix>}}
        once: {refund: {status: pending}}
      - {type: charge.refunded, once: {previous: {amount_refunded: 1000}}}
      - {type: refund.updated}
  dispute:
    about: A payment is disputed, and the dispute is won
    steps:
      - {type: charge.succeeded}
      - {type: payment_intent.succeeded}
      - {type: charge.dispute.created, keep: {dispute: {created: <unix>, evidence_details: {due_by: <unix +9d>}}}}
      - {type: charge.dispute.funds_withdrawn}
      - {type: charge.dispute.updated}
      - type: charge.dispute.closed
        once: {dispute: {status: won, is_charge_refundable: true, evidence_details: {<<: <submitted>}}, previous: {status: under_review}}
      - {type: charge.dispute.funds_reinstated}
