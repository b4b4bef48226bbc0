# Paddle Billing.
provider: paddle
run:
  began: <iso_us>
  period: {starts_at: <iso_us>, ends_at: <iso_us +30d>}
  renews: <iso_us +30d>
  customer_id: ctm_01<base32 24>
  address_id: add_01<base32 24>
  subscription_id: sub_01<base32 24>
  transaction_id: txn_01<base32 24>
  line_id: txnitm_01<base32 24>
values:
  headers: {User-Agent: Paddle, Paddle-Version: 1}
  body: {event_id: evt_01<base32 24>, event_type: <type>, occurred_at: <iso_us>, notification_id: ntf_01<base32 24>, data: <object>}
  product_id: pro_01samp1eteac1vb00000000000
  price_id: pri_01samp1em0nth1y00000000000
  monthly: {interval: month, frequency: 1}
  customer: {
    id: <customer_id>, name: Robin Buyer, email: buyer@example.com, locale: en, status: active, marketing_consent: false, custom_data,
    import_meta, created_at: <began>, updated_at: <iso_us>}
  product: {
    id: <product_id>, name: Tea Club, type: standard, description: A new tea every month, tax_category: standard, image_url,
    status: active, custom_data, import_meta, created_at: <began>, updated_at: <began>}
  price: {
    id: <price_id>, product_id: <product_id>, name: Monthly, description: "Tea Club, monthly", type: standard, billing_cycle: <monthly>,
    trial_period, tax_mode: external, unit_price: {amount: "2500", currency_code: EUR}, unit_price_overrides: [],
    quantity: {minimum: 1, maximum: 100}, status: active, custom_data, import_meta, created_at: <began>, updated_at: <began>}
  item: {
    status: active, quantity: 1, recurring: true, created_at: <began>, updated_at: <iso_us>, previously_billed_at: <began>,
    next_billed_at: <renews>, trial_dates, price: <price>, product: <product>}
  subscription: {
    id: <subscription_id>, status: active, customer_id: <customer_id>, address_id: <address_id>, business_id, currency_code: EUR,
    created_at: <began>, updated_at: <iso_us>, started_at: <began>, first_billed_at: <began>, next_billed_at: <renews>, paused_at,
    canceled_at, discount, collection_mode: automatic, billing_details, current_billing_period: <period>, billing_cycle: <monthly>,
    scheduled_change, items: [<item>], custom_data, import_meta}
  sums: {subtotal: "2500", discount: "0", tax: "475", total: "2975"}
  # Paddle knows its fee only once a transaction is completed.
  takings: {fee, earnings}
  totals: {
    <<: <sums>, credit: "0", credit_to_balance: "0", balance: "2975", grand_total: "2975", grand_total_tax: "475", <<: <takings>,
    currency_code: EUR}
  payment: {
    payment_attempt_id: <uuid>, stored_payment_method_id: <uuid>, payment_method_id: paymtd_01<base32 24>, amount: "2975",
    status: captured, error_code, created_at: <began>, captured_at: <iso_us>,
    method_details: {type: card, card: {type: visa, last4: "4242", expiry_month: 12, expiry_year: 2040, cardholder_name: Robin Buyer}}}
  transaction: {
    id: <transaction_id>, status: ready, customer_id: <customer_id>, address_id: <address_id>, business_id, custom_data,
    currency_code: EUR, origin: web, subscription_id, invoice_id, invoice_number, collection_mode: automatic, discount_id,
    billing_details, billing_period, items: [{price_id: <price_id>, price: <price>, quantity: 1, proration}],
    details: {
      tax_rates_used: [{tax_rate: "0.19", totals: <sums>}], totals: <totals>, payout_totals,
      line_items: [{id: <line_id>, price_id: <price_id>, quantity: 1, proration, tax_rate: "0.19", unit_totals: <sums>, totals: <sums>, product: <product>}]},
    payments: [], checkout: {url: "https://shop.example.com/pay?_ptxn=<transaction_id>"}, created_at: <began>, updated_at: <iso_us>,
    billed_at, revised_at}
  billed: {subscription_id: <subscription_id>, billing_period: <period>, billed_at: <began>, invoice_id: inv_01<base32 24>, invoice_number: 325-<digits 5>}
  adjustment: {
    id: adj_01<base32 24>, action: refund, type: full, transaction_id: <transaction_id>, subscription_id: <subscription_id>,
    customer_id: <customer_id>, reason: Ordered by mistake, credit_applied_to_balance: false, currency_code: EUR, status: pending_approval,
    items: [{id: adjitm_01<base32 24>, item_id: <line_id>, type: full, amount: "2975", proration, totals: {subtotal: "2500", tax: "475", total: "2975"}}],
    totals: {subtotal: "2500", tax: "475", total: "2975", fee: "199", retained_fee: "199", earnings: "2301", currency_code: EUR},
    payout_totals, created_at: <began>, updated_at: <iso_us>}

events:
  transaction.*: {object: <transaction>}
  transaction.completed:
    transaction: {status: completed, <<: <billed>, payments: [<payment>]}
    totals: {balance: "0"}
    takings: {fee: "199", earnings: "2301"}
  transaction.created: {transaction: {status: draft, customer_id, address_id}}
  transaction.ready: {}
  transaction.updated: {}
  transaction.billed: {transaction: {status: billed, origin: subscription_recurring, <<: <billed>}}
  transaction.paid: {transaction: {status: paid, billed_at: <began>, payments: [<payment>]}, totals: {balance: "0"}}
  transaction.payment_failed: {transaction: {payments: [<payment>]}, payment: &declined {status: error, error_code: declined, captured_at}}
  transaction.past_due:
    {transaction: {status: past_due, origin: subscription_recurring, <<: <billed>, payments: [<payment>]}, payment: *declined}
  transaction.canceled: {transaction: {status: canceled}}
  subscription.*: {object: <subscription>}
  subscription.created: {subscription: {transaction_id: <transaction_id>}}
  subscription.activated: {}
  subscription.trialing:
    subscription: {status: trialing, first_billed_at}
    item: {status: trialing, previously_billed_at, trial_dates: <period>}
    price: {trial_period: {interval: day, frequency: 30}}
  subscription.updated: {renews, subscription: {scheduled_change: {action: cancel, effective_at: <iso_us +30d>, resume_at}}}
  subscription.past_due: {subscription: {status: past_due}}
  subscription.paused: {renews, period, subscription: {status: paused, paused_at: <iso_us>}, item: {status: inactive}}
  subscription.resumed: {}
  subscription.canceled: {renews, period, subscription: {status: canceled, canceled_at: <iso_us>}}
  adjustment.*: {object: <adjustment>}
  adjustment.created: {}
  adjustment.updated: {adjustment: {status: approved}}
  customer.*: {object: <customer>}
  customer.created: {}
  customer.updated: {customer: {marketing_consent: true}}
  product.*: {object: <product>, product_id: pro_01<base32 24>}
  product.created: {}
  price.*: {object: <price>, price_id: pri_01<base32 24>}
  price.created: {}
