package events

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A key acts on what the keys before it lead to. So while that is still being read, keys
// wait in Model.typed: "g j j" ends on the third event, however fast it is typed.

// maxJobWait is how long keys wait for a job that opens a view. After it, esc can stop the job.
// esc and q wait no longer than this for anything.
const maxJobWait = time.Second

// typeAhead adds a key or a paste to those that wait.
func (m *Model) typeAhead(msg tea.Msg) {
	if len(m.typed) == 0 {
		m.typedAt = m.now()
	}
	key, isKey := msg.(tea.KeyPressMsg)
	switch {
	case isKey && key.String() == "ctrl+c":
		m.typed = nil
	case isKey && key.Mod == tea.ModAlt|key.Mod&tea.ModShift && m.prompt == nil:
		// A terminal sends alt with a key as it sends esc and then the key, and only a prompt uses alt.
		m.typed = append(m.typed, tea.KeyPressMsg{Code: tea.KeyEscape})
		msg = withoutAlt(key)
	}
	m.typed = append(m.typed, msg)
}

func withoutAlt(key tea.KeyPressMsg) tea.KeyPressMsg {
	key.Mod &^= tea.ModAlt
	switch {
	case key.ShiftedCode != 0:
		key.Text = string(key.ShiftedCode)
	case ' ' < key.Code && key.Code <= '~':
		key.Text = string(key.Code)
	}
	return key
}

// catchingUp reports whether the next key would act on something that is not there yet.
func (m *Model) catchingUp() bool {
	key, _ := m.typed[0].(tea.KeyPressMsg)
	leaves := key.String() == "esc" || key.String() == "q"
	if m.Asking() || key.String() == "ctrl+c" || leaves && m.now().Sub(m.typedAt) > maxJobWait {
		return false
	}
	opening := func(j *job) bool { return j.opensView && m.now().Sub(j.started) < maxJobWait }
	return !m.statusRead || m.detail.seek != nil || m.list.behind() || m.detailBehind() || slices.ContainsFunc(m.jobs, opening)
}

// handleTyped handles the keys that wait, as far as the screen is ready for them.
func (m *Model) handleTyped() tea.Cmd {
	var cmds []tea.Cmd
	for len(m.typed) > 0 && !m.catchingUp() {
		msg := m.typed[0]
		m.typed, m.typedAt = m.typed[1:], m.now()
		switch key, isKey := msg.(tea.KeyPressMsg); {
		case isKey && m.question != nil:
			cmds = append(cmds, m.confirmWith(key))
		case m.prompt != nil:
			cmds = append(cmds, m.typeInto(m.prompt, msg))
		case isKey:
			cmds = append(cmds, m.press(key))
		}
		m.arrange()
	}
	return tea.Batch(cmds...)
}
