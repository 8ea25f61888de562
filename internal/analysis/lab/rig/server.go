package rig

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync/atomic"
	"time"

	"elcdbg/internal/base/emacs"
	"elcdbg/vm/lisp"
)

// A server is an Emacs that answers requests; see serve.el. One that has died or
// hung is replaced at the next request.
type server struct {
	emacs  *emacs.Emacs
	script string
	// opening holds the requests that make a new process ready, and facts the first answer.
	opening []string
	facts   answer
	heap    *lisp.Heap

	*process
}

type process struct {
	stdin    io.Writer
	answers  chan []byte
	progress atomic.Pointer[string]
	kill     func()
	ended    chan struct{}
	exit     error // once ended is closed
	// unheard counts the answers to the opening that are still to come.
	unheard int
}

// A mishap is the death of a server, or its silence, in the middle of a request.
type mishap struct {
	what     string
	hung     bool
	progress string
}

func (m *mishap) Error() string { return "Emacs " + m.what }

// A refusal is an error that a request signalled.
type refusal string

func (r refusal) Error() string { return string(r) }

// answer is a property list.
type answer struct{ plist lisp.Value }

func (a answer) get(key string) lisp.Value {
	for rest := a.plist; rest.IsCons(); rest = rest.Cdr().Cdr() {
		if rest.Car().IsSymbol() && rest.Car().Name() == key {
			return rest.Nth(1)
		}
	}
	return lisp.Nil
}

func (a answer) text(key string) string { return text(a.get(key)) }

// text returns the content of a string, and "" for anything else.
func text(v lisp.Value) string {
	if !v.IsString() {
		return ""
	}
	return v.Str().String()
}

func texts(list lisp.Value) (all []string) {
	for item := range list.Items {
		all = append(all, text(item))
	}
	return all
}

// start has a process get ready, without waiting for that.
func (s *server) start(ctx context.Context) error {
	ctx, kill := context.WithCancel(ctx)
	p := &process{answers: make(chan []byte), kill: kill, ended: make(chan struct{}), unheard: len(s.opening)}
	cmd := s.emacs.Resident(ctx, "-l", s.script, "-f", "elcdbg-lab-serve")
	stdin, err := cmd.StdinPipe()
	stdout, err2 := cmd.StdoutPipe()
	if err = errors.Join(err, err2); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return err
	}
	p.stdin, s.process = stdin, p
	go func() {
		p.listen(ctx, stdout)
		p.exit = cmd.Wait()
		close(p.ended)
	}()
	for _, request := range s.opening {
		p.send(request)
	}
	return nil
}

// listen picks our lines out of all that Emacs prints.
func (p *process) listen(ctx context.Context, stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 4*emacs.MaxOutput)
	for lines.Scan() {
		if where, ok := bytes.CutPrefix(lines.Bytes(), []byte("elcdbg-progress ")); ok {
			p.progress.Store(new(string(where)))
		} else if encoded, ok := bytes.CutPrefix(lines.Bytes(), []byte("elcdbg-answer ")); ok {
			data, _ := base64.StdEncoding.AppendDecode(nil, encoded) // what is left of it will not be read
			select {
			case p.answers <- data:
			case <-ctx.Done():
			}
		}
	}
	if lines.Err() != nil {
		p.kill()
	}
}

// send may fail unseen, as the answer then does not come.
func (p *process) send(request string) {
	_, _ = io.WriteString(p.stdin, base64.StdEncoding.EncodeToString([]byte(request))+"\n")
}

// ask fails with a *mishap or a refusal if the request is at fault.
func (s *server) ask(ctx context.Context, request string, limit time.Duration) (answer, error) {
	if s.process == nil {
		if err := s.start(ctx); err != nil {
			return answer{}, err
		}
	}
	for s.unheard > 0 {
		a, err := s.hear(ctx, emacs.DefaultLimit)
		if err != nil {
			s.stop()
			return a, fmt.Errorf("%s could not get ready: %v", s.emacs.Path, err) //nolint:errorlint // no fault of the request
		}
		if s.unheard--; s.facts.plist.IsNil() {
			s.facts = a
		}
	}
	go s.send(request)
	return s.hear(ctx, limit)
}

func (s *server) hear(ctx context.Context, limit time.Duration) (answer, error) {
	p, trouble := s.process, new(mishap)
	select {
	case data := <-p.answers:
		plist, err := lisp.NewReader(s.heap, lisp.AppendDecoded(nil, data)).Read()
		if a := (answer{plist}); err == nil && a.text(":refused") != "" {
			return a, refusal(a.text(":refused"))
		} else if err == nil {
			return a, nil
		}
		trouble.what = "gave an answer that cannot be read"
	case <-time.After(limit):
		trouble.what, trouble.hung = fmt.Sprint("did not finish within ", limit.Round(10*time.Millisecond)), true
	case <-p.ended:
		trouble.what = "exited"
		if exit, ok := errors.AsType[*exec.ExitError](p.exit); ok {
			trouble.what = "died: " + exit.Error()
		}
	}
	if s.stop(); ctx.Err() != nil {
		return answer{}, ErrInterrupted
	}
	if where := p.progress.Load(); where != nil {
		trouble.progress = *where
	}
	return answer{}, trouble
}

// stop ends the process, if there is one, and waits until it is gone.
func (s *server) stop() {
	if s.process != nil {
		s.kill()
		<-s.ended
		s.process = nil
	}
}
