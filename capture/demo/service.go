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

// webhookPath is where the service announces a finished video.
const webhookPath = "/api/webhooks/video-processed"

// videoService answers for the status of its jobs, and keeps its own log.
type videoService struct {
	mu       sync.Mutex
	finished map[int]bool
	log      ServiceLog
}

func (v *videoService) reset() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.finished, v.log = map[int]bool{}, ServiceLog{}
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
		answer := `{"status":"processing"}`
		v.mu.Lock()
		if v.log.StatusRequests++; v.finished[video] {
			answer = `{"status":"completed"}`
			v.log.Completed++
		} else {
			v.log.Processing++
		}
		v.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer)
	})
	return mux
}

// webhook is the announcement of a video, signed by signer.
func webhook(signer *verify.Verifier, origin string, video int, host string) (verify.Request, error) {
	return signer.Sign(verify.Request{
		Method: http.MethodPost, URL: origin + webhookPath,
		Headers: verify.Headers{{Name: "Content-Type", Value: "application/json"}, {Name: "Idempotency-Key", Value: fmt.Sprint("video-", video)}},
		Body:    fmt.Appendf(nil, `{"type":"video.processed","videoId":%d,"status":"completed","url":"https://%s/videos/%d.mp4"}`, video, host, video),
	}, time.Now())
}
