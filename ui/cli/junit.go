package cli

import (
	"encoding/xml"
	"fmt"
	"os"

	"hookloupe/replay/drill"
)

const junitClass = "hookloupe.check"

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit counts an undetermined drill as skipped, unless under --strict: JUnit has no other
// way not to pass. An error that stopped the drills becomes a last test case.
func (c *checker) writeJUnit(results []drill.Result, stopped error) error {
	suite := junitSuite{Name: "hookloupe check"}
	for _, r := range results {
		test := junitCase{Name: r.Drill, Class: junitClass, Time: seconds(r.Took)}
		switch {
		case c.fails(r):
			test.Failure = &junitNote{r.Detail, c.failureText(&r)}
			suite.Failures++
		case r.Outcome != drill.Pass:
			test.Skipped = &junitNote{Message: string(r.Outcome) + ": " + r.Detail}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	if stopped != nil {
		suite.Cases = append(suite.Cases, junitCase{Name: "run", Class: junitClass, Error: &junitNote{Message: stopped.Error()}})
		suite.Errors++
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(c.junit, fmt.Appendf(nil, "%s%s\n", xml.Header, text), 0o644)
}

func (c *checker) failureText(r *drill.Result) string {
	text := evidence(r)
	if r.Cause != "" {
		text = fmt.Sprintf("Cause: %s: %s\n%s", r.Cause, r.Summary, text)
	}
	if r.Fix != "" {
		text += "Fix: " + r.Fix + "\n"
	}
	return fmt.Sprintf("%sSeed: %d", text, c.drills.Seed)
}
