package diagnose

import "strings"

// This file says what an error means. formats.go describes how errors are printed.
// Texts may hold the placeholders of exchange.expand.

const (
	readLog  = "Look in the handler's own log."
	noReason = "no reason given ({status})"
)

// refusals are the statuses with which handlers refuse a signature.
var refusals = []int{400, 401, 403}

// The kinds of failure that more than one rule recognises.
var (
	csrfFailure = rule{cause: CSRF, label: "CSRF check failed", keyword: "csrf",
		fix: "Exempt {path} from CSRF protection. A provider sends no token, and its signature protects the route instead."}
	authFailure = rule{cause: Auth, label: "authentication required", keyword: "auth",
		fix: "Exempt {path} from authentication, since a provider cannot log in. If only this target needs a credential, pass it with -H."}
	signatureFailure = rule{cause: Signature, label: "signature refused", keyword: "signature"}
	hostFailure      = rule{cause: Host, label: "host not allowed", keyword: "host",
		fix: "Add that name to the hosts that the server allows, or send one that it allows with -H 'Host: localhost'."}
	routeFailure = rule{cause: NoRoute, label: "no route for {method} {path}",
		fix: "Add that route, or give the handler's own path in the target, as in -f {address}/PATH. Check also that the port is this project's."}
	methodFailure = rule{cause: Method, label: "{method} is not allowed on {path}",
		fix: "The route accepts {allow}. Make it accept {method}."}
	sizeFailure = rule{cause: BodyLimit, label: "body too large", keyword: "too large",
		fix: "Raise the limit on request bodies in the body parser, or in the proxy in front of the handler."}
	typeFailure = rule{cause: ContentType, label: "content type refused", keyword: "content-type",
		fix: "Make the route accept the event's Content-Type, or change the format in the provider's settings."}
	invalidBody = rule{cause: Validation,
		fix: "Make the handler's schema accept this event. Providers add fields, and often send null."}
	proxyFailure = rule{cause: Proxy, label: "the proxy cannot reach the handler", silent: "a proxy got no response from the handler ({status})",
		fix: "Start the handler behind the proxy at {address}, or pass the handler's own port to -f."}
	crash = rule{cause: Exception, silent: "no detail given ({status})", fix: readLog}
)

// on returns a copy of the rule for the given statuses.
func (r rule) on(statuses ...int) rule {
	r.statuses = statuses
	return r
}

// saying returns a copy of the rule for the given phrases.
func (r rule) saying(phrases ...string) rule {
	r.phrases = phrases
	return r
}

// where returns a copy of the rule with a further condition.
func (r rule) where(when func(exchange, *reading) bool) rule {
	r.when = when
	return r
}

func saysNothing(_ exchange, r *reading) bool { return r.quote() == "" }
func listsFields(_ exchange, r *reading) bool { return r.fields }
func hasRaised(_ exchange, r *reading) bool   { return r.raised() }

// isStockResponse reports whether a server or a framework wrote the response, and not the handler.
func isStockResponse(_ exchange, r *reading) bool { return r.quote() == "" || r.isPage && !r.raised() }

func hasHeader(names ...string) func(exchange, *reading) bool {
	return func(x exchange, _ *reading) bool {
		for _, name := range names {
			if x.d.Headers.Get(name) != "" {
				return true
			}
		}
		return false
	}
}

