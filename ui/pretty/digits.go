package pretty

import "strings"

// glyphs are five rows of pixels each.
var glyphs = map[rune]string{
	'0': "### #.# #.# #.# ###", '1': ".#. ##. .#. .#. ###", '2': "### ..# ### #.. ###", '3': "### ..# .## ..# ###",
	'4': "#.# #.# ### ..# ..#", '5': "### #.. ### ..# ###", '6': "### #.. ### #.# ###", '7': "### ..# ..# ..# ..#",
	'8': "### #.# ### #.# ###", '9': "### #.# ### ..# ###", '.': ". . . . #", '-': "... ... ### ... ...",
}

// halfBlocks maps an upper and a lower pixel to the character that shows both.
var halfBlocks = map[string]string{"..": " ", "#.": "▀", ".#": "▄", "##": "█"}

// Digits draws a number in block characters: three rows high or, if large is set,
// five rows high and twice as wide.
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
	// Each cell shows two pixels. A blank pixel row on top separates stacked numbers.
	pixels = [6]string{strings.Repeat(".", len(pixels[0])), pixels[0], pixels[1], pixels[2], pixels[3], pixels[4]}
	rows := make([]string, 3)
	for y := range rows {
		for x := range pixels[0] {
			upper, lower := pixels[2*y][x:x+1], pixels[2*y+1][x:x+1]
			rows[y] += halfBlocks[upper+lower]
		}
	}
	return rows
}
