package bytecode

import (
	"errors"
	"slices"
	"testing"
)

func TestDecode(t *testing.T) {
	cases := []struct {
		code    string
		op      Op
		operand int32
	}{
		{"\x05", StackRef, 5},
		{"\x0e\xff", VarRef, 255},
		{"\x27\x01\x02", Call, 513},
		{"\xff", Constant, 63},
		{"\x81\x00\x01", Constant, 256},
		{"\xb3\x02\x00", StackSet, 2},
		{"\x32\x10\x00", PushCatch, 16},
		{"\xab\x83", GotoIfNil, 5},
		{"\xb6\x02", DiscardN, 2},
		{"\xb6\x82", DiscardNPreserveTOS, 2},
		{"\x00", Invalid, 0},
		{"\x6b", Invalid, 0},
	}
	for _, c := range cases {
		got, err := Decode([]byte(c.code))
		want := []Instruction{{Op: c.op, Operand: c.operand, Raw: c.code[0], Size: uint8(len(c.code))}}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("Decode(%q) = %v, %v; want %v", c.code, got, err, want)
		}
	}
}

func TestDecodeKeepsWhatPrecedesACut(t *testing.T) {
	got, err := Decode([]byte("\xc0\x82\x01"))
	fault, _ := errors.AsType[*Fault](err)
	if len(got) != 1 || fault == nil || fault.Kind != Truncated || fault.PC != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestEveryOpIsDescribed(t *testing.T) {
	for _, op := range Ops() {
		if op.Help() == "" || op.Picture() == "" {
			t.Errorf("%s lacks help or a picture", op)
		}
		if op.Function() != "" && (Instruction{Op: op}).Pushes() != 1 {
			t.Errorf("%s stands for a function but pushes no value", op)
		}
	}
}

// function gives code the constants [symbol 7 TABLE], where TABLE leads to pc 5.
func function(code string, version int) *Function {
	list, _ := Decode([]byte(code))
	return &Function{
		Instructions: list, Version: version, MaxDepth: 3, Constants: 3,
		IsSymbol:      func(i int) bool { return i == 0 },
		SwitchTargets: func(i int) ([]int, bool) { return []int{5}, i == 2 },
	}
}

func TestVerifyGivesDepths(t *testing.T) {
	cases := map[string]struct {
		code   string
		depths []int32
	}{
		"dead code":  {"\xc0\x87\x87", []int32{0, 1, -1}},
		"else-pop":   {"\xc0\x85\x05\x00\xc1\x87", []int32{0, 1, 0, 1}},
		"catch":      {"\xc0\x32\x06\x00\xc1\x30\x87", []int32{0, 1, 0, 1, 1}},
		"switch":     {"\xc0\xc2\xb7\xc0\x87\xc1\x87", []int32{0, 1, 2, 0, 1, 0, 1}},
		"binding":    {"\xc1\x18\x08\x29\x87", []int32{0, 1, 0, 1, 1}},
		"unbind-all": {"\x8a\x8a\x92\xc0\x87", []int32{0, 0, 0, 0, 1}},
		"keep top":   {"\xc0\x89\x89\xb6\x82\x87", []int32{0, 1, 2, 3, 1}},
	}
	for name, c := range cases {
		layout, fault := Verify(function(c.code, 28))
		if fault != nil || !slices.Equal(layout.Depths, c.depths) || layout.Peak != int(slices.Max(c.depths)) {
			t.Errorf("%s: got %v, %v; want %v", name, layout, fault, c.depths)
		}
	}
}

func TestVerifyFindsFaults(t *testing.T) {
	cases := map[string]struct {
		code string
		kind FaultKind
		pc   int
	}{
		"empty":                {"", NoReturn, 0},
		"no return":            {"\xc0", NoReturn, 0},
		"underflow":            {"\xc0\x5c\x87", BadDepth, 1},
		"stack-ref too deep":   {"\xc0\x01\x87", BadDepth, 1},
		"overflow":             {"\xc0\xc0\xc0\xc0\x87", BadDepth, 3},
		"growing loop":         {"\xc0\x82\x00\x00", BadDepth, 1},
		"missing constant":     {"\xc3\x87", BadOperand, 0},
		"variable is a number": {"\x09\x87", BadOperand, 0},
		"jump into an operand": {"\x82\x01\x00", BadTarget, 0},
		"computed table":       {"\xc0\x89\xb7\xc0\x87", BadOperand, 2},
		"table is no table":    {"\xc0\xc1\xb7\xc0\x87", BadOperand, 2},
		"open binding":         {"\x8a\xc0\x87", Unbalanced, 2},
		"extra unbind":         {"\x29\xc0\x87", Unbalanced, 0},
		"open handler":         {"\xc0\x32\x06\x00\xc0\x87\x87", Unbalanced, 5},
		"extra pophandler":     {"\x30\xc0\x87", Unbalanced, 0},
		"handler shares a pc":  {"\x8a\xc0\x32\x05\x00\x29", BadDepth, 2},
		"crossed scopes":       {"\x8a\xc0\x32\x09\x00\x29\x30\xc0\x87\x29\x87", Unbalanced, 5},
		"no opcode":            {"\xc0\x33", InvalidOpcode, 1},
		"opcode of 28":         {"\x92\xc0\x87", InvalidOpcode, 0},
	}
	for name, c := range cases {
		if _, fault := Verify(function(c.code, 30)); fault == nil || fault.Kind != c.kind || fault.PC != c.pc {
			t.Errorf("%s: got %#v; want kind %d at pc %d", name, fault, c.kind, c.pc)
		}
	}
}

// FuzzVerify holds accepted code to what an interpreter relies on.
func FuzzVerify(f *testing.F) {
	f.Add("\xc0\xc2\xb7\xc0\x87\xc1\x87")
	f.Add("\x8a\xc0\x32\x07\x00\xc1\x30\x29\x87")
	f.Fuzz(func(t *testing.T, code string) {
		fn := function(code, 28)
		layout, fault := Verify(fn)
		if fault != nil && fault.Kind != InvalidOpcode {
			return
		}
		for i, in := range fn.Instructions {
			depth := int(layout.Depths[i])
			if depth == Unreachable {
				continue
			}
			after := depth - in.Pops() + in.Pushes()
			if depth < in.Pops() || after > layout.Peak || in.Op.FallsThrough() && int(layout.Depths[i+1]) != after {
				t.Fatalf("pc %d: layout %v is unsound", in.PC, layout)
			}
		}
	})
}
