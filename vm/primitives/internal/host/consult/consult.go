// Package consult asks the user's Emacs for the value of a pure function of plain data,
// where that function is a large library of its own: libxml, the older coding systems,
// GnuTLS's ciphers. Only data is sent, and each answer is logged.
package consult

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"elcdbg/internal/base/cleanup"
	"elcdbg/internal/base/emacs"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

//go:embed server.el
var serverSource string

// Call returns what one of the functions in server.el gives, or the error that it signals.
// The primitive is what an unsupported stop names.
func Call(m *vm.Machine, primitive, function string, args ...lisp.Value) (lisp.Value, error) {
	call, err := plain(m, lisp.Cons(m.Intern(function), lisp.List(args...)), 0)
	if err != nil {
		if errors.Is(err, errNotPlain) {
			err = vm.Unsupported(primitive, err.Error())
		}
		return lisp.Nil, err
	}
	question := lisp.AppendDecoded(nil, []byte(m.Prin1(call)))
	text, err := vm.Constant(m, "asked of Emacs", fmt.Sprintf("%s %.16x", function, sha256.Sum256(question)), func() ([]byte, error) {
		return vm.Live(m, func() *server { return new(server) }).ask(m.Allowed().Emacs, question)
	})
	var answer lisp.Value
	if err == nil {
		answer, err = lisp.NewReader(m.Heap, text).Read()
	}
	switch {
	case err != nil:
		return lisp.Nil, vm.Unsupported(primitive, err.Error())
	case answer.Car().IsNil():
		return lisp.Nil, &lisp.Signal{Symbol: answer.Nth(1), Data: answer.Cdr().Cdr()}
	}
	return answer.Cdr(), m.Reserve(len(text))
}

// Def defines a primitive that is wholly left to Emacs.
func Def(name string, least, most int) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		for len(a) > least && a[len(a)-1].IsNil() { // An older Emacs may take fewer.
			a = a[:len(a)-1]
		}
		return Call(m, name, name, a...)
	})
}

var errNotPlain = errors.New("an argument is not plain data")

// plain copies numbers, symbols, strings without their properties, lists and vectors.
func plain(m *vm.Machine, v lisp.Value, depth int) (_ lisp.Value, err error) {
	const deepest = 100
	var items []lisp.Value
	switch v = m.Bare(v); {
	case v.IsNumber(), v.IsSymbol():
		return v, nil
	case v.IsString():
		return lisp.NewStringOf(v.Str().Bytes(), v.Str().Len(), v.Str().Multibyte()).Value(), m.Reserve(4 * len(v.Str().Bytes()))
	case depth == deepest:
		return v, errNotPlain
	case v.Is(lisp.KindVector):
		items = append(items, v.Slots()...)
	case v.IsCons():
		var cycle lisp.Cycle
		tail := v
		for ; tail.IsCons(); tail = tail.Cdr() {
			if items = append(items, tail.Car()); cycle.Meets(tail) {
				return v, errNotPlain
			}
		}
		items = append(items, tail)
	default:
		return v, errNotPlain
	}
	for i := 0; i < len(items) && err == nil; i++ {
		if err = m.Poll(); err == nil {
			items[i], err = plain(m, items[i], depth+1)
		}
	}
	if last := len(items) - 1; v.IsCons() {
		return lisp.ListOnto(items[:last], items[last]), err
	}
	return lisp.Vector(items...), err
}

// A server is an Emacs that stays for the next question.
type server struct {
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	forget func()
}

func (s *server) start(program string) (err error) {
	if program == "" {
		return errors.New("it is left to your Emacs, and there is none")
	}
	cmd := exec.Command(program, "-Q", "--batch", "--eval", "(eval '"+serverSource+" t)")
	cmd.SysProcAttr = apart()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	s.cmd, s.in, s.out, s.forget = cmd, in, bufio.NewReader(out), cleanup.Add(func() { _ = cmd.Process.Kill() })
	return nil
}

func (s *server) ask(program string, question []byte) ([]byte, error) {
	if s.cmd == nil {
		if err := s.start(program); err != nil {
			return nil, err
		}
	}
	process := s.cmd.Process
	defer time.AfterFunc(emacs.DefaultLimit, func() { _ = process.Kill() }).Stop()
	_, err := io.WriteString(s.in, base64.StdEncoding.EncodeToString(question)+"\n")
	for err == nil {
		var line string
		line, err = s.out.ReadString('\n')
		if answer, ok := strings.CutPrefix(line, "answer "); ok && err == nil {
			return base64.StdEncoding.DecodeString(strings.TrimSpace(answer))
		}
	}
	s.Close()
	return nil, errors.New("your Emacs was asked, and gave no answer")
}

// Cut changes nothing, as the answers do not depend on history.
func (*server) Cut() {}

func (s *server) Close() {
	if s.cmd != nil {
		s.forget()
		_ = s.cmd.Process.Kill() // It may have ended already.
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}
