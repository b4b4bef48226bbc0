package verify

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"strconv"
	"strings"
	"time"
)

// Algorithm is how a signature is computed. The zero value is HMAC-SHA256.
type Algorithm string

// The HMAC algorithms.
const (
	SHA256 Algorithm = "sha256"
	SHA1   Algorithm = "sha1"
	SHA512 Algorithm = "sha512"
)

// message is a signed text in parts, so that a body is never copied.
type message [][]byte

func (a Algorithm) hash() func() hash.Hash {
	switch a {
	case SHA1:
		return sha1.New
	case SHA512:
		return sha512.New
	default:
		return sha256.New
	}
}

// seal computes the signature of m.
func (a Algorithm) seal(key []byte, m message) []byte {
	mac := hmac.New(a.hash(), key)
	for _, part := range m {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

// accepts reports, in constant time, whether one of offered signs m.
func (a Algorithm) accepts(key []byte, m message, offered [][]byte) bool {
	want := a.seal(key, m)
	for _, got := range offered {
		if hmac.Equal(got, want) {
			return true
		}
	}
	return false
}

// Encoding is how a signature is written. The zero value is hex.
type Encoding string

// The encodings.
const (
	Hex       Encoding = "hex"
	Base64    Encoding = "base64"
	Base64URL Encoding = "base64url"
)

func (e Encoding) encode(sum []byte) string {
	switch e {
	case Base64:
		return base64.StdEncoding.EncodeToString(sum)
	case Base64URL:
		return base64.RawURLEncoding.EncodeToString(sum)
	default:
		return hex.EncodeToString(sum)
	}
}

func (e Encoding) decode(text string) ([]byte, error) {
	switch e {
	case Base64:
		return base64.StdEncoding.Strict().DecodeString(text)
	case Base64URL:
		return base64.RawURLEncoding.Strict().DecodeString(text)
	default:
		return hex.DecodeString(text)
	}
}

// KeyForm is how a pasted secret becomes a key. The zero value takes its text.
type KeyForm string

// The key forms.
const (
	KeyText     KeyForm = "text"
	KeyHex      KeyForm = "hex"
	KeyBase64   KeyForm = "base64"
	KeyStandard KeyForm = "whsec" // base64 after an optional whsec_
)

// keys returns the keys that secret can mean: none if it is not of this form.
func (f KeyForm) keys(secret string) [][]byte {
	switch f {
	case KeyHex:
		return decoded(hex.DecodeString(secret))
	case KeyBase64:
		return decoded(anyBase64(secret))
	case KeyStandard:
		return decoded(anyBase64(strings.TrimPrefix(secret, "whsec_")))
	default:
		return [][]byte{[]byte(secret)}
	}
}

func anyBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
}

func decoded(key []byte, err error) [][]byte {
	if err != nil || len(key) == 0 {
		return nil
	}
	return [][]byte{key}
}

// TimeFormat is how a signed time is written. The zero value is Unix seconds.
type TimeFormat string

// The time formats.
const (
	UnixSeconds TimeFormat = "unix"
	UnixMillis  TimeFormat = "unix-ms"
	RFC3339     TimeFormat = "rfc3339"
)

func (f TimeFormat) format(t time.Time) string {
	switch f {
	case UnixMillis:
		return strconv.FormatInt(t.UnixMilli(), 10)
	case RFC3339:
		return t.UTC().Format(time.RFC3339)
	default:
		return strconv.FormatInt(t.Unix(), 10)
	}
}

func (f TimeFormat) parse(text string) (time.Time, error) {
	if f == RFC3339 {
		return time.Parse(time.RFC3339Nano, text)
	}
	// 48 bits hold any real time, and keep the sums below from overflowing.
	n, err := strconv.ParseInt(text, 10, 48)
	if f == UnixMillis {
		return time.UnixMilli(n), err
	}
	return time.Unix(n, 0), err
}
