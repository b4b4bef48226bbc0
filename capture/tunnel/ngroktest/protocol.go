package ngroktest

import (
	"cmp"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"golang.ngrok.com/muxado/v2"
)

// The protocol is muxado over TLS. Each call is one stream, whose type names
// the call, with JSON in both directions.
const (
	authStream   muxado.StreamType = 0
	bindStream   muxado.StreamType = 1
	unbindStream muxado.StreamType = 2
	proxyStream  muxado.StreamType = 3
	stopStream   muxado.StreamType = 9
)

// request holds the fields that the stand-in reads, of all the agent's calls.
type request struct {
	ID    string `json:"Id"`
	Opts  options
	Extra struct{ Authtoken string }
}

// response holds the fields of all the responses.
type response struct {
	Version  string   `json:",omitempty"`
	ClientID string   `json:"ClientId,omitempty"`
	ID       string   `json:"Id,omitempty"`
	URL      string   `json:",omitempty"`
	Proto    string   `json:",omitempty"`
	Opts     *options `json:",omitempty"`
	Error    string   `json:",omitempty"`
	Extra    extra    `json:",omitzero"`
}

type extra struct{ DeprecationWarning *deprecation }

type deprecation struct{ NextDate time.Time }

type options struct{ URL string }

// endpoint is where public connections go.
type endpoint struct {
	id      string
	session muxado.TypedStreamSession
}

func refusal(code, text string) response {
	return response{Error: text + "\r\n\r\n" + code + "\r\n"}
}

// serveAgent serves the calls on conn until it ends.
func (s *Server) serveAgent(conn net.Conn) {
	if !s.register(conn) {
		return
	}
	mux := muxado.Server(tls.Server(conn, s.tls), &muxado.Config{})
	// Never started, the heartbeat only responds to the agent's.
	session := muxado.NewHeartbeat(muxado.NewTypedStreamSession(mux), func(time.Duration, bool) {}, nil)
	defer func() {
		s.change(func() { delete(s.conns, conn) })
		s.unbind(session)
		_ = session.Close()
	}()

	loggedIn := false
	for {
		stream, err := session.AcceptTypedStream()
		if err != nil {
			return
		}
		var call request
		if json.NewDecoder(stream).Decode(&call) != nil {
			return
		}
		var result response
		switch kind := stream.StreamType(); {
		case kind == authStream:
			result = s.login(call.Extra.Authtoken)
			loggedIn = result.Error == ""
		case kind == bindStream && loggedIn:
			result = s.bind(session, call)
		case kind == unbindStream && loggedIn:
			s.unbind(session)
		default:
			result.Error = "The stand-in did not expect this call."
		}
		if json.NewEncoder(stream).Encode(result) != nil {
			return
		}
		_ = stream.Close()
	}
}

func (s *Server) register(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.refusing {
		s.conns[conn] = true
	}
	return !s.refusing
}

func (s *Server) login(token string) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	code := s.authError
	if token != s.token {
		code = "ERR_NGROK_107"
	}
	if code != "" {
		return refusal(code, "The authtoken "+token+" is not accepted.\nYour authtoken: "+token)
	}
	return response{Version: "3", ClientID: "agent", Extra: extra{s.deprecation}}
}

func (s *Server) bind(session muxado.TypedStreamSession, call request) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := call.ID // set only by an agent that resumes
	switch {
	case s.bindError != "":
		return refusal(s.bindError, "The endpoint cannot be started.")
	case id != "" && s.resume == ResumeRefused:
		return refusal("ERR_NGROK_0", "The endpoint cannot be resumed.")
	case id == "" || s.resume == ResumeNewID:
		s.binds++
		id = fmt.Sprintf("endpoint-%d", s.binds)
	}
	s.endpoint = &endpoint{id: id, session: session}
	url := cmp.Or(s.url, call.Opts.URL, DefaultURL)
	return response{ID: id, URL: url, Proto: "https", Opts: &options{URL: url}}
}

func (s *Server) unbind(session muxado.TypedStreamSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endpoint != nil && s.endpoint.session == session {
		s.endpoint = nil
	}
}

// open starts a call to the agent that bound last, and gives its endpoint's id.
func (s *Server) open(kind muxado.StreamType) (muxado.Stream, string, error) {
	s.mu.Lock()
	target := s.endpoint
	s.mu.Unlock()
	if target == nil {
		return nil, "", errors.New("ngroktest: no endpoint is bound")
	}
	stream, err := target.session.OpenTypedStream(kind)
	return stream, target.id, err
}

// StopEndpoint ends the endpoint with the error code, and leaves its agent
// connected.
func (s *Server) StopEndpoint(code string) error {
	stream, id, err := s.open(stopStream)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	s.change(func() { s.endpoint = nil })
	return json.NewEncoder(stream).Encode(map[string]string{
		"Id": id, "Message": "The endpoint was stopped.", "ErrorCode": code,
	})
}

// proxy passes a public connection to the agent: a little-endian length, a
// JSON header of that length, then the bytes as they come.
func (s *Server) proxy(conn net.Conn) {
	stream, id, err := s.open(proxyStream)
	if err != nil {
		return
	}
	header, err := json.Marshal(map[string]string{
		"Id": id, "ClientAddr": conn.RemoteAddr().String(), "Proto": "https",
	})
	if err != nil {
		return
	}
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	if _, err := stream.Write(append(length, header...)); err != nil {
		return
	}
	s.tasks.Go(func() {
		_, _ = io.Copy(stream, conn)
		_ = stream.CloseWrite()
	})
	_, _ = io.Copy(conn, stream)
}