// responseRules are tried in order. They match the exception and its message, never a whole
// debug page, whose settings and source code mention every kind of middleware.
var responseRules = []rule{
	// Phrases that have one meaning with any status.
	{cause: TLS, label: "the port expects https://", fix: "Use {-f https}.", statuses: []int{400, 426, 497}, phrases: []string{
		"http request to an https server", "sent to https port", "plain http to an ssl", "requires tls", "only speaks https",
	}},
	{cause: ParsedBody, label: "body parsed before verifying", phrases: []string{
		"payload must be provided as a string or a buffer", "provided as a parsed javascript object", "expected payload to be of type string",
		"payload must be a string", "request body was already parsed", "body has already been parsed",
	}, fix: "Verify the raw bytes: put the route before the JSON middleware, or give it a raw body parser such as express.raw()."},
	{cause: Redirect, label: "redirect to {path}/", phrases: []string{"append_slash", "formdataroutingredirect"},
		fix: "Use {-f slash}, and add the final slash at the provider too."},
	csrfFailure.saying("csrf token", "csrf verification", "csrf cookie", "csrf failed", "csrferror", "csrftokenerror", "ebadcsrftoken",
		"authenticitytoken", "tokenmismatchexception", "antiforgery", "anti-forgery", "cross-site post"),
	hostFailure.saying("disallowedhost", "http_host header", "invalid host", "blocked host", "allowedhosts", "allowed_hosts",
		"host not permitted", "host not allowed", "host is not allowed", "untrusted host", "is not trusted. host", "bad host"),
	authFailure.saying("jsonwebtokenerror", "tokenexpirederror", "no authorization token", "authenticationexception"),
	signatureFailure.saying("signatureverification", "webhookverification", "invalidsignature", "invalid signature", "bad signature",
		"signature verification", "signature mismatch", "signature does not match", "no signatures found", "no matching signature",
		"invalid webhook signature", "signatures didn't match", "signatures do not match", "no valid signature", "request validation failed.",
		"outside the tolerance", "timestamp too old", "timestamp too new", "unable to extract timestamp and signatures"),
	sizeFailure.saying("payloadtoolarge", "entity too large", "requestdatatoobig", "request body too large", "posttoolarge",
		"data_upload_max", "maxuploadsize", "requesttoolarge", "exceeded the maximum allowed size"),

	// Statuses that have one meaning.
	methodFailure.on(405),
	methodFailure.on(501).saying("method"),
	sizeFailure.on(413),
	typeFailure.on(415),
	csrfFailure.on(419),
	hostFailure.on(421),
	{cause: Timeout, statuses: []int{408}, label: "the server timed out", fix: readLog},
	proxyFailure.on(520, 521, 522, 523, 524, 525, 526, 527, 530),
	{cause: Proxy, statuses: []int{407}, label: "a proxy wants a password", fix: "Pass the handler's own address to -f."},
	{cause: Unknown, statuses: []int{429}, label: "rate limited", keyword: "limit", fix: "Exempt {path} from the rate limit."},

	// A 404 can also be the handler's own, for a record that it lacks.
	routeFailure.on(404).saying("route", "routing", "cannot post", "cannot put", "cannot get", "cannot patch", "cannot delete", "cannot find any",
		"no static resource", "no endpoint", "no handler", "urlconf", "notfoundhttpexception", "page could not be found", "file not found", "requested url",
		"requested resource", "/ does not exist", "not found: /", "not found: '/", "the path '/"),
	crash.on(404).where(hasRaised),
	{cause: Unknown, statuses: []int{404}, phrases: []string{"matches the given query"}, fix: readLog},
	routeFailure.on(404).where(isStockResponse),

	proxyFailure.on(502, 504).where(isStockResponse),
	proxyFailure.on(5).saying("upstream connect", "no healthy upstream", "upstream request timeout", "upstream server", "no available server",
		"no server is available", "error occurred while trying to proxy", "error occured while trying to proxy", "err_ngrok", "proxy error"), //nolint:misspell // Older http-proxy-middleware spells it so.
	proxyFailure.on(503).where(func(x exchange, r *reading) bool {
		return isStockResponse(x, r) && containsAny(strings.ToLower(x.d.Headers.Get("Server")+r.context), proxyNames)
	}),
	{cause: Unknown, statuses: []int{503}, when: isStockResponse, label: "service unavailable", fix: readLog,
		candidates: []string{"The app is starting, or is in maintenance mode.", "A proxy in front of it has no handler to send to."}},
	{cause: Exception, phrases: []string{"received an instance of object", `"[object object]" is not valid json`, "rawpostdataexception"},
		fix: "Middleware seems to have parsed the body already, and this code needs the raw bytes."},
	crash.on(5),

	// In a refusal, a single word is enough.
	invalidBody.on(400, 422).where(listsFields),
	csrfFailure.saying("csrf", "xsrf", "forgery", "cross-site", "the change you wanted was rejected"),
	authFailure.on(refusals...).saying("jwt", "bearer"),
	signatureFailure.saying("signature", "hmac", "signing secret", "webhook secret", "secret token", "digest mismatch", "verification failed"),
	authFailure.on(401, 403).where(hasHeader("WWW-Authenticate")),
	authFailure.on(refusals...).saying("authenticat", "authorization", "credentials", "api key", "api-key", "api_key", "apikey", "access token",
		"login required", "logged in", "please log in", "please sign in", "need to sign in"),
	signatureFailure.on(401, 403).saying("secret"),
	typeFailure.saying("content-type", "content type", "media type", "mediatype", "unsupported charset"),
	sizeFailure.saying("too large", "too big"),
	invalidBody.on(400, 422).saying("validat", "required", "missing", "must ", "should ", "expected ", "cannot be", "can't be", "not allowed",
		"invalid json", "valid json", "parse", "unmarshal", "deserializ", "decode", "malformed", "unknown field", "is invalid",
		"invalid request payload", "invalid payload", "invalid input", "invalid body", "invalid value", "could not be converted"),
	crash.where(hasRaised),
	{cause: Unknown, statuses: []int{422}, when: saysNothing, silent: noReason, fix: readLog,
		candidates: []string{"The body fails the handler's validation.", "CSRF protection is on for this route, as in Rails."}},
	invalidBody.on(422),
	// A handler that refuses a signature often responds with a bare 401 too.
	authFailure.on(401).where(func(x exchange, r *reading) bool { return x.signature() == nil || r.quote() != "" }),
	{cause: Unknown, statuses: []int{401, 403}, when: saysNothing, silent: noReason, fix: readLog,
		candidates: []string{"Middleware wants a login or a CSRF token, or allows only some addresses."}},
	{cause: Unknown, statuses: []int{400}, when: saysNothing, silent: noReason, fix: readLog,
		candidates: []string{"The handler cannot parse the body, or does not expect this type of event.", "The server does not allow the Host header."}},
}

