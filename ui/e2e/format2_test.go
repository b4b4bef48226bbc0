package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// The folders of the two projects that shared the frozen database, and their targets.
const (
	frozenShop, frozenShopTarget = "/tmp/frozen/shop", "http://127.0.0.1:44223/shop"
	frozenBlog, frozenBlogTarget = "/tmp/frozen/blog", "http://127.0.0.1:44223/blog"
)

// withFormat2 returns a user with a copy of testdata/format2, which holds a paused database in format 2
// and its exports, signed with the secret "frozen". Every later release must read all of their data.
// Never regenerate them.
func withFormat2(t *testing.T) *user {
	u := newUser(t)
	require.NoError(t, os.CopyFS(u.dir, os.DirFS("testdata/format2")))
	return u
}

// assertKeepsFields checks that each line of got has every field of the same line of want, but for
// those that it may change. A later release can add fields.
func assertKeepsFields(t *testing.T, want, got string, mayChange ...string) {
	t.Helper()
	wantFields, gotFields := fieldsOfLines(want), fieldsOfLines(got)
	require.Len(t, gotFields, len(wantFields))
	for i, fields := range wantFields {
		for _, path := range mayChange {
			delete(fields, "."+path)
		}
		for path, value := range fields {
			assert.Equal(t, value, gotFields[i][path], "line %d, %s", i+1, path)
		}
	}
}

// fieldsOfLines returns the values in each line of JSON by their paths, and the lengths of its arrays.
func fieldsOfLines(text string) (lines []map[string]string) {
	for line := range strings.Lines(text) {
		fields := map[string]string{}
		var add func(path string, value gjson.Result)
		add = func(path string, value gjson.Result) {
			if value.Type != gjson.JSON {
				fields[path] = value.String()
				return
			}
			if value.IsArray() {
				fields[path] = fmt.Sprint(len(value.Array()))
			}
			for key, inner := range value.ForEach {
				add(path+"."+key.String(), inner)
			}
		}
		add("", gjson.Parse(line))
		lines = append(lines, fields)
	}
	return lines
}

func TestFormat2DatabaseLosesNoData(t *testing.T) {
	t.Parallel()
	u := withFormat2(t)
	want := u.read("events.jsonl")
	require.Len(t, parseLines[logLine](t, want), 14)
	assertKeepsFields(t, want, u.run("export", "--reveal"))
	assert.NotContains(t, u.run("export"), "frozen-token", "only its record says that this is a credential")
	assert.Contains(t, u.run("status"), "paused")

	// Events 1 to 4 are found through the index of subjects, and the last without it.
	assert.Regexp(t, `(?s)5 events.* 1 .* 2 .* 3 .* 4 .*2053 `, u.run("story", "sub_1Frozen"))

	// A third attempt joins the series of the first two.
	l := u.listen("--secret", "frozen")
	require.Equal(t, 200, send(t, l.url, stripeEvent("frozen", parseLines[request](t, want)[0].Body, time.Now())))
	assertKeepsFields(t, `{"id":2055,"state":"duplicate","sender_attempt":3,"repeat_of":1}`, u.run("list", "--json", "last"))
}

// No export shows these.
func TestFormat2DatabaseKeepsItsQueuesCursorsAndLogs(t *testing.T) {
	t.Parallel()
	store, err := storage.Open(withFormat2(t).db(), storage.Options{Owner: frozenShop})
	require.NoError(t, err)
	defer store.Close()

	stats, err := store.Stats()
	require.NoError(t, err)
	assert.Equal(t, []storage.Backlog{{Target: frozenBlogTarget, Owner: frozenBlog, Events: 1}}, stats.Foreign)
	queued, err := store.Queued(frozenShopTarget, 0, 10)
	require.NoError(t, err)
	assert.Equal(t, []event.ID{2053}, queued)

	cursor, err := store.Bookmark("from  stripe:// 127.0.0.1")
	require.NoError(t, err)
	assert.Contains(t, string(cursor.Value), "evt_83dcefb7")

	// The log has one complete block, mostly of notes on events that were pruned.
	changes, err := store.Changes(0)
	require.NoError(t, err)
	assert.Equal(t, []event.ID{1, 3, 4, 5, 6, 7, 10, 11}, changes.Outcomes)
	assert.Len(t, changes.IDs, 8+66)

	// Event 5 was refused, and accepted after a follower had passed it.
	page, err := store.Feed(t.Context(), storage.FeedQuery{Cursor: storage.FeedCursor{After: 2054, Started: true}})
	require.NoError(t, err)
	require.Len(t, page.Events, 1)
	assert.Equal(t, event.ID(5), page.Events[0].ID)
	assert.True(t, page.Events[0].Authentic)
}

func TestFormat2ArchivesLoseNoData(t *testing.T) {
	t.Parallel()
	for name, selection := range map[string][]string{"events.jsonl": nil, "events.har": {"1..4", "7", "8", "10", "12"}} {
		u := withFormat2(t)
		u.run("import", name, "--db", "new.db")
		// An import gives new ids, queues nothing, and trusts no source.
		assertKeepsFields(t, u.run(append([]string{"export", "--reveal"}, selection...)...),
			u.run("export", "--reveal", "--db", "new.db"), "id", "state", "verdict")
		assert.Contains(t, u.run("verify", "1", "--file", name, "--secret", "frozen"), "valid")
	}
}
