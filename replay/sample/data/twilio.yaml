# A type is the status of a message or of a call.
provider: twilio
values:
  format: form
  headers: {User-Agent: TwilioProxy/1.1, I-Twilio-Idempotency-Token: <uuid>}
  account: AC00000000000000000000000000000000
  ours: "+15005550006"
  theirs: "+15005550001"
  message_id: SM<hex 32>
  message: {MessageSid: <message_id>, SmsSid: <message_id>, AccountSid: <account>, SmsStatus: <type>, ApiVersion: "2010-04-01"}
  incoming: {
    <<: <message>, SmsMessageSid: <message_id>, From: <theirs>, To: <ours>, Body: "Is my order on its way?", NumMedia: 0,
    NumSegments: 1, FromCountry: US, ToCountry: US}
  message_status: {<<: <message>, MessageStatus: <type>, From: <ours>, To: <theirs>}
  call: {
    CallSid: CA<hex 32>, AccountSid: <account>, CallStatus: <type>, ApiVersion: "2010-04-01", Direction: inbound, From: <theirs>,
    To: <ours>, Caller: <theirs>, Called: <ours>, FromCountry: US, ToCountry: US}
  call_status: {
    <<: <call>, Direction: outbound-api, From: <ours>, To: <theirs>, Caller: <ours>, Called: <theirs>,
    CallbackSource: call-progress-events, SequenceNumber: 0, Timestamp: <rfc2822>}
events:
  received: {body: <incoming>}
  queued: {body: <message_status>}
  sent: {body: <message_status>}
  delivered: {body: <message_status>}
  undelivered: {body: <message_status>, message_status: {ErrorCode: 30003}}
  failed: {body: <message_status>, message_status: {ErrorCode: 30008}}
  ringing: {body: <call>} # an incoming call, which waits for TwiML
  initiated: {body: <call_status>}
  in-progress: {body: <call_status>, call_status: {SequenceNumber: 2}}
  completed: {body: <call_status>, call_status: {SequenceNumber: 3, CallDuration: 42, Duration: 1, SipResponseCode: 200}}
  busy: {body: <call_status>, call_status: {SequenceNumber: 2, CallDuration: 0, Duration: 0, SipResponseCode: 486}}
  no-answer: {body: <call_status>, call_status: {SequenceNumber: 2, CallDuration: 0, Duration: 0, SipResponseCode: 487}}
