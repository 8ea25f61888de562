;;; server.el --- answer questions about plain data  -*- lexical-binding: t -*-

;; Each line of input is (NAME ARG...) and each of output (OK . VALUE), printed
;; and in base64.  Only the functions below can be named; nothing is evaluated.

(let ((functions
       (append
        (list
         (cons 'decode (lambda (bytes system)
                         (cons (decode-coding-string bytes system) last-coding-system-used)))
         (cons 'markup (lambda (html text base discard)
                         (with-temp-buffer
                           (set-buffer-multibyte (multibyte-string-p text))
                           (insert text)
                           (funcall (if html 'libxml-parse-html-region 'libxml-parse-xml-region)
                                    (point-min) (point-max) base discard))))
         (cons 'overridden (lambda (text from to direction)
                             (with-temp-buffer
                               (insert text)
                               (apply 'bidi-find-overridden-directionality from to nil direction))))
         (cons 'font (lambda (name)
                       (let ((spec (font-spec :name name)))
                         (mapcar (lambda (key) (cons key (font-get spec key)))
                                 '(:foundry :family :adstyle :registry :weight :slant :width :size
                                            :dpi :spacing :avgwidth)))))
         (cons 'xlfd (lambda (properties &rest options)
                       (apply 'font-xlfd-name (apply 'font-spec properties) options))))
        (mapcar (lambda (name) (cons name name))
                '(encode-coding-string
                  decode-sjis-char encode-sjis-char decode-big5-char encode-big5-char
                  find-composition-internal font-face-attributes x-parse-geometry
                  treesit-pattern-expand treesit-query-expand treesit-library-abi-version
                  gnutls-ciphers gnutls-digests gnutls-macs gnutls-hash-digest gnutls-hash-mac
                  gnutls-symmetric-encrypt gnutls-symmetric-decrypt gnutls-error-fatalp
                  gnutls-error-string gnutls-format-certificate gnutls-peer-status-warning-describe
                  lcms-cam02-ucs lcms-cie-de2000 lcms-jab->jch lcms-jch->jab lcms-jch->xyz
                  lcms-temp->white-point lcms-xyz->jch
                  w32-application-type w32-get-codepage-charset w32-get-console-codepage
                  w32-get-console-output-codepage w32-get-current-locale-id w32-get-default-locale-id
                  w32-get-locale-info w32-get-valid-codepages w32-get-valid-locale-ids w32-has-winsock
                  w32-read-registry))))
      (gc-cons-threshold (* 32 1024 1024)))
  (while t
    (let* ((question (read (decode-coding-string (base64-decode-string (read-from-minibuffer ""))
                                                 'utf-8-emacs-unix)))
           (answer (condition-case failure
                       (cons t (apply (cdr (assq (car question) functions)) (cdr question)))
                     (error (cons nil failure))))
           (print-circle t)
           (print-escape-nonascii t)
           (print-charset-text-property t))
      (send-string-to-terminal
       (concat "\nanswer "
               (base64-encode-string (encode-coding-string (prin1-to-string answer) 'utf-8-emacs-unix) t)
               "\n")))))
