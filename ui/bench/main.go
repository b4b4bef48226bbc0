//go:build unix

// Command bench measures the built binary against other receivers, all in one
// run and on loopback. docs/performance.md has the method and the figures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one run.
type bench struct {
	dir, binary string
	payloads    *payloads
	rounds      int
	round       time.Duration
}

// part is a group of rows that can be run alone.
type part struct {
	name string
	run  func(*bench) error
}

var parts = []part{
	{"capture", (*bench).capture}, {"lone", (*bench).lone}, {"screen", (*bench).screen}, {"heap", (*bench).heap},
	{"drain", (*bench).drain}, {"interactive", (*bench).interactive}, {"search", (*bench).search},
	{"million", (*bench).million}, {"brokers", (*bench).brokers}, {"subjects", (*bench).subjects},
	{"follow", (*bench).follow}, {"wait", (*bench).wait}, {"large", (*bench).large}, {"soak", (*bench).soak},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	if len(os.Args) == 4 && os.Args[1] == "limit" {
		return serveLimit(os.Args[2], os.Args[3])
	}
	if len(os.Args) == 4 && os.Args[1] == "client" {
		return runClient(os.Args[2], os.Args[3])
	}
	var b bench
	folder := flag.String("payloads", "", "a folder with push.json and github.jsonl (default: generated bodies)")
	only := flag.String("only", "", "run only these parts, separated by commas (default: all but soak)")
	flag.StringVar(&b.binary, "binary", "", "the absolute path of another build to measure (default: this checkout's)")
	flag.IntVar(&b.rounds, "rounds", 5, "rounds per receiver; the median counts")
	flag.DurationVar(&b.round, "round", 3*time.Second, "the length of a round of load")
	flag.Parse()
	if b.payloads, err = loadPayloads(*folder); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "hookloupe-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.binary == "" {
		b.binary = filepath.Join(b.dir, "hookloupe")
		if out, err := exec.Command("go", "build", "-o", b.binary, "hookloupe").CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build hookloupe; run this inside its checkout: %s", out)
		}
	}
	for _, p := range parts {
		byDefault := *only == "" && p.name != "soak"
		if byDefault || slices.Contains(strings.Split(*only, ","), p.name) {
			fmt.Printf("\n%s\n", p.name)
			if err := p.run(&b); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil
}

// trial is one thing to measure.
type trial struct {
	name    string
	measure func() (float64, error)
}

// compare runs the trials in turn, round after round, so that a change in the
// machine's load affects all alike. It prints each median, and the first trial's
// as a multiple of it.
func (b *bench) compare(unit string, trials ...trial) error {
	results := make([][]float64, len(trials))
	for range b.rounds {
		for i, t := range trials {
			value, err := t.measure()
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			results[i] = append(results[i], value)
		}
	}
	for i, t := range trials {
		printMedian(t.name, unit, results[i])
		if i > 0 {
			fmt.Printf("  first/this = %.2f", median(results[0])/median(results[i]))
		}
		fmt.Println()
	}
	return nil
}

// closeRounds is how many times more rounds compareClosely runs than compare.
const closeRounds = 6

// compareClosely is for two trials that differ by less than one round does from the next. It runs
// them in many pairs, and each goes first in half of those. It prints the geometric mean of the
// pairs' ratios, and two standard errors either side of it.
func (b *bench) compareClosely(unit string, first, second trial) error {
	trials, pairs := [2]trial{first, second}, closeRounds*b.rounds
	var results [2][]float64
	var sum, squares float64
	for pair := range pairs {
		for _, i := range []int{pair % 2, 1 - pair%2} {
			value, err := trials[i].measure()
			if err != nil {
				return fmt.Errorf("%s: %w", trials[i].name, err)
			}
			results[i] = append(results[i], value)
		}
		ratio := math.Log(results[0][pair] / results[1][pair])
		sum, squares = sum+ratio, squares+ratio*ratio
	}
	n := float64(pairs)
	mean := sum / n
	margin := 2 * math.Sqrt((squares/n-mean*mean)/(n-1))
	printMedian(first.name, unit, results[0])
	fmt.Println()
	printMedian(second.name, unit, results[1])
	fmt.Printf("  first/this = %.3f (%.3f to %.3f, %d pairs)\n", math.Exp(mean), math.Exp(mean-margin), math.Exp(mean+margin), pairs)
	return nil
}

func printMedian(name, unit string, values []float64) {
	fmt.Printf("  %-34s %10.1f %-6s (%.1f to %.1f)", name, median(values), unit, slices.Min(values), slices.Max(values))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
