package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// in returns the same user in a folder below the current one, with no database named.
func (u *user) in(folder string) *user {
	dir := filepath.Join(u.dir, folder)
	require.NoError(u.t, os.MkdirAll(dir, 0o700))
	env := slices.DeleteFunc(slices.Clone(u.env), func(v string) bool { return strings.HasPrefix(v, "HOOKLOUPE_DB=") })
	return &user{t: u.t, dir: dir, env: env}
}

// initProject runs init, and adds a target to the config.
func (u *user) initProject(target string) {
	u.run("init")
	u.write("hookloupe.toml", `forward_to = "`+target+`"`+"\n"+u.read("hookloupe.toml"))
}

// queue stores an event through a listener whose target is down, and stops the listener.
func (u *user) queue(body string, args ...string) {
	l := u.listen(args...)
	require.Equal(u.t, 200, send(u.t, l.url, post("/hook", body)))
	l.kill()
}

// drain runs a listener until it has delivered one new event after its backlog,
// and returns the bodies of that backlog.
func (u *user) drain(h *handler, args ...string) []string {
	before := h.count()
	l := u.listen(append(args, "--dedup-key", "off")...)
	defer l.kill()
	require.Equal(u.t, 200, send(u.t, l.url, post("/hook", "end")))
	delivered := func() bool { return u.list("last")[0].State == "delivered" }
	require.Eventually(u.t, delivered, waitTimeout, 5*pollInterval)
	var bodies []string
	for _, r := range h.received()[before:] {
		bodies = append(bodies, r.Body)
	}
	return slices.DeleteFunc(bodies, func(body string) bool { return body == "end" })
}

func TestTwoProjectsListenAtOnce(t *testing.T) {
	t.Parallel()
	home := newUser(t)
	shop, blog := home.in("shop"), home.in("blog")
	shopHandler, blogHandler := newHandler(t, nil), newHandler(t, nil)
	shop.initProject(shopHandler.URL)
	blog.initProject(blogHandler.URL)
	send(t, shop.listen().url, post("/hook", "order"))
	send(t, blog.in("posts").listen().url, post("/hook", "comment"))
	shopHandler.await(1)
	blogHandler.await(1)

	shop.in("src/api").run("replay", "last")
	blog.run("replay", "last")
	assert.Equal(t, "order", shopHandler.await(2)[1].Body)
	assert.Equal(t, "comment", blogHandler.await(2)[1].Body)
	assert.Len(t, shop.list(), 1)
	assert.Empty(t, home.in("other").list())

	term, cmd := shop.onScreen(100, 20, "browse")
	term.See(" shop ", "/hook")
	quit(t, term, cmd)
}

func TestInitPicksAPortThatStaysTheSame(t *testing.T) {
	t.Parallel()
	port := func(u *user) string {
		u.run("init")
		match := regexp.MustCompile(`(?m)^addr = "127.0.0.1:(2\d{4})"$`).FindStringSubmatch(u.read("hookloupe.toml"))
		require.NotNil(t, match)
		require.NoError(t, os.Remove(filepath.Join(u.dir, "hookloupe.toml")))
		return match[1]
	}
	home := newUser(t)
	first := port(home.in("a/shop"))
	assert.Equal(t, first, port(home.in("a/shop")))
	// Two folders get the same port once in 10,000 times, so this compares with two others.
	assert.NotEqual(t, []string{first, first}, []string{port(home.in("b/shop")), port(home.in("c/shop"))})
}

