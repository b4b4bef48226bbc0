package diagnose_test

const pythonTrace = `Traceback (most recent call last):
  File "/app/.venv/lib/python3.12/site-packages/web/app.py", line 90, in call
    return view()
  File "/app/views.py", line 7, in pay
    bill(event)
  File "/app/billing.py", line 41, in bill
    plans[name]
  File "/usr/lib/python3.12/collections/__init__.py", line 1014, in __getitem__
    raise KeyError(key)
KeyError: 'plan'
`

// responseCases has a response for each kind of format, and for each way to misread one.
// want is the cause and the summary.
var responseCases = []struct {
	name               string
	status             int
	header, body, want string
}{
	{"Python", 500, "", pythonTrace, "exception | KeyError: 'plan' at billing.py:41"},
	{"Python chain", 500, "", pythonTrace + "\nThen:\n\nTraceback (most recent call last):\n  File \"/app/a.py\", line 2, in f\nshop.models.DoesNotExist: no plan",
		"exception | DoesNotExist: no plan at a.py:2"},
	{"Python in a page", 500, htmlType, "<h1>Sorry</h1><pre>" + pythonTrace + "</pre>", "exception | KeyError: 'plan' at billing.py:41"},
	{"Starlette", 500, htmlType, "<title>Starlette Debugger</title><h2>OSError: full</h2><p>File /app/b.py, line 2</p><p>File /app/a.py, line 9</p>",
		"exception | OSError: full at b.py:2"},
	{"Django", 500, htmlType, "<h1>OSError\n at /hooks/pay</h1><pre>disk &#x27;a&#x27; is full</pre><li>/app/v.py, line 3, in pay</li><td>CSRF token ALLOWED_HOSTS</td>",
		"exception | OSError: disk 'a' is full at v.py:3"},
	{"Node", 500, htmlType, "<pre>TypeError: x is &lt;null&gt;<br> &nbsp;at get (/app/node_modules/orm/i.js:1:1)<br> &nbsp;at file:///app/pay.mjs:12:5</pre>",
		"exception | TypeError: x is <null> at pay.mjs:12"},
	{"Next.js", 500, htmlType, `<html><script type="application/json">{"err":{"name":"TypeError","message":"no id","stack":"TypeError: no id\n at h (webpack-internal:///(api)/./pages/api/pay.ts:8:3)"}}</script>`,
		"exception | TypeError: no id at pay.ts"},
	{"Rails", 500, htmlType, "<h1>KeyError in\n PayController#create</h1><div>no plan</div><p>rack (3.0) lib/rack/a.rb:1:in 'call'</p><p>app/pay.rb:5:in 'create'</p>",
		"exception | KeyError: no plan at pay.rb:5"},
	{"Rails JSON", 500, jsonType, `{"status":500,"error":"Internal Server Error","exception":"#<KeyError: no plan>","traces":{"Application Trace":[{"id":1,"trace":"app/pay.rb:5:in 'create'"}]}}`,
		"exception | KeyError: no plan at pay.rb:5"},
	{"Sinatra", 500, htmlType, "<h1>KeyError at /hooks/pay</h1><h2>no plan</h2><li>file: app.rb</li><li>location: fetch</li><li>line: 3</li>",
		"exception | KeyError: no plan at app.rb:3"},
	{"Laravel JSON", 500, jsonType, `{"message":"no plan","exception":"App\\PlanException","file":"/app/vendor/a/B.php","line":9,"trace":[{"file":"/app/app/Pay.php","line":21}]}`,
		"exception | PlanException: no plan at Pay.php:21"},
	{"class as a heading", 500, htmlType, `<h1>Internal Server Error</h1><span>App\PlanException</span><div>no plan</div><div>app/Pay.php:21</div>`,
		"exception | PlanException: no plan at Pay.php:21"},
	{"trace in a comment", 500, htmlType, "<html><!--\nLogicException: no plan\n#0 /app/Pay.php(21): f()\n--><div id=app></div>",
		"exception | LogicException: no plan at Pay.php:21"},
	{"Spring JSON", 500, jsonType, `{"status":500,"error":"Internal Server Error","trace":"java.lang.IllegalStateException: no plan\n\tat java.base/java.util.Optional.orElseThrow(Optional.java:403)\n\tat shop.Pay.hook(Pay.java:31)","message":"no plan","path":"/hooks/pay"}`,
		"exception | IllegalStateException: no plan at Pay.java:31"},
	{"ASP.NET", 500, "", "System.InvalidOperationException: no plan\r\n   at Shop.Pay.Hook() in C:\\shop\\Pay.cs:line 18\r\n",
		"exception | InvalidOperationException: no plan at Pay.cs:18"},
	{"Go", 500, "", "panic: nil map\n\ngoroutine 1:\n\t/usr/local/go/src/runtime/panic.go:7 +0x1\nmain.pay()\n\t/app/pay.go:14 +0x2", "exception | panic: nil map at pay.go:14"},
	{"Phoenix", 500, "", "# KeyError at POST /hooks/pay\n\nException:\n\n    ** (KeyError) no plan\n        (plug 1.1) lib/plug/a.ex:1: A.b/1\n        (shop 0.1.0) lib/shop/pay.ex:6: Pay.hook/2",
		"exception | KeyError: no plan at pay.ex:6"},
	{"Perl", 500, htmlType, "<nav>Docs</nav><h1>Server Error</h1><pre>no plan at app.pl line 4.</pre>", "exception | no plan at app.pl:4"},
	{"XML", 500, "", `<?xml version="1.0"?><Error><Code>500</Code><Message>no plan</Message></Error>`, "exception | no plan"},
	{"empty 500", 500, "", "", "exception | no detail given (500 Internal Server Error)"},
	{"a bug that names the signature", 500, "", "KeyError: 'signature'", "exception | KeyError: 'signature'"},
	{"a bug that names CSRF", 500, "", "TypeError: req.csrfToken is not a function", "exception | TypeError: req.csrfToken is not a function"},

	{"PHP with 200", 200, htmlType, "{}<br />\n<b>Fatal error</b>:  Uncaught TypeError: no plan in stock in /app/pay.php:3\nStack trace:\n#0 {main}",
		"exception | TypeError: no plan in stock at pay.php:3"},
	{"PHP syntax with 200", 200, "", "\nParse error: unexpected end in /app/pay.php on line 9", "exception | unexpected end at pay.php:9"},
	{"traceback with 200", 200, "", pythonTrace, "exception | KeyError: 'plan' at billing.py:41"},
	{"200 that names an error", 200, "", "Error: none. Fatal error: none. Exception count: 0", "none | "},
	{"200 that echoes a trace", 200, htmlType, `{"issue":"<br>Fatal error: x in /a.php on line 3</b>"}`, "none | "},

	{"pydantic", 422, jsonType, `{"detail":[{"loc":["body","items",0,"sku"],"msg":"is needed"}]}`, "validation | items.0.sku: is needed"},
	{"zod", 400, jsonType, `{"error":{"name":"ZodError","message":"[{\"path\":[\"a\",\"b\"],\"message\":\"Required\"}]"}}`, "validation | a.b: Required"},
	{"map of fields", 422, jsonType, `{"message":"bad data","errors":{"plan":["is blank"],"qty":["is low"]}}`, "validation | plan: is blank; qty: is low"},
	{"fields at the top", 400, jsonType, `{"data":{"email":["is blank"]}}`, "validation | data.email: is blank"},
	{"RFC 9457", 422, jsonType, `{"title":"Not valid","errors":[{"detail":"is low","pointer":"#/data/qty"}]}`, "validation | data.qty: is low"},
	{"Spring fields", 400, jsonType, `{"error":"Bad Request","errors":[{"field":"qty","defaultMessage":"is low"}],"path":"/hooks/pay"}`, "validation | qty: is low"},
	{"list of messages", 400, jsonType, `{"message":["qty must be a number"],"error":"Bad Request"}`, "validation | qty must be a number"},

	{"CSRF", 403, "", "invalid csrf token", "csrf | invalid csrf token"},
	{"419", 419, "", "", "csrf | CSRF check failed"},
	{"challenge", 401, "WWW-Authenticate: Basic", "", "auth | authentication required"},
	{"a JWT's signature", 401, "", "JsonWebTokenError: invalid signature", "auth | authentication required: JsonWebTokenError: invalid signature"},
	{"host", 403, "", "Blocked host: a.test", "host | Blocked host: a.test"},
	{"stock 404", 404, htmlType, "<nav>Sign in</nav><h1>Lost?</h1>", "no-route | no route for POST /hooks/pay"},
	{"the handler's 404", 404, jsonType, `{"error":"no customer cus_1"}`, "unknown | no customer cus_1"},
	{"method", 405, "Allow: GET", "", "method | POST is not allowed on /hooks/pay"},
	{"size", 413, "", "Payload Too Large", "body-limit | body too large"},
	{"type", 415, "", "", "content-type | content type refused"},
	{"signature", 400, jsonType, `{"error":{"message":"HMAC differs"}}`, "signature | signature refused: HMAC differs"},
	{"a secret", 403, "", "Hook secret differs", "signature | signature refused: Hook secret differs"},
	{"nginx's 405", 405, htmlType, "<h1>405 Not Allowed</h1><hr>nginx/1.0", "method | POST is not allowed on /hooks/pay"},
	{"parsed body", 400, "", "payload must be a string", "parsed-body | body parsed before verifying: payload must be a string"},
	{"proxy", 502, htmlType, "<h1>502 Bad Gateway</h1><hr>nginx/1.0", "proxy | a proxy got no response from the handler (502 Bad Gateway)"},
	{"the handler's 502", 502, jsonType, `{"error":"the bank is closed"}`, "exception | the bank is closed"},
	{"TLS port", 400, "", "This port requires TLS.", "tls | the port expects https://: This port requires TLS."},
	{"bare 400", 400, jsonType, `{"statusCode":400,"error":"Bad Request"}`, "unknown | no reason given (400 Bad Request)"},
	{"a server's stock text", 400, htmlType, "<h1>HTTP Status 400 – Bad Request</h1><p>Description The request may be malformed.</p>",
		"unknown | no reason given (400 Bad Request)"},
	{"inner exception", 400, "", "Web.BadHttpRequestException: No body.\n ---> Json.JsonException: id could not be converted.",
		"validation | No body. id could not be converted."},
	{"bare 403", 403, "", "Forbidden", "unknown | no reason given (403 Forbidden)"},
	{"the handler's own reason", 409, "", "already paid", "unknown | already paid"},
}
