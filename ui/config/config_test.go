package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"hookloupe/verify"
)

func load(t *testing.T, dir, text string) (*Settings, error) {
	path := filepath.Join(dir, FileName)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("HOOKLOUPE_CONFIG", path)
	return Load(pflag.NewFlagSet("", pflag.ContinueOnError), func(string) bool { return false })
}

func TestTemplateHasEveryKeyAndLoadsHoweverItIsSaved(t *testing.T) {
	dir := t.TempDir()
	text := regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`).ReplaceAllString(Template, "$1")
	for _, k := range keys {
		assert.Contains(t, text, "\n"+strings.ReplaceAll(k.name, "-", "_")+" = ")
	}
	settings, err := load(t, dir, text)
	require.NoError(t, err)
	want, err := settings.configured()
	require.NoError(t, err)
	assert.Equal(t, "acme", want[0].Verify.Schemes[0].Name)

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{
		"\ufeff" + text,
		strings.ReplaceAll(text, "\n", "\r\n"),
		strings.TrimSpace(text),
		wide,
		strings.ReplaceAll(text, "forward_to", "Forward-To"),
	} {
		settings, err := load(t, dir, saved)
		require.NoError(t, err)
		got, err := settings.configured()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestABadSchemeNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		`algorithm = "rot13"`:          `line 4, algorithm: "rot13" is not one of`,
		`signed = "{timestamp}"`:       "line 4, signed: it must hold {body}",
		`sigend = "x"`:                 "line 4, sigend: unknown key; did you mean signed?",
		`signed = "{timestamp}{body}"`: "line 1, scheme: timestamp: say where",
	} {
		_, err := load(t, t.TempDir(), "[[scheme]]\nname = \"acme\"\nheader = \"X-Acme\"\n"+line)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzDocument(f *testing.F) {
	f.Add(regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`).ReplaceAllString(Template, "$1"))
	f.Add("[[scheme]]\nname='a'\nheader='X'\nsigned='{timestamp}.{body}'\ntimestamp='t='\nseparator=','\ndetect=['header.A']")
	path := filepath.Join(f.TempDir(), FileName)
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		doc, err := readDocument(path, func(string) bool { return false })
		if err != nil {
			require.ErrorContains(t, err, FileName)
			return
		}
		for _, scheme := range doc.schemes { // what is accepted must be usable
			verifier, err := verify.New(verify.Config{
				Provider: scheme.Name, Schemes: []verify.Scheme{scheme}, Secrets: []verify.Secret{{Value: "abcd"}},
			})
			require.NoError(t, err)
			if signed, err := verifier.Sign(verify.Request{Method: "POST", URL: "http://h/", Body: []byte("{}")}, time.Now()); err == nil {
				verifier.Check(&signed, time.Now())
			}
		}
	})
}
