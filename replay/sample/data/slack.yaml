provider: slack
values:
  headers: {User-Agent: "Slackbot 1.0 (+https://api.slack.com/robots)"}
  team: T0SAMPLE001
  app: A0SAMPLE001
  user: U0SAMPLE001
  bot: U0SAMPLEBOT
  channel: C0SAMPLE001
  token: <alnum 24>
  ts: "<unix>.<digits 6>"
  earlier_ts: "<unix -1d>.<digits 6>"
  trigger: "<number 13>.<number 13>.<hex 32>"
  # This host never resolves, so a handler's later response reaches nobody.
  response_url: https://hooks.slack.invalid/<team>/<number 13>/<alnum 24>

  body: {
    token: <token>, team_id: <team>, context_team_id: <team>, context_enterprise_id, api_app_id: <app>, event: <event>,
    type: event_callback, event_id: Ev0<upper 10>, event_time: <unix>,
    authorizations: [{enterprise_id, team_id: <team>, user_id: <bot>, is_bot: true, is_enterprise_install: false}],
    is_ext_shared_channel: false}
  event: {type: <type>, <<: <details>, event_ts: <ts>}
  details: {}
  message: {user: <user>, ts: <ts>, client_msg_id: <uuid>, text: "Is the build green?", team: <team>, channel: <channel>}
  reaction: {user: <user>, reaction: tada, item: {type: message, channel: <channel>, ts: <earlier_ts>}, item_user: <bot>}
  membership: {user: <user>, channel: <channel>, channel_type: C, team: <team>}

  command: {
    token: <token>, team_id: <team>, team_domain: example, channel_id: <channel>, channel_name: general, user_id: <user>,
    user_name: robin, command: <type>, text: staging, api_app_id: <app>, is_enterprise_install: false, response_url: <response_url>,
    trigger_id: <trigger>}

  interaction:
    payload: {
      type: <type>, token: <token>, api_app_id: <app>, team: {id: <team>, domain: example},
      user: {id: <user>, username: robin, name: robin, team_id: <team>}, is_enterprise_install: false, <<: <details>}
  label: {type: plain_text, text: <1>, emoji: true}
  button: {type: button, action_id: approve, text: <label Approve>, value: staging}
  bot_message: {type: message, user: <bot>, ts: <earlier_ts>, text: "Deploy to staging?", blocks: [{type: actions, block_id: deploy, elements: [<button>]}]}
  view_id: V0<upper 9>
  view: {
    id: <view_id>, team_id: <team>, type: modal, callback_id: deploy, title: <label Deploy>, submit: <label Submit>, close: <label Cancel>,
    blocks: [{type: input, block_id: reason, label: <label Reason>, element: {type: plain_text_input, action_id: text}}],
    state: {values: {reason: {text: {type: plain_text_input, value: The basket is fixed}}}}, private_metadata: "",
    hash: "<unix>.<alnum 8>", clear_on_close: false, notify_on_close: true, root_view_id: <view_id>, previous_view_id, app_id: <app>,
    external_id: "", bot_id: B0SAMPLE001}

events:
  app_mention: {details: {<<: <message>, text: "<@<bot>> is the build green?"}}
  message: {details: {<<: <message>, channel_type: channel}}
  reaction_added: {details: <reaction>}
  reaction_removed: {details: <reaction>}
  member_joined_channel: {details: <membership>}
  member_left_channel: {details: <membership>}
  app_home_opened: {details: {user: <user>, channel: D0SAMPLE001, tab: home}}
  app_uninstalled: {}
  tokens_revoked: {details: {tokens: {oauth: [<user>], bot: [<bot>]}}}
  url_verification: {body: <challenge>, challenge: {token: <token>, challenge: <alnum 52>, type: <type>}}

  /*: {format: form, body: <command>}
  /deploy: {}

  block_actions:
    format: form
    body: <interaction>
    details: {
      trigger_id: <trigger>, response_url: <response_url>, channel: {id: <channel>, name: general}, message: <bot_message>,
      container: {type: message, message_ts: <earlier_ts>, channel_id: <channel>, is_ephemeral: false}, state: {values: {}},
      actions: [{<<: <button>, block_id: deploy, action_ts: <ts>}]}
  view_submission: {format: form, body: <interaction>, details: {trigger_id: <trigger>, view: <view>, response_urls: []}}
  view_closed: {format: form, body: <interaction>, details: {view: <view>, is_cleared: false}}
  shortcut: {format: form, body: <interaction>, details: {callback_id: deploy, trigger_id: <trigger>, action_ts: <ts>}}
  message_action:
    format: form
    body: <interaction>
    details: {
      callback_id: deploy, trigger_id: <trigger>, response_url: <response_url>, action_ts: <ts>, message_ts: <earlier_ts>,
      channel: {id: <channel>, name: general}, message: <bot_message>}
