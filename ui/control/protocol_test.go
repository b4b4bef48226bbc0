package control

import (
	"bytes"
	"encoding/gob"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
)

// serveHandler serves handler on the socket of db until the test ends.
func serveHandler(t *testing.T, db string, handler http.HandlerFunc) {
	t.Helper()
	server, err := Claim(db)
	require.NoError(t, err)
	server.http.Handler = handler
	go func() { _ = server.http.Serve(server.listener) }()
	t.Cleanup(func() {
		assert.NoError(t, server.Close())
		assert.NoError(t, os.Remove(server.listener.lock.Path()))
	})
}

func TestClientWorksWithAListenerOfTheFirstProtocol(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	current := newHandler(t.Context(), &inspector.File{Path: db})
	// Such a listener has no versioned path, and neither reads nor sends the header.
	serveHandler(t, db, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v") {
			http.NotFound(w, r)
			return
		}
		r.Header.Del(protocolHeader)
		response := httptest.NewRecorder()
		current.ServeHTTP(response, r)
		w.WriteHeader(response.Code)
		_, _ = response.Body.WriteTo(w)
	})
	client := connect(t, db)
	requireEmptyListSelectsNothing(t, client)
	_, err := client.Page(t.Context(), storage.Query{Filter: "state:faild"})
	require.ErrorContains(t, err, "faild")
	_, err = client.Page(t.Context(), storage.Query{Filter: "state:failed OR state:queued"})
	require.ErrorIs(t, err, ErrListenerOutdated, "it would search for the word OR")
	_, err = client.Changes(t.Context(), 0)
	require.ErrorIs(t, err, ErrListenerOutdated, "it keeps no change log")
	_, err = client.Do(t.Context(), inspector.Order{Action: "a later action"})
	require.ErrorIs(t, err, ErrListenerOutdated)
}

func TestListenerWorksWithAClientOfTheFirstProtocol(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	handler := newHandler(t.Context(), &inspector.File{Path: db})
	post := func(q storage.Query) *httptest.ResponseRecorder {
		var body bytes.Buffer
		require.NoError(t, gob.NewEncoder(&body).Encode(q))
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/page", &body))
		return response
	}
	var page storage.Page
	require.NoError(t, gob.NewDecoder(post(storage.Query{}).Body).Decode(&page))
	assert.Len(t, page.Events, 1)

	invalid := storage.Query{Filter: "state:faild"}
	_, want := connect(t, db).Page(t.Context(), invalid)
	response := post(invalid)
	assert.Equal(t, http.StatusInternalServerError, response.Code)
	assert.Equal(t, want.Error()+"\n", response.Body.String())
}

func TestRequestThatNeedsALaterProtocolHasNoEffect(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	listen(t, db)
	client := connect(t, db)
	_, err := invokeRemote(t.Context(), client, doCall.needing(currentProtocol+1), inspector.Order{Action: inspector.Pause})
	require.ErrorIs(t, err, ErrListenerOutdated)
	assert.ErrorContains(t, err, "the listener is an older version; restart it")
	status, err := client.Status(t.Context())
	require.NoError(t, err)
	assert.False(t, status.Paused)
}

func TestCallThatANewerListenerLacksBlamesTheClient(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	serveHandler(t, db, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(protocolHeader, strconv.Itoa(currentProtocol+1))
		http.NotFound(w, r)
	})
	_, err := connect(t, db).Status(t.Context())
	require.ErrorIs(t, err, ErrClientOutdated)
}

func TestAReadThatAStoppingListenerDropsIsMadeAgainButAWriteIsNot(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	current := newHandler(t.Context(), &inspector.File{Path: db})
	var drop atomic.Bool
	serveHandler(t, db, func(w http.ResponseWriter, r *http.Request) {
		if drop.Swap(false) {
			panic(http.ErrAbortHandler)
		}
		current.ServeHTTP(w, r)
	})
	client := connect(t, db)
	drop.Store(true)
	_, err := client.Do(t.Context(), inspector.Order{Action: inspector.Pause})
	require.ErrorContains(t, err, "did not respond")
	drop.Store(true)
	status, err := client.Status(t.Context())
	require.NoError(t, err)
	assert.False(t, status.Paused)
}

// An older listener silently drops a field that it does not know.
func TestEveryRequestFieldHasAProtocol(t *testing.T) {
	for request, want := range map[reflect.Type]string{
		reflect.TypeFor[storage.Query]():   "From To IDs Filter Mentions Now Backward Limit Whole SkipDamaged",
		reflect.TypeFor[inspector.Order](): "Action IDs From To Note File Project",
	} {
		var fields []string
		for field := range request.Fields() {
			if field.IsExported() {
				fields = append(fields, field.Name)
			}
		}
		assert.Equal(t, want, strings.Join(fields, " "), "%s changed: follow the steps in protocol.go, then update this list", request)
	}
}
