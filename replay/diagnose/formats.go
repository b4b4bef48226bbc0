package diagnose

// This file describes how languages and frameworks print an error. rules.go says what an error means.

const (
	// className is a name that can only be an exception's.
	className = `(?:[\w$]+(?:\.|::|\\))*(?:[A-Z][\w$]*)?(?:Error|Exception)|[A-Z]\w*(?:::[A-Z]\w*)+`
	// anyClass is for a place where the name must be an exception's.
	anyClass    = `(?P<class>(?:[\w$]+(?:\.|::|\\))*[A-Z][\w$]*)`
	knownClass  = `(?P<class>` + className + `)`
	lineMessage = `(?P<message>[^\n]*)`

	tracebackMark = "Traceback (most recent call last):"
)

var wholeClassName = lazyRegexp(`^(?:` + className + `)$`)

func isClassName(text string) bool { return wholeClassName().MatchString(text) }

// debugPageForms are the headings of debug pages, as HTML or as plain text.
var debugPageForms = []form{
	newForm("** (", `^\s*\*\* \(`+anyClass+`\) `+lineMessage),                                 // Phoenix, Plug
	newForm("", `\A`+anyClass+` at (?:[A-Z]+ )?/\S*\n\s*`+lineMessage),                        // Django, Rack, Sinatra
	newForm("", `\A`+anyClass+`\s+in\s+[\w:]+(?:#\w+)?\n\s*(?:Showing .*\n\s*)?`+lineMessage), // Rails
	newForm("", `\A#<`+anyClass+`: ?(?P<message>[^\n]*?)>?(?:\n|\z)`),                         // Ruby's inspect
	newForm("Type: ", `\AType: `+anyClass+`\n(?:Code: .*\n)?Message: `+lineMessage),           // Slim
}

// tracebackForms read the last line of a Python traceback.
var tracebackForms = []form{newForm("", `\A(?P<class>[\w.]+)(?:: `+lineMessage+`|\n|\z)`)}

// crashForms leave no doubt that the program crashed, so they count even with a 2xx status.
// A body that one of them or a traceback can match has one of crashMarks.
var (
	crashMarks = []string{"Fatal error", "Parse error", tracebackMark, "  at ", "\tat "}
	crashForms = []form{
		newForm("Fatal error: ", `\A(?:PHP |\( ! \) )?Fatal error: +(?:Uncaught `+anyClass+`:? )?(?P<message>(?s:.*?)) ?in (?:/|[A-Z]:\\)[^\n]*?\.php(?::| on line )\d`),
		newForm("Parse error: ", `\A(?:PHP |\( ! \) )?Parse error: +(?P<message>.*?) in (?:/|[A-Z]:\\)[^\n]*?\.php on line \d`),
		newForm("", `\A`+knownClass+`: `+lineMessage+`\n\s+at `),
	}
)

var exceptionForms = []form{
	newForm(":in ", `\A\S+:\d+:in [^\n]*?': (?P<message>[^\n]*) \(`+anyClass+`\)`), // Ruby
	newForm("panicked at ", `panicked at \S+\n`+lineMessage),                       // Rust
	newForm("", `(?m)^(?P<class>panic|PANIC): `+lineMessage),                       // Go
	// JavaScript, Java, C#, Ruby and others: "TypeError [CODE]: message".
	newForm("", `(?m)^[ \t]*(?:(?:Uncaught|Unhandled exception\.|Exception in thread "[^"]*"|Message|MESSAGE:|HTTP ERROR \d+|5\d\d) +)?`+
		knownClass+`(?: \[\w+\]| \(\w+\))?:\s+`+lineMessage),
	// A page that has the class as a heading above the message: Laravel, Symfony, Youch.
	newForm("", `(?m)^(?P<class>(?:\w+(?:\.|::|\\))*[A-Z]\w*(?:Error|Exception)|[A-Z]\w*(?:::[A-Z]\w*)+)(?:\n\s*`+lineMessage+`|\z)`),
}

// titleForms read a page's title.
var titleForms = []form{
	newForm("", `\A(?P<message>.+) \([45]\d\d [A-Z][\w ]+\)\z`), // Symfony
}

// messageForms find the reason in an error page that shows no exception.
var messageForms = []form{
	newForm("unexpected error (type=", `status=\d+\)\.\s*`+lineMessage),                 // Spring Boot
	newForm("", `(?m)^(?:Message:?|MESSAGE:|Reason given for failure:)\s+`+lineMessage), // Tomcat, Jetty, Python, Django
	newForm("Page not found (404)", `\A[^\n]*\n(?:Request Method:|`+lineMessage+`)`),    // Django
	newForm(".pl line ", `\A(?P<message>.+) at \S+ line \d+\.`),                         // Perl
	newForm(".pm line ", `\A(?P<message>.+) at \S+ line \d+\.`),
}

// labelledPlace is the file and line at the top of Sinatra's and Rack's pages.
var labelledPlace = lazyRegexp(`(?m)^(?:file:|Ruby) +(\S+\.rb)(?:\nlocation: .*\nline:|: in .*, line) (\d+)`)

// bundledMark is in a frame whose line number is of the compiled code, and not of the user's file.
const bundledMark = "webpack-internal:"

// reversedTraceTitle is the title of a page that begins a Python trace with its innermost frame.
const reversedTraceTitle = "Starlette Debugger"

