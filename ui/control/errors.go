package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/filter"
	"hookloupe/storage/syserr"
)

// A Client's error wraps one of these when the listener does not have the call.
// The call then had no effect.
var (
	// ErrListenerOutdated means that the listener must be restarted with the client's version.
	ErrListenerOutdated = errors.New("the listener is an older version")
	// ErrClientOutdated means that the client must be restarted with the listener's version.
	ErrClientOutdated = errors.New("this command is an older version")
)

var errNoSocket = errors.New("nothing listens on the socket")

// dialError is errNoSocket with its cause.
type dialError struct{ cause error }

func (e *dialError) Error() string { return errNoSocket.Error() + ": " + e.cause.Error() }

func (e *dialError) Unwrap() error { return errNoSocket }

// whileLocked is the error of a command that can use neither the socket nor the file.
func (e *dialError) whileLocked(db string) error {
	if errors.Is(e.cause, fs.ErrNotExist) || syserr.Is(e.cause, syscall.ECONNREFUSED) {
		return fmt.Errorf("%s %w, and no listener is on its control socket; wait if a command such as compact is running. "+
			"A listener is reached only by its own user, with the same /tmp and the same path to the file, "+
			"and its log says if it has no socket", db, storage.ErrLocked)
	}
	return fmt.Errorf("%s %w, and the control socket cannot be used (%s); "+
		"until it can, commands work only while no listener runs", db, storage.ErrLocked, e.cause.Error())
}

// sentinels are the errors that errors.Is finds across the socket. The names are
// part of the protocol. A client ignores a name that it does not know.
var sentinels = map[string]error{
	"locked":         storage.ErrLocked,
	"damaged":        storage.ErrDamaged,
	"no-event":       inspector.ErrNoEvent,
	"no-target":      inspector.ErrNoTarget,
	"not-listening":  inspector.ErrNotListening,
	"unknown-action": inspector.ErrUnknownAction,
	"not-exist":      fs.ErrNotExist,
	"exist":          fs.ErrExist,
	"permission":     fs.ErrPermission,
	"canceled":       context.Canceled,
	"deadline":       context.DeadlineExceeded,
}

// encodedError is an error's message, and the errors that it wraps.
type encodedError struct {
	Message   string
	Sentinels []string
	Syntax    *filter.SyntaxError
	Errno     syscall.Errno
	Path      *encodedPathError
}

type encodedPathError struct {
	Op, Path string
	Err      encodedError
}

func encodeError(err error) encodedError {
	encoded := encodedError{Message: err.Error()}
	for name, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			encoded.Sentinels = append(encoded.Sentinels, name)
		}
	}
	encoded.Syntax, _ = errors.AsType[*filter.SyntaxError](err)
	encoded.Errno, _ = errors.AsType[syscall.Errno](err)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		encoded.Path = &encodedPathError{Op: pathErr.Op, Path: pathErr.Path, Err: encodeError(pathErr.Err)}
	}
	return encoded
}

func (e encodedError) decode() error {
	err := &remoteError{message: e.Message}
	for _, name := range e.Sentinels {
		if sentinel, ok := sentinels[name]; ok {
			err.wrapped = append(err.wrapped, sentinel)
		}
	}
	if e.Syntax != nil {
		err.wrapped = append(err.wrapped, e.Syntax)
	}
	if e.Errno != 0 {
		err.wrapped = append(err.wrapped, e.Errno)
	}
	if e.Path != nil {
		err.wrapped = append(err.wrapped, &fs.PathError{Op: e.Path.Op, Path: e.Path.Path, Err: e.Path.Err.decode()})
	}
	return err
}

// remoteError is an error that the listener returned.
type remoteError struct {
	message string
	wrapped []error
}

func (e *remoteError) Error() string { return e.message }

func (e *remoteError) Unwrap() []error { return e.wrapped }
