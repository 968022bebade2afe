package labelling

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
)

//go:embed static
var staticFiles embed.FS

const (
	// contentSecurityPolicy allows only the page's own files, and no markup from strings.
	contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
	maxRequestBytes = 1 << 20
)

// OpenFunc opens a database with probrel's functions.
type OpenFunc func(path string) (*sqlx.DB, error)

// Options select the task and the port.
type Options struct {
	probrel.CommonOptions
	probrel.TaskOptions
	probrel.TargetOptions
	// Port is chosen by the system if it is 0.
	Port int `option:"port"`
}

// Serve serves the labelling page for the database at path on the loopback interface, until ctx ends.
// It calls announce with the page's URL, which contains its token.
func Serve(ctx context.Context, open OpenFunc, path string, options Options, announce func(url string)) error {
	db, err := open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	s := &session{db: db, path: path, open: open, labelsChanged: make(chan struct{}, 1), skipped: map[string]bool{}, leases: map[string]lease{}}
	if options.Target != "" {
		s.task, err = openRowTask(ctx, db, options)
	} else {
		s.task, err = openPageTask(ctx, db, options)
	}
	if err != nil {
		return err
	}
	r := &refitter{session: s, needsEarlierEstimate: true}
	defer func() {
		if r.snapshot != nil {
			_ = r.snapshot.close() // The copy has nothing to save.
		}
	}()
	if err := r.takeSnapshot(ctx); err != nil {
		return err
	}
	s.model.Store(&model{ids: r.ids})
	s.progress.IsFitting = true
	s.requestRefit()
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		return err
	}
	token := rand.Text()
	server := &http.Server{Handler: requireToken(listener.Addr().String(), token, s.newHandler()), ReadHeaderTimeout: 10 * time.Second}
	announce(fmt.Sprintf("http://%s/%s/", listener.Addr(), token))
	return runUntilCanceled(ctx, server, listener, r)
}

func runUntilCanceled(ctx context.Context, server *http.Server, listener net.Listener, r *refitter) error {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	group.Go(func() { r.run(ctx) })
	group.Go(func() {
		<-ctx.Done()
		_ = server.Close() // A label is confirmed only after its commit, so no request needs to finish.
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// requireToken serves handler under /token/, and only to requests for address from the page's own origin.
func requireToken(address, token string, handler http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(address)
	handler = http.NewCrossOriginProtection().Handler(http.StripPrefix("/"+token, http.MaxBytesHandler(handler, maxRequestBytes)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, setting := range map[string]string{
			"Content-Security-Policy": contentSecurityPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, setting)
		}
		requestToken, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case r.Host != address && r.Host != "localhost:"+port, origin != "" && origin != "http://"+r.Host:
			http.Error(w, "the request is for another host or from another origin", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(requestToken), []byte(token)) != 1:
			http.Error(w, "open the URL that `probrel label` printed", http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

// request is the body of every call. Each call reads the fields that it needs.
type request struct {
	// Tab identifies the browser tab.
	Tab string `json:"tab"`
	ID  string `json:"id"`
	// Labels replace Previous, the labels that the tab showed.
	Labels   []label `json:"labels"`
	Previous []label `json:"previous"`
	View     string  `json:"view"`
	Argument string  `json:"argument"`
}

type response struct {
	Progress progress    `json:"progress"`
	Item     *item       `json:"item"`
	List     []listEntry `json:"list"`
	Error    string      `json:"error"`
}

func (s *session) newHandler() http.Handler {
	mux := http.NewServeMux()
	static, _ := fs.Sub(staticFiles, "static") // The directory is embedded.
	mux.Handle("GET /", http.FileServerFS(static))
	for name, call := range map[string]func(context.Context, request, *response) (err error){
		"progress": func(context.Context, request, *response) error { return nil },
		"next":     s.handleNext,
		"label": func(ctx context.Context, in request, _ *response) error {
			return s.writeLabels(ctx, in.ID, in.Labels, in.Previous)
		},
		"item": func(ctx context.Context, in request, out *response) (err error) {
			out.Item, err = s.readItem(ctx, in.ID)
			return err
		},
		"list": func(ctx context.Context, in request, out *response) (err error) {
			out.List, err = s.listItems(ctx, in.View, in.Argument)
			return err
		},
	} {
		mux.HandleFunc("POST /api/"+name, func(w http.ResponseWriter, r *http.Request) { s.serveCall(w, r, call) })
	}
	return mux
}

// handleNext skips the item in.ID, if that is set, and returns the next item, or none if all are labelled.
func (s *session) handleNext(ctx context.Context, in request, out *response) error {
	// Another connection may have deleted or labelled the best items since the last snapshot.
	for isStale := map[string]bool{}; ; {
		id, exists := s.selectNext(in.Tab, in.ID, isStale)
		if !exists {
			return nil
		}
		next, err := s.readItem(ctx, id)
		if err == nil && len(next.Labels) == 0 || err != nil && !errors.Is(err, errItemNotFound) {
			out.Item = next
			return err
		}
		isStale[id], in.ID = true, ""
	}
}

func (s *session) serveCall(w http.ResponseWriter, r *http.Request, call func(context.Context, request, *response) error) {
	var in request
	var out response
	status := http.StatusBadRequest
	err := json.NewDecoder(r.Body).Decode(&in)
	if err == nil {
		// An interrupted statement would roll back, and a closed tab must not lose the label that it sent.
		err = call(context.WithoutCancel(r.Context()), in, &out)
		status = chooseStatus(err)
	}
	if err != nil {
		out.Error = err.Error()
	}
	out.Progress = s.readProgress()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(out) // The client has gone.
}

func chooseStatus(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errItemNotFound):
		return http.StatusNotFound
	case errors.Is(err, errConflict):
		return http.StatusConflict
	case errors.Is(err, errInvalidLabel), errors.Is(err, errLocked):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