// lineSeparators come between a source file's name and a line number.
var lineSeparators = []string{":", `", line `, ", line ", "(", " on line ", ":line ", " line ", " (line ", "\nLine: ", " at line "}

var (
	javaScript = &language{libraries: []string{"node_modules", "node:", "(internal/", "/share/nodejs/", "/.next/", "ext:", "/.yarn/", "https://"}}
	jvm        = &language{libraries: []string{
		"java.", "javax.", "jakarta.", "jdk.", "sun.", "kotlin.", "kotlinx.", "scala.", "org.springframework.", "org.apache.", "org.eclipse.",
		"org.hibernate.", "org.glassfish.", "org.jboss.", "org.postgresql.", "io.netty.", "io.undertow.", "io.quarkus.", "io.micronaut.",
		"io.ktor.", "io.vertx.", "reactor.", "com.fasterxml.", "com.google.", "com.stripe.", "com.twilio.",
	}}
	elixir = &language{libraries: []string{
		"deps/", "(elixir ", "(phoenix", "(plug", "(ecto", "(bandit ", "(cowboy ", "(jason ", "(telemetry ", "lib/phoenix/", "lib/plug/",
	}}
)

// languages are keyed by the extension of their source files.
var languages = map[string]*language{
	"js": javaScript, "mjs": javaScript, "cjs": javaScript, "jsx": javaScript, "ts": javaScript, "mts": javaScript, "tsx": javaScript,
	"java": jvm, "kt": jvm, "scala": jvm,
	"ex": elixir, "exs": elixir,
	"py":  {libraries: []string{"site-packages", "dist-packages", "/lib/python", "/Lib/", "/lib64/python"}, innermostLast: true},
	"rb":  {libraries: []string{"/gems/", "/lib/ruby/", "/vendor/", ") lib/", "<internal:"}},
	"php": {libraries: []string{"vendor/", "/share/php/", "/wp-includes/"}},
	"go":  {libraries: []string{"/pkg/mod/", "/vendor/", "/go/src/", "/usr/lib/go", "/libexec/src/", "runtime/", "net/http/"}},
	"cs":  {libraries: []string{"at System.", "at Microsoft.", " /_/"}},
	"rs":  {libraries: []string{"/.cargo/", "/rustc/"}},
	"pl":  {},
	"pm":  {libraries: []string{"/perl5/", "/perl/", "/site_perl/"}},
	"sh":  {},
}

// The keys of JSON errors, in lower case and without punctuation. The most specific come first.
var (
	messageKeys = []string{
		"message", "errormessage", "detail", "errordescription", "msg", "exceptionmessage", "exception", "error", "err", "errors",
		"reason", "description", "details", "statusmessage", "title", "cause",
	}
	classKeys = []string{"exceptiontype", "errortype", "class", "name", "type", "code", "errorcode"}
	traceKeys = []string{"stack", "stacktrace", "trace", "traces", "traceback", "backtrace", "frames", "details"}

	// An object with one of fieldKeys and one of faultKeys is about one field.
	fieldKeys = []string{"loc", "path", "field", "param", "pointer", "instancepath", "datapath", "property", "propertypath", "propertyname", "source", "attr"}
	faultKeys = []string{"msg", "message", "defaultmessage", "errormessage", "detail", "reason", "title", "description", "error", "code"}
	// fieldListKeys hold such objects, and fieldMapKeys may also hold an object whose keys are fields.
	fieldListKeys = []string{"issues", "violations", "invalidparams", "validation", "data", "body"}
	fieldMapKeys  = []string{"errors", "fielderrors", "validationerrors", "modelstate", "fields"}
)

// A message says nothing if, without fillerWords, it is the name of a status or one of
// emptyMessages, or if it begins with one of boilerplateStarts.
var (
	fillerWords   = map[string]bool{"http": true, "error": true, "status": true, "code": true, "oops": true, "an": true, "occurred": true}
	emptyMessages = map[string]bool{
		"server": true, "internal": true, "fail": true, "failed": true, "false": true, "no": true, "response": true, "unknown": true,
		"invalid": true, "invalid request": true, "bad": true, "rejected": true, "denied": true, "access denied": true, "not allowed": true,
		"page not found": true, "payload too large": true, "content too large": true, "unprocessable content": true,
		"something went wrong": true, "internal server": true, "no message available": true, "whitelabel page": true, "report": true,
		"nginx": true, "nginx ubuntu": true, "openresty": true, "cloudflare": true, "forbidden resource": true, "authorization required": true,
	}
	boilerplateStarts = []string{
		"The browser (or proxy) sent a request that", "The server encountered an internal error", "The server could not verify that you",
		"You don't have the permission to access", "You don't have permission to access", "The method is not allowed for the requested URL",
		"The requested URL was not found", "The requested resource was not found", "The server returned a \"", "Something is broken",
		"We're sorry, but something went wrong", "If you are the application owner", "Apache/", "Apache Tomcat/", "Powered by ",
		"Type Status Report", "Description The ",
		"Server got itself in trouble", "An internal server error occurred", "Your browser sent a request that",
	}
)

// statusClasses are parts of the names of exceptions that a framework or a handler raises to choose a status.
var statusClasses = []string{"httperror", "httpexception", "badhttprequest", "responsestatus", "badrequest", "forbidden", "unauthorized", "internalserver"}
