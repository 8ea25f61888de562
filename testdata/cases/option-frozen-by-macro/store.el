;;; store.el --- a macro that reads an option while expanding  -*- lexical-binding: t -*-

(defvar store-use-alists nil)

(defmacro store-get (key data)
  (if store-use-alists ; want hint frozen-option: reads store-use-alists as it expands
      `(cdr (assq ,key ,data))
    `(gethash ,key ,data)))

(provide 'store)
