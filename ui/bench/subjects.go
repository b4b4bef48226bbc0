//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// subjects compares capture with that of a build in which no event has a subject.
func (b *bench) subjects() error {
	bare := *b
	bare.binary += "-without-subjects"
	if err := bare.buildWithoutSubjects(); err != nil {
		return err
	}
	receivers := []receiver{b.hookloupe("hookloupe"), bare.hookloupe("without subjects")}
	if err := b.compare("req/s", b.rateTrials(receivers...)...); err != nil {
		return err
	}
	// Processor time varies much less than a rate does.
	var trials []trial
	for _, c := range receivers {
		trials = append(trials, trial{c.name, func() (float64, error) {
			result, err := b.runUnderLoad(c, b.pushLoad(64))
			return result.receiverCPU.Seconds() * 1e6 / float64(len(result.latencies)), err
		}})
	}
	return b.compare("µs CPU", trials...)
}

// buildWithoutSubjects builds the binary from a changed copy of the file that derives
// subjects, so that the product needs no switch for it.
func (b *bench) buildWithoutSubjects() error {
	const path, call = "storage/subject.go", "e.ReadSubject(s.options.Schemes)"
	source, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(source, []byte(call)) {
		return fmt.Errorf("found no %s in %s; run this at the top of the checkout", call, path)
	}
	changed, overlay := filepath.Join(b.dir, "subject.go"), filepath.Join(b.dir, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {path: changed}})
	source = bytes.ReplaceAll(source, []byte(call), []byte("verify.Subject{}"))
	if err := errors.Join(err, os.WriteFile(changed, source, 0o600), os.WriteFile(overlay, replacements, 0o600)); err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-overlay", overlay, "-o", b.binary, "hookloupe").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build hookloupe without subjects: %s", out)
	}
	return nil
}
