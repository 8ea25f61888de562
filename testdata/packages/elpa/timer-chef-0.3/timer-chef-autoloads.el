;;; timer-chef-autoloads.el --- never compiled  -*- lexical-binding: t; no-byte-compile: t -*-

(autoload 'timer-chef-start "timer-chef" nil nil nil)
(autoload 'timer-chef-timed "timer-chef" nil nil t)
