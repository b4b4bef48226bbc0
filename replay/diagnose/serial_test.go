package diagnose

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

func TestSerialisations(t *testing.T) {
	written := func(body string) map[string]string {
		forms := map[string]string{}
		for _, form := range serialisations([]byte(body)) {
			forms[writerList(form.writers)] = string(form.body)
		}
		return forms
	}
	assert.Equal(t, map[string]string{
		"Node":           `{"7":{},"b":"é/<","a":1}`,
		"Python":         `{"b": "\u00e9/<", "a": 1.0, "7": {}}`,
		"compact Python": `{"b":"\u00e9/<","a":1.0,"7":{}}`,
		"PHP":            `{"b":"\u00e9\/<","a":1,"7":[]}`,
		"Ruby":           `{"b":"é/<","a":1.0,"7":{}}`,
		"Rails":          `{"b":"é/\u003c","a":1.0,"7":{}}`,
		"Go":             `{"7":{},"a":1,"b":"é/\u003c"}`,
	}, written("\ufeff{\r\n\"b\": \"é/<\", \"a\": 1.0, \"7\": {}}\r\n"))
	assert.Equal(t, map[string]string{"Node, compact Python, PHP, Ruby, Rails or Go": `{"a":1}`}, written(`{"a": 1}`),
		"a form is tried once, and the original not at all")
	for _, body := range []string{"", "a=1&b=2", `"text"`, `{"a": 1} {}`, `{"a": `, "{\"a\": \"\xff\"}", strings.Repeat("[ ", 1e5)} {
		assert.Empty(t, written(body), "%.20q", body)
	}
}

// awkwardDocuments holds, one to a line, JSON that the languages write differently.
func awkwardDocuments() []string {
	documents := []string{
		`{"z": 1, "10": 2, "9": 3, "-1": 4, "01": 5, "4294967294": 6, "4294967295": 7, "é": 8, "😀": 9, "\uffee": 10, "": 11}`,
		`{"a": 1, "b": 2, "a": {"c": null}, "t": [true, false, [], {}, [[]]]}`,
		`[{"0": "a", "1": "b"}, {"1": "a", "0": "b"}, {"0": "a", "2": "b"}]`,
		`["\"\\\/\b\f\n\r\t\u0000\u001f\u007f\u0080", "<a href='x'>&amp;</a>", "\u2028\u2029\u00E9\ud83d\ude00\ufffd Zoë"]`,
		`[0, -0, 0.0, -0.0, 1.0, 1.50, 100, 1e2, 1E+2, 0.1e1, 9007199254740993, 9223372036854775807, 9223372036854775808]`,
		`[-9223372036854775808, 123456789012345678901234567890, 5e-324, 1e-400, 1.7976931348623157e308, 0.30000000000000004, 1458215038919623.5]`,
	}
	for exponent := -12; exponent <= 25; exponent++ {
		documents = append(documents, fmt.Sprintf("[1e%d, -1.25e%[1]d, 9.999e%[1]d]", exponent))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		f := random.NormFloat64() * math.Pow(10, float64(random.IntN(60)-30))
		documents = append(documents, "["+strconv.FormatFloat(f, 'e', random.IntN(18), 64)+"]")
	}
	return documents
}

func writeWith(t *testing.T, d dialect, document string) string {
	parsed, err := parseJSON([]byte(document))
	require.NoError(t, err)
	return string(d.write(parsed))
}

func TestDialectsMatchTheRealLanguages(t *testing.T) {
	const pythonLoop = "import sys, json\nfor line in sys.stdin.buffer: print(json.dumps(json.loads(line)%s))"
	for _, language := range []struct {
		dialect dialect
		command []string
	}{
		{node, []string{"node", "-e", `for (const line of fs.readFileSync(0, "utf8").split("\n")) console.log(JSON.stringify(JSON.parse(line)))`}},
		{python, []string{"/usr/bin/python3", "-c", fmt.Sprintf(pythonLoop, "")}},
		{compactPython, []string{"/usr/bin/python3", "-c", fmt.Sprintf(pythonLoop, `, separators=(",", ":")`)}},
		{php, []string{"php", "-r", `while ($line = fgets(STDIN)) echo json_encode(json_decode($line, true)), "\n";`}},
		{ruby, []string{"ruby", "-Eutf-8", "-rjson", "-ne", "puts JSON.parse($_).to_json"}},
	} {
		t.Run(language.command[0], func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(language.command[0]); err != nil && os.Getenv("REQUIRE_TOOLS") != "1" {
				t.Skipf("this test needs %s; .ci/run installs it", language.command[0])
			}
			documents := awkwardDocuments()
			cmd := exec.Command(language.command[0], language.command[1:]...)
			cmd.Stdin = strings.NewReader(strings.Join(documents, "\n"))
			output, err := cmd.Output()
			require.NoError(t, err)
			lines := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
			require.Len(t, lines, len(documents))
			for i, document := range documents {
				assert.Equal(t, lines[i], writeWith(t, language.dialect, document), document)
			}
		})
	}
}

func FuzzGoDialectMatchesEncodingJSON(f *testing.F) {
	for _, document := range append(awkwardDocuments()[:44], "[1e999]") {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		if _, err := parseJSON([]byte(document)); err != nil {
			return
		}
		var decoded any
		var want []byte
		if json.Unmarshal([]byte(strings.TrimPrefix(document, "\ufeff")), &decoded) == nil {
			want, _ = json.Marshal(decoded)
			assert.Equal(t, string(want), writeWith(t, golang, document))
		}
		// The handler must get the same bytes when it serialises a variant again.
		for _, d := range []dialect{node, ruby, rails, golang} {
			if once := writeWith(t, d, document); once != "" {
				assert.Equal(t, once, writeWith(t, d, once))
			}
		}
	})
}

func TestAProofNamesOnlyTheLanguageThatTheResponseShows(t *testing.T) {
	const writers = "Node, compact Python, PHP or Go"
	express := parsedBodyProof(writers, verify.Headers{{Name: "X-Powered-By", Value: "Express"}})
	assert.Contains(t, express.Summary, "as Node writes it")
	assert.Contains(t, express.Fix, "express.raw")
	assert.NotContains(t, express.Fix, "Flask")

	for _, server := range []string{"nginx", "WEBrick/1.8 (Ruby/3.1)"} {
		assert.Contains(t, parsedBodyProof(writers, verify.Headers{{Name: "Server", Value: server}}).Summary, "as "+writers+" writes it")
	}
	assert.Equal(t, ParsedBody, parsedBodyProof("COBOL", nil).Cause)
}