var proxyNames = []string{"nginx", "openresty", "apache", "caddy", "envoy", "haproxy", "varnish", "traefik", "cloudflare", "awselb"}

// loginPlaces are parts of the address of a login page.
var loginPlaces = []string{
	"login", "log-in", "log_in", "logon", "signin", "sign-in", "sign_in", "/authorize", "/oauth", "/sso", "/saml", "/session/new", "/sessions/new",
}

// errorRules match the error of a delivery that got no response. A label replaces the error.
var errorRules = []rule{
	{cause: NotSent, phrases: []string{"not sent: "}},
	{cause: Down, phrases: []string{"cannot start the command"}, fix: "Check the command's path, and that it is executable."},
	{cause: TLS, phrases: []string{"it speaks tls, with an untrusted"}, label: "the port expects https://, and its certificate is not trusted",
		fix: "Use {-f https}, with --ca-file or --insecure."},
	{cause: TLS, phrases: []string{"it speaks tls", `malformed http response "\x15\x03`}, label: "the port expects https://", fix: "Use {-f https}."},
	{cause: TLS, phrases: []string{"does not speak tls"}, label: "the port expects http://, without TLS", fix: "Use {-f http}."},
	{cause: TLS, phrases: []string{"certificate not trusted", "x509: "}, fix: "Pass the certificate's authority with --ca-file, or use --insecure."},
	{cause: TLS, phrases: []string{"certificate required"}, fix: "hookloupe has no client certificate. Send to a port that needs none."},
	{cause: TLS, phrases: []string{"tls handshake", "tls: "}, fix: "If the port serves plain HTTP, use {-f http}."},
	{cause: Down, phrases: []string{"connection refused", "actively refused"}, label: "connection refused: nothing listens on {address}",
		fix: "Start it, or correct the port in -f."},
	{cause: Down, phrases: []string{"cannot find the host", "cannot connect"}, fix: "Check the address in -f, and that this machine can reach it."},
	{cause: Down, phrases: []string{"too many open files"}},
	{cause: Timeout, phrases: []string{"timeout", "deadline exceeded"}, label: "timeout: no response from the handler",
		fix: "Respond first, and do the work afterwards. If the handler is stopped in a debugger, raise --timeout."},
	{cause: Reset, phrases: []string{"connection closed", "connection reset", "broken pipe", "closed idle connection", "forcibly closed"}, fix: readLog,
		candidates: []string{"The handler crashed or was restarted during the request.", "A container's port is published, but nothing listens inside it."}},
	{cause: Unknown, phrases: []string{"malformed http"}, label: "the port does not speak HTTP", fix: "Check that {address} is the handler, and not another service."},
	{cause: Auth, phrases: []string{"noauth", "wrongpass", "noperm", "access_refused", "accessdenied", "username or password", "credentials"},
		fix: "Check the broker's credentials."},
}
