package demo

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"hookloupe/verify"
)

// webhookPath is where the service sends the webhook for a finished video.
const webhookPath = "/api/webhooks/video-processed"

// videoService serves the status of its jobs, and keeps its own log.
type videoService struct {
	mu       sync.Mutex
	finished map[int]bool
	log      ServiceLog
}

func (v *videoService) reset() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.finished = map[int]bool{}
	v.log = ServiceLog{}
}

func (v *videoService) finish(video int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.finished[video] = true
}

func (v *videoService) sent() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.log.Webhooks++
}

func (v *videoService) counts() ServiceLog {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.log
}

func (v *videoService) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/videos/{id}/status", func(w http.ResponseWriter, r *http.Request) {
		video, _ := strconv.Atoi(r.PathValue("id"))
		response := `{"status":"processing"}`
		v.mu.Lock()
		v.log.StatusRequests++
		if v.finished[video] {
			response = `{"status":"completed"}`
			v.log.Completed++
		} else {
			v.log.Processing++
		}
		v.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, response)
	})
	return mux
}

// webhook returns the webhook for a finished video, signed by signer.
func webhook(signer *verify.Verifier, origin string, video int, host string) (verify.Request, error) {
	const body = `{"type":"video.processed","videoId":%d,"status":"completed","url":"https://%s/videos/%d.mp4"}`
	return signer.Sign(verify.Request{
		Method: http.MethodPost, URL: origin + webhookPath,
		Headers: verify.Headers{
			{Name: "Content-Type", Value: "application/json"},
			{Name: "Idempotency-Key", Value: fmt.Sprint("video-", video)},
		},
		Body: fmt.Appendf(nil, body, video, host, video),
	}, time.Now())
}
