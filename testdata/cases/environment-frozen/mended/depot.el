;;; depot.el --- a macro that reads the environment  -*- lexical-binding: t -*-

(defmacro depot--region ()
  '(or (getenv "DEPOT_REGION") "north"))

(defun depot-label (item)
  (format "%s/%s" (depot--region) item))
