;;; store.el --- a macro whose expansion reads an option  -*- lexical-binding: t -*-

(defvar store-use-alists nil)

(defmacro store-get (key data)
  `(if store-use-alists
       (cdr (assq ,key ,data))
     (gethash ,key ,data)))

(provide 'store)
