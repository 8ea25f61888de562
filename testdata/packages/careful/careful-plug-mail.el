;;; careful-plug-mail.el --- is required by a name that is made up  -*- lexical-binding: t -*-

(defun careful-plug-mail-send () t)

(provide 'careful-plug-mail)
