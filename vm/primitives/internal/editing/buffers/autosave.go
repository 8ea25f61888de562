package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symDeleteAutoSaves = lisp.Known("delete-auto-save-files")
	symKillAutoSaves   = lisp.Known("kill-buffer-delete-auto-save-files")
	symYesOrNo         = lisp.Known("yes-or-no-p")
	symDeleteFile      = lisp.Known("delete-file")
)

// dropAutoSave offers to delete the file in which a dying buffer's changes were saved,
// if the user has asked for that.
func dropAutoSave(m *vm.Machine, b *text.Buffer) error {
	name, ticks := local(m, b, symAutoSaveName), b.Ticks()
	if local(m, b, symFileName).IsNil() || m.Value(symKillAutoSaves).IsNil() || m.Value(symDeleteAutoSaves).IsNil() || !name.IsString() || ticks.Saved >= ticks.AutoSaved {
		return nil
	}
	exists, err := m.CallPrimitive("file-exists-p", name)
	if err != nil || exists.IsNil() {
		return err
	}
	agreed, err := m.Call(symYesOrNo, lisp.Str("Delete auto-save file? "))
	if err == nil && agreed.IsTrue() {
		_, err = m.Call(symDeleteFile, name)
	}
	return err
}
