package pretty

// Doc is content that a pane scrolls through, addressed by screen row. It is
// not safe for concurrent use.
type Doc interface {
	// Layout sets the width, at which long lines wrap; 0 is no limit. It
	// returns the row that now shows what row keep showed.
	Layout(width, keep int) int
	// Rows returns count rows, or fewer at the end.
	Rows(from, count int) []Line
	// Last is the last row, or 0 without rows. It may have to read everything.
	Last() int
	// Percent says how far into the content row is, without reading everything.
	Percent(row int) int
	// Find looks for text in any letter case, from a row on, that row included,
	// and wraps around at the end. It unfolds what hides the text.
	Find(text string, from int, backward bool) (row int, found bool)
	// Path is the filter language's path of the value at row, or "".
	Path(row int) string
	// Fold toggles the object or array that opens at row, or else contains it, and
	// returns its opening row.
	Fold(row int) int
	// FoldAll folds or unfolds all below the top level.
	FoldAll(folded bool)
}

// View is a way to show a body.
type View int

// The views.
const (
	Formatted View = iota // formatted according to the body's content
	Raw                   // every byte, the unsafe ones escaped
	Hex
)
