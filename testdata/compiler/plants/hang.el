;;; hang.el --- an optimizer that never gets past a remainder  -*- lexical-binding: t -*-

(put '% 'byte-optimizer (lambda (_form) (while t)))
