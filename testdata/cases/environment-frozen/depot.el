;;; depot.el --- a macro that reads the environment  -*- lexical-binding: t -*-

(defmacro depot--region ()
  (or (getenv "DEPOT_REGION") "north"))

(defun depot-label (item)
  (format "%s/%s" (depot--region) item)) ; want warning frozen-environment: depot--region calls getenv on "DEPOT_REGION"

; try (progn (setenv "DEPOT_REGION" "east") (depot-label 'nails)) => "east/nails"
