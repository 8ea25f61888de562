package lisp

// Share gives l, which nothing else can reach yet, a local value that other buffers
// may have too. Its symbol must be Localized.
func (l *Locals) Share(local *Local) {
	l.place(local.Symbol, local)
	l.all = append(l.all, local)
}
