package dap

import (
	"errors"
	"reflect"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/debug/session"
)

var handlers = map[string]handler{
	"initialize":        (*server).initialize,
	"launch":            (*server).launch,
	"attach":            (*server).launch,
	"configurationDone": (*server).configurationDone,
	"restart":           (*server).restart,
	"terminate":         (*server).terminate,
	"disconnect":        (*server).disconnect,

	"setBreakpoints":            setting((*debuggee).setLineBreakpoints),
	"setFunctionBreakpoints":    setting((*debuggee).setFunctionBreakpoints),
	"setInstructionBreakpoints": setting((*debuggee).setInstructionBreakpoints),
	"setDataBreakpoints":        setting((*debuggee).setDataBreakpoints),
	"setExceptionBreakpoints":   setting((*debuggee).setExceptionBreakpoints),
	"dataBreakpointInfo":        setting((*debuggee).dataBreakpointInfo),

	"continue":        (*server).onwards,
	"next":            motion((*session.Session).NextLine, (*session.Session).Next),
	"stepIn":          motion((*session.Session).StepLine, func(s *session.Session) error { return s.Step(1) }),
	"stepOut":         motion((*session.Session).Finish, (*session.Session).Finish),
	"stepBack":        motion((*session.Session).PreviousLine, func(s *session.Session) error { return s.Back(1) }),
	"reverseContinue": motion((*session.Session).ReverseContinue, (*session.Session).ReverseContinue),
	"pause":           (*server).pause,

	"threads":       (*server).listThreads,
	"stackTrace":    query((*debuggee).stackTrace),
	"scopes":        query((*debuggee).scopes),
	"variables":     query((*debuggee).variables),
	"setVariable":   query((*debuggee).setVariable),
	"evaluate":      (*server).evaluate,
	"completions":   query((*debuggee).completions),
	"exceptionInfo": query((*debuggee).exceptionInfo),
	"source":        setting((*debuggee).source),
	"disassemble":   query((*debuggee).disassemble),
}

var capabilities = protocol.Capabilities{
	SupportsConfigurationDoneRequest: true, SupportsRestartRequest: true, SupportsTerminateRequest: true,
	SupportsFunctionBreakpoints: true, SupportsInstructionBreakpoints: true, SupportsDataBreakpoints: true,
	SupportsConditionalBreakpoints: true, SupportsHitConditionalBreakpoints: true, SupportsLogPoints: true,
	SupportsExceptionFilterOptions: true, SupportsExceptionInfoRequest: true, ExceptionBreakpointFilters: filters,
	SupportsStepBack: true, SupportsSteppingGranularity: true, SupportsDelayedStackTraceLoading: true,
	SupportsSetVariable: true, SupportsEvaluateForHovers: true, SupportsClipboardContext: true,
	SupportsCompletionsRequest: true, CompletionTriggerCharacters: []string{":", "("}, SupportsDisassembleRequest: true,
}

func (s *server) initialize(r request) {
	s.client = usualClient
	err := decode(r, &s.client)
	s.respond(r, capabilities, err)
}

// launch is the arguments of launch and of attach.
type launch struct {
	Program, Expression, Keys, Cwd, Emacs string
	Capture, Replay, Server               string
	Args                                  []string
	StopOnEntry, NoDebug                  bool

	attach bool
}

// commandLine returns the arguments of the debugger that say the same.
func (l launch) commandLine() (args []string) {
	if l.attach && l.Server == "" {
		args = append(args, "--attach")
	}
	for _, flag := range [][2]string{
		{"attach", l.Server}, {"capture", l.Capture}, {"replay", l.Replay}, {"emacs", l.Emacs}, {"eval", l.Expression}, {"keys", l.Keys},
	} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0]+"="+flag[1])
		}
	}
	if args = append(args, l.Args...); l.Program != "" {
		args = append(args, "--", l.Program)
	}
	return args
}

func (s *server) launch(r request) {
	l := launch{attach: r.Command == "attach"}
	err := decode(r, &l)
	if err == nil && s.runner != nil {
		err = errors.New("a program is being debugged already")
	}
	if err != nil {
		s.respond(r, nil, err)
		return
	}
	s.start(r, l)
}

// start loads the program. Only then can breakpoints be checked, so only then is the
// client asked for them.
func (s *server) start(r request, l launch) {
	config, err := s.launcher(l.Cwd, l.commandLine(), console{s.wire})
	if err != nil {
		s.respond(r, nil, err)
		return
	}
	config.Host, config.Log, config.Source, config.Wait = s.wire, s.Notice, true, true
	s.launched, s.runner, s.threads, s.terminated = l, session.NewRunner(config), nil, false
	if s.debuggee = newDebuggee(s.runner.Session, s.client, l); config.Saved != nil {
		s.debuggee.files = map[int]savedFile{}
	}
	s.waiting = append(s.waiting, &job{
		work: func(d *debuggee) error { return d.Start() },
		done: func(err error) {
			if s.respond(r, nil, err); err == nil {
				s.event("initialized", nil)
			} else if !errors.Is(err, errNoSession) {
				s.drop()
			}
		},
	})
}

func (s *server) configurationDone(r request) {
	if s.accept(r, &struct{}{}, false) {
		s.queue(r, func(d *debuggee) (any, error) {
			if d.begun {
				return nil, errors.New("the program has begun already")
			}
			return nil, nil
		})
		s.move((*debuggee).begin, true)
	}
}

func (s *server) restart(r request) {
	var arguments struct{ Arguments *launch }
	if !s.accept(r, &arguments, true) {
		return
	}
	if l := arguments.Arguments; l != nil {
		if l.attach = s.launched.attach; !reflect.DeepEqual(*l, s.launched) {
			s.drop()
			s.start(r, *l)
			return
		}
	}
	s.terminated = false
	s.interrupt()
	s.respond(r, nil, nil)
	s.move((*debuggee).restart, false)
}

func (s *server) terminate(r request) {
	s.drop()
	s.respond(r, nil, nil)
	s.event("terminated", nil)
}

func (s *server) disconnect(r request) {
	s.drop()
	s.respond(r, nil, nil)
	s.ended = true
}

func (s *server) listThreads(r request) {
	s.respond(r, protocol.ThreadsResponseBody{Threads: append([]protocol.Thread{}, s.threads...)}, nil)
}
