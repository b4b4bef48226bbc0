package pretty

import "strings"

// glyphs are five rows of pixels each.
var glyphs = map[rune]string{
	'0': "### #.# #.# #.# ###", '1': ".#. ##. .#. .#. ###", '2': "### ..# ### #.. ###", '3': "### ..# .## ..# ###",
	'4': "#.# #.# ### ..# ..#", '5': "### #.. ### ..# ###", '6': "### #.. ### #.# ###", '7': "### ..# ..# ..# ..#",
	'8': "### #.# ### #.# ###", '9': "### #.# ### ..# ###", '.': ". . . . #", '-': "... ... ### ... ...",
}

// Digits draws a number to be read from the back of a room: three rows high,
// or five and twice as wide.
func Digits(number string, large bool) []string {
	var pixels [6]string
	for _, r := range number {
		for y, row := range strings.Fields(glyphs[r]) {
			pixels[y] += row + "."
		}
	}
	if large {
		rows := pixels[:5]
		for y := range rows {
			rows[y] = strings.NewReplacer("#", "██", ".", "  ").Replace(rows[y])
		}
		return rows
	}
	// Two pixels to a cell, under a blank one that keeps rows of numbers apart.
	pixels = [6]string{strings.Repeat(".", len(pixels[0])), pixels[0], pixels[1], pixels[2], pixels[3], pixels[4]}
	rows := make([]string, 3)
	for y := range rows {
		for x := range pixels[0] {
			rows[y] += map[string]string{"..": " ", "#.": "▀", ".#": "▄", "##": "█"}[pixels[2*y][x:x+1]+pixels[2*y+1][x:x+1]]
		}
	}
	return rows
}
