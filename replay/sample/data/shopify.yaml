provider: shopify
run:
  began: <iso_offset>
  order_id: <number 13>
  order_number: <number 6>
  line_id: <number 14>
  customer_id: <number 13>
  address_id: <number 13>
  checkout_id: <number 14>
  checkout_token: <hex 32>
  cart_token: <hex 32>
  order_token: <hex 32>
  fulfillment_id: <number 13>
  tracking_number: <digits 20>
  refund_id: <number 12>
  refund_line_id: <number 12>
  sale_id: <number 13>
  refund_transaction_id: <number 13>
values:
  headers:
    User-Agent: Shopify-Captain-Hook
    X-Shopify-Topic: <type>
    X-Shopify-Shop-Domain: <domain>
    X-Shopify-API-Version: 2026-10
    X-Shopify-Webhook-Id: <uuid>
    X-Shopify-Event-Id: <uuid>
    X-Shopify-Triggered-At: <iso_ns>
  domain: example.myshopify.com
  shop_id: 68000000001
  product_id: 8400000000001
  variant_id: 45000000000001
  location_id: 74000000001
  email: buyer@example.com
  money: {shop_money: {amount: "<1>", currency_code: EUR}, presentment_money: {amount: "<1>", currency_code: EUR}}
  address: {
    first_name: Robin, last_name: Buyer, name: Robin Buyer, company, address1: Teestraße 7, address2, city: Berlin, zip: "10115",
    province, province_code, country: Germany, country_code: DE, phone}
  customer_address: {id: <address_id>, customer_id: <customer_id>, <<: <address>, country_name: Germany, default: true}
  short_customer: {
    id: <customer_id>, admin_graphql_api_id: "gid://shopify/Customer/<customer_id>", email: <email>, first_name: Robin,
    last_name: Buyer, phone, state: enabled, note, verified_email: true, multipass_identifier, tax_exempt: false, tax_exemptions: [],
    currency: EUR, created_at: <began>, updated_at: <began>, default_address: <customer_address>}
  customer: {<<: <short_customer>, updated_at: <iso_offset>, addresses: [<customer_address>]}

  # Two teapots at 10.00, tax of 3.80 and shipping of 5.00 make 28.80.
  tax: {title: VAT, rate: 0.19, price: "3.80", price_set: <money 3.80>, channel_liable: false}
  line: {
    id: <line_id>, admin_graphql_api_id: "gid://shopify/LineItem/<line_id>", product_id: <product_id>, variant_id: <variant_id>,
    title: Teapot, variant_title, name: Teapot, sku: TEA-1, vendor: Example Shop, quantity: 2, current_quantity: 2,
    fulfillable_quantity: 2, fulfillment_service: manual, fulfillment_status, grams: 600, gift_card: false, product_exists: true,
    requires_shipping: true, taxable: true, price: "10.00", price_set: <money 10.00>, total_discount: "0.00",
    total_discount_set: <money 0.00>, properties: [], tax_lines: [<tax>], duties: [], discount_allocations: []}
  shipping: {
    title: Standard, code: Standard, source: shopify, price: "5.00", price_set: <money 5.00>, discounted_price: "5.00",
    discounted_price_set: <money 5.00>, tax_lines: [], discount_allocations: []}
  order: {
    id: <order_id>, admin_graphql_api_id: "gid://shopify/Order/<order_id>", name: "#<order_number>", order_number: <order_number>,
    token: <order_token>, cart_token: <cart_token>, checkout_id: <checkout_id>, checkout_token: <checkout_token>, email: <email>,
    contact_email: <email>, phone, created_at: <began>, processed_at: <began>, updated_at: <iso_offset>, closed_at, cancelled_at,
    cancel_reason, confirmed: true, test: true, financial_status: paid, fulfillment_status, currency: EUR, presentment_currency: EUR,
    total_line_items_price: "20.00", total_line_items_price_set: <money 20.00>, total_discounts: "0.00",
    total_discounts_set: <money 0.00>, subtotal_price: "20.00", subtotal_price_set: <money 20.00>, total_tax: "3.80",
    total_tax_set: <money 3.80>, total_shipping_price_set: <money 5.00>, total_price: "28.80", total_price_set: <money 28.80>,
    current_subtotal_price: "20.00", current_total_tax: "3.80", current_total_price: "28.80", total_outstanding: "0.00",
    total_weight: 1200, taxes_included: false, tax_exempt: false, tax_lines: [<tax>], discount_codes: [], discount_applications: [],
    buyer_accepts_marketing: false, customer_locale: en-DE, note, note_attributes: [], tags: "", source_name: web,
    payment_gateway_names: [bogus], order_status_url: "https://<domain>/<shop_id>/orders/<order_token>", customer: <short_customer>,
    billing_address: <address>, shipping_address: <address>, line_items: [<line>], shipping_lines: [<shipping>], fulfillments: [], refunds: []}
  shipped: <iso_offset>
  fulfillment: {
    id: <fulfillment_id>, admin_graphql_api_id: "gid://shopify/Fulfillment/<fulfillment_id>", order_id: <order_id>,
    name: "#<order_number>.1", status: success, shipment_status, service: manual, location_id: <location_id>, created_at: <shipped>,
    updated_at: <iso_offset>, email: <email>, destination: <address>, tracking_company: DHL, tracking_number: <tracking_number>,
    tracking_numbers: [<tracking_number>], tracking_url: "https://track.example.com/<tracking_number>",
    tracking_urls: ["https://track.example.com/<tracking_number>"], receipt: {}, line_items: [<line>]}
  transaction: {
    id: <sale_id>, admin_graphql_api_id: "gid://shopify/OrderTransaction/<sale_id>", order_id: <order_id>, parent_id, kind: sale,
    status: success, amount: "28.80", currency: EUR, gateway: bogus, error_code, source_name: web, test: true, receipt: {},
    created_at: <iso_offset>, processed_at: <iso_offset>}
  refunded: <iso_offset>
  refund: { # one of the two teapots, with its tax
    id: <refund_id>, admin_graphql_api_id: "gid://shopify/Refund/<refund_id>", order_id: <order_id>, created_at: <refunded>,
    processed_at: <refunded>, note: One teapot arrived broken, restock: false, duties: [], order_adjustments: [],
    refund_line_items: [{
      id: <refund_line_id>, line_item_id: <line_id>, location_id, quantity: 1, restock_type: no_restock, subtotal: 10.0,
      subtotal_set: <money 10.00>, total_tax: 1.9, total_tax_set: <money 1.90>, line_item: <line>}],
    transactions: [{
      <<: <transaction>, id: <refund_transaction_id>, admin_graphql_api_id: "gid://shopify/OrderTransaction/<refund_transaction_id>",
      parent_id: <sale_id>, kind: refund, amount: "11.90", created_at: <refunded>, processed_at: <refunded>}]}
  checkout: {
    id: <checkout_id>, token: <checkout_token>, cart_token: <cart_token>, name: "#<checkout_id>", email: <email>, created_at: <began>,
    updated_at: <iso_offset>, completed_at, closed_at, currency: EUR, presentment_currency: EUR, total_line_items_price: "20.00",
    total_discounts: "0.00", subtotal_price: "20.00", total_tax: "3.80", total_price: "28.80", taxes_included: false,
    tax_lines: [<tax>], discount_codes: [], buyer_accepts_marketing: false, note, note_attributes: [], source_name: web,
    abandoned_checkout_url: "https://<domain>/<shop_id>/checkouts/<checkout_token>/recover", customer: <short_customer>,
    billing_address: <address>, shipping_address: <address>, line_items: [<line>], shipping_lines: [<shipping>]}
  product: {
    id: <product_id>, admin_graphql_api_id: "gid://shopify/Product/<product_id>", title: Teapot, handle: teapot,
    body_html: Holds four cups., vendor: Example Shop, product_type: Kitchen, status: active, tags: "", template_suffix,
    published_scope: web, created_at: <began>, updated_at: <iso_offset>, published_at: <began>,
    options: [{id: <number 14>, product_id: <product_id>, name: Title, position: 1, values: [Default Title]}],
    variants: [{
      id: <variant_id>, admin_graphql_api_id: "gid://shopify/ProductVariant/<variant_id>", product_id: <product_id>,
      title: Default Title, price: "10.00", compare_at_price, sku: TEA-1, barcode, position: 1, option1: Default Title, option2,
      option3, taxable: true, inventory_policy: deny, inventory_item_id: <number 14>, inventory_quantity: 40, image_id,
      created_at: <began>, updated_at: <iso_offset>}],
    images: [], image}
  privacy_request: {shop_id: <shop_id>, shop_domain: <domain>, customer: {id: <customer_id>, email: <email>, phone}}

