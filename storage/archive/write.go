package archive

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Format is a kind of export.
type Format string

// The formats.
const (
	JSONL      Format = "jsonl"
	HAR        Format = "har"
	CurlScript Format = "curl"
)

// FormatOf is the format that a file's name suggests.
func FormatOf(name string) Format {
	name = strings.ToLower(name)
	switch {
	case strings.HasSuffix(name, ".har"):
		return HAR
	case strings.HasSuffix(name, ".sh"):
		return CurlScript
	default:
		return JSONL
	}
}

// Writer streams events in one format.
type Writer struct {
	w       io.Writer
	json    *json.Encoder
	format  Format
	written int
}

const (
	harHead    = `{"log":{"version":"1.2","creator":{"name":"hookloupe","version":"1"},"entries":[` + "\n"
	scriptHead = `#!/bin/sh
# Sends captured webhooks again, byte for byte, to the origin in $1 or $TARGET
# (such as http://localhost:3000), or else to where each was first sent.
target=${1:-${TARGET:-}}
target=${target%/}
status=0
`
)

// NewWriter starts an export.
func NewWriter(w io.Writer, format Format) (*Writer, error) {
	head, known := map[Format]string{JSONL: "", HAR: harHead, CurlScript: scriptHead}[format]
	if !known {
		return nil, fmt.Errorf("%q is not a format; use jsonl, har or curl", format)
	}
	_, err := io.WriteString(w, head)
	return &Writer{w: w, json: NewEncoder(w), format: format}, err
}

// Write adds one event to the export.
func (w *Writer) Write(e *event.Event) error {
	w.written++
	switch w.format {
	case HAR:
		if w.written > 1 {
			fmt.Fprint(w.w, ",")
		}
		return w.json.Encode(newHAREntry(e))
	case CurlScript:
		if int64(len(e.Body)) < e.Size {
			_, err := fmt.Fprintf(w.w, "\n# Event %d is left out: its body was not stored.\n%s", e.ID, shellComment(e.Note))
			return err
		}
		_, err := fmt.Fprintf(w.w, "\n# Event %d\n%sorigin=%s\n%s \\\n  --fail -w '\\n%d: %%{http_code}\\n' || status=1\n",
			e.ID, shellComment(e.Note), shellWord(verify.SplitURL(e.URL).Origin), curlTo(`"${target:-$origin}"`, e.Request()), e.ID)
		return err
	default:
		return w.json.Encode(NewLine(e))
	}
}

// Close ends the export. It does not close the underlying writer.
func (w *Writer) Close() error {
	_, err := io.WriteString(w.w, map[Format]string{HAR: "]}}\n", CurlScript: "\nexit $status\n"}[w.format])
	return err
}
