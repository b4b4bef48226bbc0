provider: clerk
values:
  headers: {User-Agent: Svix-Webhooks/1.0, Svix-Id: msg_<alnum 27>}
  body: {
    data: <object>, event_attributes: {http_request: {client_ip: 192.0.2.7, user_agent: Mozilla/5.0}},
    instance_id: ins_2SampleInstance000000000000, object: event, timestamp: <millis>, type: <type>}
  user_id: user_2<alnum 26>
  email_id: idn_2<alnum 26>
  organization_id: org_2<alnum 26>
  email: member@example.com
  image: https://img.example.com/default.png
  created: <millis>
  user: {
    id: <user_id>, object: user, username, first_name: Robin, last_name: Member, image_url: <image>, has_image: false,
    primary_email_address_id: <email_id>, primary_phone_number_id, primary_web3_wallet_id, password_enabled: true,
    two_factor_enabled: false, totp_enabled: false, backup_code_enabled: false,
    email_addresses: [{
      id: <email_id>, object: email_address, email_address: <email>, linked_to: [],
      verification: {object: verification_otp, status: verified, strategy: email_code, attempts: 1, expire_at: <created>}}],
    phone_numbers: [], web3_wallets: [], organization_memberships, external_accounts: [], enterprise_accounts: [],
    password_last_updated_at: <created>, public_metadata: {}, private_metadata: {}, unsafe_metadata: {}, external_id, last_sign_in_at,
    banned: false, locked: false, deprovisioned: false, lockout_expires_in_seconds, verification_attempts_remaining: 100,
    created_at: <created>, updated_at: <millis>, last_active_at: <millis>, create_organization_enabled: true,
    create_organizations_limit, delete_self_enabled: true, legal_accepted_at, locale, timezone}
  session: {
    id: sess_2<alnum 26>, object: session, client_id: client_2<alnum 26>, user_id: <user_id>, status: active, actor,
    last_active_at: <millis>, expire_at: <millis +7d>, abandon_at: <millis +30d>, created_at: <created>, updated_at: <millis>, user: <user>}
  organization: {
    id: <organization_id>, object: organization, name: Example Shop, slug: example-shop, image_url: <image>, has_image: false,
    max_allowed_memberships: 5, admin_delete_enabled: true, public_metadata: {}, private_metadata: {}, created_by: <user_id>,
    created_at: <created>, updated_at: <millis>}
  membership: {
    id: orgmem_2<alnum 26>, object: organization_membership, role: "org:member", permissions: [], public_metadata: {},
    private_metadata: {}, created_at: <created>, updated_at: <millis>, organization: <organization>,
    public_user_data: {user_id: <user_id>, identifier: <email>, first_name: Robin, last_name: Member, image_url: <image>, has_image: false}}
events:
  user.*: {object: <user>}
  user.created: {}
  user.updated: {created: <millis -7d>, user: {username: robin, last_sign_in_at: <millis>}}
  user.deleted: {object: <deleted>, deleted: {id: <user_id>, object: user, deleted: true}}
  session.*: {object: <session>, user: {last_sign_in_at: <created>}}
  session.created: {}
  session.ended: {session: {status: ended}}
  session.removed: {session: {status: removed}}
  session.revoked: {session: {status: revoked}}
  organization.*: {object: <organization>}
  organization.created: {}
  organization.updated: {created: <millis -7d>}
  organization.deleted: {object: <deleted>, deleted: {id: <organization_id>, object: organization, slug: example-shop, deleted: true}}
  organizationMembership.*: {object: <membership>}
  organizationMembership.created: {}
  organizationMembership.updated: {created: <millis -7d>, membership: {role: "org:admin"}}
  organizationMembership.deleted: {created: <millis -7d>}