events:
  orders/*: {body: <order>}
  orders/create: {}
  orders/paid: {}
  orders/updated: {order: {tags: gift}}
  orders/fulfilled:
    line: &fulfilled {fulfillment_status: fulfilled, fulfillable_quantity: 0}
    order: {fulfillment_status: fulfilled, fulfillments: [<fulfillment>]}
  orders/cancelled:
    line: {current_quantity: 0, fulfillable_quantity: 0}
    order: {
      cancelled_at: <iso_offset>, cancel_reason: customer, closed_at: <iso_offset>, financial_status: voided,
      current_subtotal_price: "0.00", current_total_tax: "0.00", current_total_price: "0.00"}
  orders/delete: {body: <deleted>, deleted: {id: <order_id>}}
  order_transactions/*: {body: <transaction>}
  order_transactions/create: {}
  fulfillments/*: {body: <fulfillment>, line: *fulfilled}
  fulfillments/create: {}
  fulfillments/update: {fulfillment: {shipment_status: delivered}}
  refunds/*: {body: <refund>, line: {current_quantity: 1}}
  refunds/create: {}
  checkouts/*: {body: <checkout>}
  checkouts/create: {}
  checkouts/update: {}
  products/*: {body: <product>, product_id: <number 13>, variant_id: <number 14>}
  products/create: {}
  products/update: {}
  products/delete: {body: <deleted>, deleted: {id: <product_id>}}
  customers/*: {body: <customer>}
  customers/create: {}
  customers/update: {customer: {note: Prefers green tea}}
  customers/data_request: {body: <privacy_request>, privacy_request: {orders_requested: [<order_id>], data_request: {id: <number 9>}}}
  customers/redact: {body: <privacy_request>, privacy_request: {orders_to_redact: [<order_id>]}}
  shop/redact: {body: <privacy_request>, shop_id: <number 11>, privacy_request: {customer: <omit>}}
  app/uninstalled:
    shop_id: <number 11>
    body: {
      id: <shop_id>, name: Example Shop, email: owner@example.com, domain: shop.example.com, myshopify_domain: <domain>,
      shop_owner: Sam Seller, country_code: DE, currency: EUR, iana_timezone: Europe/Berlin, plan_name: basic, primary_locale: en,
      created_at: <iso_offset -90d>, updated_at: <iso_offset>}

scenarios:
  order:
    about: An order is paid, shipped, and partly refunded
    steps:
      - {type: orders/create, once: {order: {financial_status: pending, total_outstanding: "28.80"}}}
      - {type: order_transactions/create}
      - {type: orders/paid}
      - {type: fulfillments/create, keep: {shipped: <iso_offset>, line: *fulfilled}}
      - {type: orders/fulfilled}
      - {type: fulfillments/update, keep: {fulfillment: {shipment_status: delivered, updated_at: <iso_offset>}}}
      - {type: refunds/create, keep: {refunded: <iso_offset>, line: {current_quantity: 1}}}
      - type: orders/updated
        once:
          order: {
            tags: "", financial_status: partially_refunded, fulfillment_status: fulfilled, fulfillments: [<fulfillment>],
            refunds: [<refund>], current_subtotal_price: "10.00", current_total_tax: "1.90", current_total_price: "16.90"}
