;;; fetch.el --- binds a variable of a library that it autoloads  -*- lexical-binding: t -*-

(defun fetch (address)
  (let ((url-request-method "POST")) ; want-emacs warning special-bound-lexically: url-vars
    (url-retrieve-synchronously address)))
