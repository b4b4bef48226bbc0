// Package ops is everything that a user can do: select events, resolve targets,
// replay, check, export and control the queue. The commands and the screens only
// parse input, call this package and show the result, so each rule exists once.
//
// Whatever a Session returns has its credentials masked, unless its View says
// otherwise. Operations themselves always work on the stored bytes.
package ops

import (
	"context"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/ui/config"
	"hookloupe/ui/control"
	"hookloupe/verify"
)

// RouteSource returns the routes that stored events are verified and sent by.
// Together they cover every path.
type RouteSource func(context.Context) ([]replay.Route, error)

// Session is a user's access to one database. It is safe for concurrent use.
type Session struct {
	// service is nil in a session that has no database.
	service inspector.Service
	// direct is service without the session's wrappers, for the calls that only some services have.
	direct inspector.Service
	damage *damageLog
	routes RouteSource
	view   View
	causes *causeCache
	// project is the one that the user works in.
	project inspector.Project
	// schemes holds the project's own schemes, for reading subjects. It may be nil.
	schemes *verify.Verifier
	// ownsListener, if set, reports whether a listener of the given project counts as the user's.
	ownsListener func(inspector.Project) bool
}

// New returns a session on service, with the given routes.
func New(service inspector.Service, routes RouteSource, view View) *Session {
	s := &Session{routes: routes, view: view, causes: new(causeCache)}
	s.setService(service)
	return s
}

// Open returns a session on the database that the settings name. It works
// whether or not a listener is running there.
func Open(settings *config.Settings, view View) (*Session, error) {
	client, err := control.ConnectAs(settings.DB, settings.Project())
	if err != nil {
		return nil, err
	}
	client.UseSchemes(ownSchemes(settings))
	return withSettings(client, settings, view), nil
}

// WithoutDatabase returns a session for work that needs no stored event:
// sending a sample, polling, or reading an archive. It never asks a listener.
func WithoutDatabase(settings *config.Settings, view View) *Session {
	return withSettings(nil, settings, view)
}

// Attach returns a session on a listener in this process, with that listener's routes.
func Attach(listener *inspector.Inspector) *Session {
	return New(listener, func(ctx context.Context) ([]replay.Route, error) {
		endpoints, err := listener.Endpoints(ctx)
		return capture.Routes(endpoints), err
	}, Masked)
}

// withSettings takes the routes from the running listener, if there is one and the
// settings allow it, with the command's own flags applied on top.
func withSettings(service inspector.Service, settings *config.Settings, view View) *Session {
	session := New(service, func(ctx context.Context) ([]replay.Route, error) {
		if service == nil {
			return settings.Routes(nil)
		}
		running, err := service.Endpoints(ctx)
		if err != nil {
			return nil, err
		}
		if len(running) > 0 {
			status, err := service.Status(ctx)
			if err != nil {
				return nil, err
			}
			if !settings.TakesSettingsFrom(status.Project) {
				running = nil
			}
		}
		return settings.Routes(running)
	}, view)
	session.project = settings.Project()
	session.schemes = ownSchemes(settings)
	session.ownsListener = settings.TakesSettingsFrom
	return session.As(view)
}

func ownSchemes(settings *config.Settings) *verify.Verifier {
	schemes, _ := verify.New(verify.Config{Schemes: settings.Schemes()}) // they were checked when the config was read
	return schemes
}

// View is how the session shows credentials.
func (s *Session) View() View { return s.view }

// As returns the same session with another view.
func (s *Session) As(view View) *Session {
	other := *s
	if other.view = view; view != Revealed {
		other.view.schemes = s.schemes
	}
	return &other
}

// Status returns the state of the database, and of its listener if it has one.
// Without a listener, the project is the session's own.
func (s *Session) Status(ctx context.Context) (inspector.Status, error) {
	status, err := s.service.Status(ctx)
	if !status.Listening {
		status.Project = s.project
	}
	s.warnOfDamage(&status)
	return s.view.status(status), err
}

// senders prepares the routes for sending. A target that is not empty replaces
// the configured ones or, under a Guard, picks one of them. The caller closes the result.
func (s *Session) senders(ctx context.Context, target string) (replay.Senders, error) {
	routes, err := s.routes(ctx)
	if err != nil {
		return nil, err
	}
	if target != "" && s.view.guarded() {
		return s.onlyTarget(routes, target)
	}
	if target != "" {
		for i := range routes {
			routes[i] = routes[i].WithTargets([]string{target})
		}
	}
	return replay.NewSenders(routes)
}
