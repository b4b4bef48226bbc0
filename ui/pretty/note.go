package pretty

import "strings"

const noteSign = "✎ "

// NoteSign marks an event that has a note, in one column. It is nil for an empty note.
func NoteSign(note string) Line {
	if note == "" {
		return nil
	}
	return Text(Literal, strings.TrimSpace(noteSign))
}

// NoteLine is an event's note in one line, after its sign. It is nil for an empty note.
func NoteLine(note string) Line {
	if note == "" {
		return nil
	}
	return Text(Literal, noteSign+strings.Join(strings.Fields(note), " "))
}

// NoteLines is an event's note, line by line.
func NoteLines(note string) (lines []Line) {
	for line := range strings.Lines(note) {
		lines = append(lines, Text(Literal, strings.TrimRight(line, "\r\n")))
	}
	return lines
}

func noteFacts(note string) []Line {
	lines, label := NoteLines(note), "Note"
	for i := range lines {
		lines[i], label = Fact(label, lines[i]), ""
	}
	return lines
}
