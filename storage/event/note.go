package event

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// maxNote bounds a note, since every list reads it with the summary.
const maxNote = 16 << 10

// CheckNote returns an error if text cannot be an event's note.
func CheckNote(text string) error {
	switch {
	case len(text) > maxNote:
		return fmt.Errorf("the note has %d bytes, over the limit of %d; shorten it, or link to the rest", len(text), maxNote)
	case !utf8.ValidString(text):
		return errors.New("the note is not UTF-8 text; convert it, such as with iconv")
	default:
		return nil
	}
}
