package keyfetch_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/internal/keyfetch"
	"hookloupe/verify"
)

// standIn answers in memory, so that no name is resolved and the tests' clock can be a fake one.
type standIn struct {
	respond http.HandlerFunc
	calls   atomic.Int32
}

func (s *standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	s.calls.Add(1)
	recorder := httptest.NewRecorder()
	s.respond(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func key(n byte) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(append(make([]byte, 31), n)) }

func serveKey(n byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(key(n)[32:]))
	}
}

func check(t *testing.T, f *keyfetch.Fetcher, provider string, headers map[string][]string) verify.Result {
	v, err := verify.New(verify.Config{Provider: provider, Secrets: []verify.Secret{{Value: "me"}}})
	require.NoError(t, err)
	res, _ := f.Check(v, &verify.Request{Headers: verify.HeadersOf(headers)}, time.Now())
	return res
}

// checkFal checks a request that was signed with the nth key.
func checkFal(t *testing.T, f *keyfetch.Fetcher, n byte) verify.Result {
	now := fmt.Sprint(time.Now().Unix())
	return check(t, f, "fal", map[string][]string{
		"X-Fal-Webhook-Request-Id": {"r"}, "X-Fal-Webhook-User-Id": {"me"}, "X-Fal-Webhook-Timestamp": {now},
		"X-Fal-Webhook-Signature": {hex.EncodeToString(ed25519.Sign(key(n), fmt.Appendf(nil, "r\nme\n%s\n%x", now, sha256.Sum256(nil))))},
	})
}

func TestAKeyIsFetchedOnceAndRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &standIn{respond: func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			serveKey(1)(w, r)
		}}
		f := keyfetch.New(server)
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() { assert.Equal(t, verify.Valid, checkFal(t, f, 1).Verdict) })
		}
		all.Wait()
		server.respond = serveKey(2)
		assert.Equal(t, verify.Invalid, checkFal(t, f, 2).Verdict)
		time.Sleep(time.Minute)
		assert.Equal(t, verify.Valid, checkFal(t, f, 1).Verdict)
		assert.EqualValues(t, 1, server.calls.Load())

		assert.Equal(t, verify.Valid, checkFal(t, f, 2).Verdict, "a mismatch renews a key that is a minute old")
		assert.Equal(t, verify.Invalid, checkFal(t, f, 1).Verdict)
		assert.EqualValues(t, 2, server.calls.Load())

		server.respond = http.NotFound
		time.Sleep(time.Minute)
		assert.Equal(t, verify.Unchecked, checkFal(t, f, 3).Verdict)
		assert.Equal(t, verify.Valid, checkFal(t, f, 2).Verdict, "a failure does not lose the key")
		time.Sleep(time.Hour)
		assert.Equal(t, verify.Unchecked, checkFal(t, f, 2).Verdict, "it is not kept for ever")
	})
}

func TestAFailureIsExplainedAndSoonForgotten(t *testing.T) {
	for reason, respond := range map[string]http.HandlerFunc{
		"has status 302": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/other", http.StatusFound) },
		"is over 64 KiB": func(w http.ResponseWriter, r *http.Request) {
			serveKey(1)(w, r)
			fmt.Fprint(w, strings.Repeat(" ", 64<<10))
		},
		"holds no public key":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"no response within 4 s": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &standIn{respond: respond}
			f := keyfetch.New(server)
			for range 3 {
				res := checkFal(t, f, 1)
				assert.Equal(t, verify.Unchecked, res.Verdict)
				assert.Regexp(t, "^"+keyfetch.Unavailable+".*"+reason, res.Reason)
			}
			assert.EqualValues(t, 1, server.calls.Load())
			server.respond = serveKey(1)
			time.Sleep(5 * time.Second)
			assert.Equal(t, verify.Valid, checkFal(t, f, 1).Verdict)
		})
	}
}

func TestNewAddressesAreLimitedForEachHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &standIn{respond: serveKey(1)}
		f := keyfetch.New(server)
		paypal := func(certificate int) verify.Result {
			return check(t, f, "paypal", map[string][]string{
				"PayPal-Transmission-Sig": {"AAAA"}, "PayPal-Cert-Url": {fmt.Sprint("https://api.paypal.com/v1/notifications/certs/CERT-", certificate)},
			})
		}
		paypal(0)
		server.respond = http.NotFound
		time.Sleep(2 * time.Hour)
		for i := range 1000 {
			paypal(1 + i)
		}
		assert.EqualValues(t, 1+10, server.calls.Load())
		assert.Contains(t, paypal(2000).Reason, "too many calls")
		server.respond = serveKey(1)
		assert.Equal(t, verify.Invalid, paypal(0).Verdict, "a known address is still fetched")
		assert.Equal(t, verify.Valid, checkFal(t, f, 1).Verdict, "so is another host's")
	})
}

func TestOnlyHTTPSWithATrustedCertificateIsCalled(t *testing.T) {
	var calls atomic.Int32
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	plain, selfSigned := httptest.NewServer(count), httptest.NewTLSServer(count)
	defer plain.Close()
	defer selfSigned.Close()
	// The first use of the system's roots can be slow, as it is under Wine.
	_, _ = selfSigned.Certificate().Verify(x509.VerifyOptions{})
	for address, reason := range map[string]string{plain.URL: "not HTTPS", selfSigned.URL: "certificate"} {
		err := keyfetch.Default.Confirm(address + "/?Token=t0k")
		require.ErrorContains(t, err, reason)
		assert.NotContains(t, err.Error(), "t0k")
	}
	assert.Zero(t, calls.Load())
}

func TestConfirmingHasTheSameLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const address = "https://sns.test/?Action=ConfirmSubscription"
		server := &standIn{respond: func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/other", http.StatusFound) }}
		f := keyfetch.New(server)
		for range 10 {
			assert.ErrorContains(t, f.Confirm(address), "status 302")
		}
		assert.ErrorContains(t, f.Confirm(address), "too many calls")
		assert.EqualValues(t, 10, server.calls.Load())
		server.respond = func(http.ResponseWriter, *http.Request) {}
		time.Sleep(time.Minute)
		assert.NoError(t, f.Confirm(address))
	})
}
