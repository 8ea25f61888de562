package breakpoints

import (
	"slices"
	"strings"
	"testing"
)

func definedForTest(name string) bool {
	return slices.Contains([]string{"foo", "1+", "add+1", "-map", "a:b", "lost in space", "signal"}, name)
}

func TestParse(t *testing.T) {
	tests := map[string]Spec{
		"foo":                     {Kind: Entry, Name: "foo"},
		"  -map  ":                {Kind: Entry, Name: "-map"},
		"1+":                      {Kind: Entry, Name: "1+"},
		"1++4":                    {Kind: Address, Name: "1+", PC: 4},
		"foo+0":                   {Kind: Address, Name: "foo"},
		"add+1":                   {Kind: Entry, Name: "add+1"},
		"add+1+2":                 {Kind: Address, Name: "add+1", PC: 2},
		"fn:foo+1":                {Kind: Entry, Name: "foo+1"},
		"fn:signal":               {Kind: Entry, Name: "signal"},
		"a:b":                     {Kind: Entry, Name: "a:b"},
		`\(setf\ foo\)`:           {Kind: Entry, Name: "(setf foo)"},
		"(setf foo)+3 hit 2":      {Kind: Address, Name: "(setf foo)", PC: 3, Hit: 2},
		"lost in space":           {Kind: Entry, Name: "lost in space"},
		"lost in space in foo":    {Kind: Entry, Name: "lost in space", In: "foo"},
		"if if t":                 {Kind: Entry, Name: "if", If: "t"},
		"op:goto* in *":           {Kind: Opcode, Name: "goto*", In: Everywhere},
		"my file.el:12":           {Kind: Line, Name: "my file.el", Line: 12},
		"signal":                  {Kind: Signal},
		"signal:void-variable":    {Kind: Signal, Name: "void-variable"},
		"throw::done":             {Kind: Throw, Name: ":done"},
		"mutation in foo":         {Kind: Mutation, In: "foo"},
		`foo if (equal x " in ")`: {Kind: Entry, Name: "foo", If: `(equal x " in ")`},
		"op:car in -map hit 3 if (if $ 1)": {
			Kind: Opcode, Name: "car", In: "-map", Hit: 3, If: "(if $ 1)",
		},
	}
	for text, want := range tests {
		got, err := Parse(text, definedForTest)
		if err != nil || got != want {
			t.Errorf("Parse(%q) = %#v, %v; want %#v", text, got, err, want)
		}
		if again, err := Parse(want.String(), definedForTest); err != nil || again != want {
			t.Errorf("%q is spelt %q, which reads as %#v, %v", text, want, again, err)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	tests := map[string]string{
		"":                         "needs a place",
		"op:":                      "a name must follow",
		"op:[":                     "glob",
		"foo in":                   "needs the name of a function",
		"foo hit 0":                "1 or more",
		"foo hit x":                "1 or more",
		"foo if":                   "needs an expression",
		"foo hit 2 in bar":         "the order is",
		"foo.el:0":                 "line number",
		"foo+99999999999999999999": "too large",
	}
	for text, want := range tests {
		if _, err := Parse(text, definedForTest); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): error %v, want one with %q", text, err, want)
		}
	}
}