func TestQueuedEventsStayWithTheirProject(t *testing.T) {
	t.Parallel()
	// Each case prepares a folder, and returns where and with which flags its listener runs.
	for name, prepare := range map[string]func(u *user, target string) (*user, []string){
		"folders": func(u *user, target string) (*user, []string) { return u, []string{"-f", target} },
		"configs without a project key": func(u *user, target string) (*user, []string) {
			u.write("hookloupe.toml", `forward_to = "`+target+`"`)
			return u, nil
		},
		"any subfolder of a repository": func(u *user, target string) (*user, []string) {
			u.in(".git")
			subfolder, err := os.MkdirTemp(u.dir, "")
			require.NoError(u.t, err)
			return u.in(filepath.Base(subfolder)), []string{"-f", target}
		},
		"folders that override the user's own config": func(u *user, target string) (*user, []string) {
			u.in("../.config/hookloupe").write("hookloupe.toml", `forward_to = "exec:false"`)
			return u, []string{"-f", target}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, address := newUser(t), freeAddress(t)
			for _, folder := range []string{"shop", "blog"} {
				u, args := prepare(home.in(folder), address)
				u.queue("for the "+folder, args...)
			}
			assert.Contains(t, home.in("blog").run("status"), "1 queued for http://"+address+" by another project")
			h := newHandlerAt(t, address, nil)
			for _, folder := range []string{"blog", "shop"} {
				u, args := prepare(home.in(folder), address)
				assert.Equal(t, []string{"for the " + folder}, u.drain(h, args...))
			}
		})
	}
}

func TestQueuesThatAnyFolderDrains(t *testing.T) {
	t.Parallel()
	t.Run("a database named with --db", func(t *testing.T) {
		t.Parallel()
		home, address := newUser(t), freeAddress(t)
		shop, blog := home.in("shop"), home.in("blog")
		shop.queue("order", "-f", address, "--db", home.db())
		blog.env = home.env
		assert.Equal(t, []string{"order"}, blog.drain(newHandlerAt(t, address, nil), "-f", address))
	})
	t.Run("the targets of the user's own config", func(t *testing.T) {
		t.Parallel()
		home, address := newUser(t), freeAddress(t)
		home.in(".config/hookloupe").write("hookloupe.toml", `forward_to = "`+address+`"`)
		home.in("shop").queue("order")
		assert.Equal(t, []string{"order"}, home.in("blog").drain(newHandlerAt(t, address, nil)))
	})
	t.Run("entries from the first release", func(t *testing.T) {
		t.Parallel()
		home := withFormat1(t)
		home.in(".local/share/hookloupe").write("events.db", home.read("queued.db"))
		blog := home.in("blog")
		blog.listen("-f", "exec:cat >>seen")
		blog.run("queue", "resume")
		blog.await(2, "delivered")
		assert.Equal(t, "first,second,", blog.read("seen"))
	})
}

func TestOwnConfigWinsOverAnotherProjectsListener(t *testing.T) {
	t.Parallel()
	home := newUser(t)
	shop, blog := home.in("shop"), home.in("blog")
	shopHandler, blogHandler := newHandler(t, nil), newHandler(t, nil)
	blog.write("hookloupe.toml", `forward_to = "`+blogHandler.URL+`"`)
	shop.write("hookloupe.toml", `forward_to = "exec:false"`)
	send(t, shop.listen("-f", shopHandler.URL, "-H", "X-Shop: 1").url, post("/hook", "order"))
	shopHandler.await(1)

	blog.run("replay", "last")
	assert.Empty(t, blogHandler.await(1)[0].header("X-Shop"))
	assert.Regexp(t, `Project .*shop \(the listener's project, not this folder's\)`, blog.run("status"))

	blog.write("hookloupe.toml", "")
	_, stderr, status := blog.try("replay", "last")
	assert.Equal(t, 2, status, stderr)
	assert.Equal(t, 1, shopHandler.count())

	// The listener's own folder, and a folder with no config, use the listener's settings.
	shop.run("replay", "last")
	home.in("other").run("replay", "last")
	shopHandler.await(3)
}

func TestSearchSkipsAnotherUsersConfig(t *testing.T) {
	t.Parallel()
	if os.Getuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
	shop := newUser(t).in("shop")
	shop.run("init")
	require.NoError(t, os.Chown(filepath.Join(shop.dir, "hookloupe.toml"), 12345, -1))
	stdout, stderr, _ := shop.in("src").try("status")
	assert.Contains(t, stderr, "another user owns")
	assert.NotContains(t, stdout, ".hookloupe")
}
