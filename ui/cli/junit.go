package cli

import (
	"encoding/xml"
	"fmt"
	"os"

	"hookloupe/replay/drill"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit counts an undetermined drill as skipped: JUnit has no other way not to pass.
func writeJUnit(path string, results []drill.Result, seed uint64) error {
	suite := junitSuite{Name: "hookloupe check", Tests: len(results)}
	for _, r := range results {
		c := junitCase{Name: r.Drill, Class: "hookloupe.check", Time: seconds(r.Took)}
		switch r.Outcome {
		case drill.Fail:
			c.Failure = &junitNote{r.Detail, fmt.Sprintf("%sFix: %s\nSeed: %d", evidence(&r), r.Fix, seed)}
			suite.Failures++
		case drill.Skipped, drill.Undetermined:
			c.Skipped = &junitNote{Message: string(r.Outcome) + ": " + r.Detail}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, text), 0o644)
}
