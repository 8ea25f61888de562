package system

import (
	"math"
	"os"
	"os/user"
	"strconv"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var userPrimitives = []vm.Primitive{
	vm.Def("user-uid", 0, 0, number("user id", os.Geteuid)),
	vm.Def("user-real-uid", 0, 0, number("real user id", os.Getuid)),
	vm.Def("group-gid", 0, 0, number("group id", os.Getegid)),
	vm.Def("group-real-gid", 0, 0, number("real group id", os.Getgid)),
	vm.Def("user-login-name", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].IsNil() {
			return variableOr(symLoginName, func() string { return currentUser().Username })(m, a)
		}
		id, err := accountID(a[0])
		return UserName(m, id), err
	}),
	vm.Def("user-real-login-name", 0, 0, variableOr(lisp.Known("user-real-login-name"), func() string {
		return currentUser().Username
	})),
	vm.Def("user-full-name", 0, 1, userFullName),
	vm.Def("group-name", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if !a[0].IsNumber() && !a[0].IsCons() {
			return lisp.Nil, lisp.Errorf("Invalid GID specification")
		}
		id, err := accountID(a[0])
		return GroupName(m, id), err
	}),
	vm.Def("system-users", 0, 0, accounts("/etc/passwd")),
	vm.Def("system-groups", 0, 0, accounts("/etc/group")),
}

var (
	symLoginName = lisp.Known("user-login-name")
	symFullName  = lisp.Known("user-full-name")
)

func currentUser() *user.User {
	if u, err := user.Current(); err == nil {
		return u
	}
	return &user.User{Username: "unknown", Name: "unknown", HomeDir: "/"}
}

type account struct{ Username, Name, HomeDir string }

// findUser returns an account, or nil if there is none.
func findUser(m *vm.Machine, lookUp func(string) (*user.User, error), key string) *account {
	found, _ := vm.Take(m, "user", key, func() (*account, error) {
		u, err := lookUp(key)
		if err != nil {
			return nil, err
		}
		return &account{u.Username, u.Name, u.HomeDir}, nil
	})
	return found
}

// UserName returns the name of a user, or nil.
func UserName(m *vm.Machine, id int) lisp.Value {
	if u := findUser(m, user.LookupId, strconv.Itoa(id)); u != nil {
		return lisp.Str(u.Username)
	}
	return lisp.Nil
}

// GroupName returns the name of a group, or nil.
func GroupName(m *vm.Machine, id int) lisp.Value {
	name, err := vm.Take(m, "group", strconv.Itoa(id), func() (string, error) {
		g, err := user.LookupGroupId(strconv.Itoa(id))
		if err != nil {
			return "", err
		}
		return g.Name, nil
	})
	if err != nil {
		return lisp.Nil
	}
	return lisp.Str(name)
}

// Home returns the home folder of a user or, for "", the program's own.
func Home(m *vm.Machine, name string) (string, bool) {
	if name == "" {
		if home, ok := Getenv(m, "HOME"); ok && home != "" {
			return home, true
		}
		return ask(m, "home", func() string { return currentUser().HomeDir }), true
	}
	if u := findUser(m, user.Lookup, name); u != nil {
		return u.HomeDir, true
	}
	return "", false
}

func accountID(v lisp.Value) (int, error) {
	if v.IsFloat() && v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) <= math.MaxUint32 {
		v = lisp.Int(int(v.Float()))
	}
	if !v.IsNatural() || v.Int64() > math.MaxUint32 {
		return 0, lisp.Errorf("Not an in-range integer, integral float, or cons of integers")
	}
	return v.Int(), nil
}

func userFullName(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var u *account
	switch {
	case a[0].IsNil():
		return variableOr(symFullName, func() string { return currentUser().Name })(m, a)
	case a[0].IsString():
		u = findUser(m, user.Lookup, a[0].Str().String())
	case a[0].IsNumber():
		id, err := accountID(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		u = findUser(m, user.LookupId, strconv.Itoa(id))
	default:
		return lisp.Nil, lisp.Errorf("Invalid UID specification")
	}
	if u == nil {
		return lisp.Nil, nil
	}
	return lisp.Str(u.Name), nil
}

// accounts lists the names in one of the system's tables, the last first.
func accounts(table string) vm.Func {
	return func(m *vm.Machine, _ []lisp.Value) (names lisp.Value, _ error) {
		for line := range strings.Lines(readTable(m, table)) {
			if name, _, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(name, "#") {
				names = lisp.Cons(lisp.Str(name), names)
			}
		}
		return names, nil
	}
}
