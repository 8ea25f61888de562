;;; gate.el --- gives a special form another name  -*- lexical-binding: t -*-

(defalias 'gate-every 'and)

(defun gate-open-p (ticket)
  (gate-every (stringp ticket) ; want error macro-as-function: alias of the special form and.*no rebuild helps
              (string-prefix-p "G" ticket)))

; try (gate-open-p "G12") => t
