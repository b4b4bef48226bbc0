//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// payloads are the bodies that the benchmark sends.
type payloads struct {
	push []byte
	// mixed stands for a repository's events of many types.
	mixed [][]byte
}

func loadPayloads(folder string) (*payloads, error) {
	p := new(payloads)
	if folder == "" {
		random := rand.New(rand.NewPCG(1, 1))
		p.push = generate(random, 6500)
		for range 270 {
			p.mixed = append(p.mixed, generate(random, 4000+random.IntN(8000)))
		}
		return p, nil
	}
	var err error
	if p.push, err = os.ReadFile(filepath.Join(folder, "push.json")); err != nil {
		return nil, err
	}
	lines, err := os.ReadFile(filepath.Join(folder, "github.jsonl"))
	for line := range bytes.Lines(lines) {
		var delivery struct{ Body string }
		if err := json.Unmarshal(line, &delivery); err != nil {
			return nil, err
		}
		p.mixed = append(p.mixed, []byte(delivery.Body))
	}
	return p, err
}

// generate makes a body that repeats itself about as much as GitHub's do.
func generate(random *rand.Rand, size int) []byte {
	body := []byte(`{"action":"created","ref":"refs/heads/main","after":"6113728f27ae","repository":{"full_name":"example/project",`)
	for i := 0; len(body) < size-60; i++ {
		body = fmt.Appendf(body, `"field%d_url":"https://api.example.com/repos/example/project/items/%x",`, i, random.Uint32())
	}
	return fmt.Appendf(body, `"id":%d},"sender":{"login":"user%d"}}`, random.Uint32(), random.IntN(20))
}
