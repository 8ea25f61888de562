;;; buffers-random.el --- Seeded random edits  -*- lexical-binding: t; needs-library: t -*-

(defvar edit-seed 0)
(defvar edit-markers nil)
(defvar edit-overlays nil)
(defvar edit-log nil)

(defun edit-random (n)
  (setq edit-seed (% (+ (* edit-seed 1103515245) 12345) 2147483648))
  (% (/ edit-seed 65536) n))

(defun edit-pick (&rest items) (nth (edit-random (length items)) items))

(defun edit-pos () (+ (point-min) (edit-random (1+ (- (point-max) (point-min))))))

(defun edit-key () (edit-pick 'a 'b 'c 'field 'invisible 'syntax-table))

(defun edit-plist ()
  (edit-pick (list (edit-key) (edit-random 2))
             (list 'a (edit-pick nil 1) 'b 2)
             (list 'c 1 'b 1 'a 0)
             (list (edit-pick 'front-sticky 'rear-nonsticky) (edit-pick t '(a) '(b field)) 'a 1)))

(defun edit-string ()
  (let ((s (copy-sequence (edit-pick "x" "ab\n" "é\t日" "one two" "\n" "aaa"))))
    (when (= 0 (edit-random 3))
      (add-text-properties (edit-random 2) (length s) (edit-plist) s))
    s))

(defun edit-text-form ()
  (let ((p (edit-pos)) (q (edit-pos)))
    (edit-pick
     `(insert ,(edit-string)) `(insert ,(edit-string)) `(insert-and-inherit ,(edit-string))
     `(insert-before-markers ,(edit-string)) `(insert-char ?z 2 t) `(goto-char ,p) `(goto-char ,p)
     `(delete-region ,p ,(min (point-max) (+ p (edit-random 5))))
     `(forward-line ,(- (edit-random 5) 2)) `(move-to-column ,(edit-random 12) ,(edit-pick nil t))
     `(list (current-column) (current-indentation)) `(indent-to ,(edit-random 12))
     `(narrow-to-region ,p ,q) '(widen) '(widen) '(undo-boundary)
     `(subst-char-in-region ,p ,q ?a ?b)
     `(when (re-search-forward "[ab]+\\|é\\|$" nil t) (set-match-data (match-data t)) (replace-match ,(edit-pick "" "Q" "üü") t t))
     `(aset edit-markers ,(edit-random 4) (edit-marker ,p ,(edit-pick nil t))))))

(defun edit-property-form ()
  (let ((p (edit-pos)) (q (edit-pos)) (key (edit-key)))
    (edit-pick
     `(put-text-property ,p ,q ',key ,(edit-random 2)) `(add-text-properties ,p ,q ',(edit-plist))
     `(set-text-properties ,p ,q ',(edit-pick nil (edit-plist))) `(remove-text-properties ,p ,q ',(edit-plist))
     `(add-face-text-property ,p ,q 'bold ,(edit-pick nil t))
     `(list (next-property-change ,p) (previous-property-change ,p) (next-single-property-change ,p ',key nil ,q)
            (previous-single-property-change ,p ',key) (text-property-any ,p ,q ',key 1))
     `(list (next-single-char-property-change ,p ',key) (previous-single-char-property-change ,p ',key nil ,q)
            (next-char-property-change ,p) (previous-char-property-change ,p ,q)
            (get-pos-property ,p ',key) (get-char-property ,p ',key))
     `(list (field-beginning ,p) (field-end ,p) (field-end ,p t) (constrain-to-field ,p ,q)
            (line-beginning-position) (line-end-position 2)))))

(defun edit-overlay-form ()
  (let ((p (edit-pos)) (q (edit-pos)) (i (edit-random 4)))
    (edit-pick
     `(edit-overlay ,i ,p ,q ,(edit-pick nil t) ,(edit-pick nil t))
     `(move-overlay (aref edit-overlays ,i) ,p ,q)
     `(overlay-put (aref edit-overlays ,i) ',(edit-pick 'a 'field 'evaporate) ,i)
     `(mapcar #'edit-ids (list (overlays-at ,p) (overlays-at ,p t) (overlays-in ,(min p q) ,(max p q))))
     `(list (next-overlay-change ,p) (previous-overlay-change ,p)))))

;; Markers stay reachable, or what the undo list holds would depend on the collector.
(defun edit-marker (pos type) (car (push (copy-marker pos type) (get 'edit-markers 'all))))

;; Before 29 the order also depends on where Emacs last happened to look.
(defun edit-ids (overlays)
  (let ((ids (mapcar (lambda (o) (overlay-get o 'priority)) overlays)))
    (if (< emacs-major-version 29) (sort ids #'>) ids)))

(defun edit-overlay (i from to front rear)
  (when (aref edit-overlays i) (delete-overlay (aref edit-overlays i)))
  (overlay-put (aset edit-overlays i (make-overlay from to nil front rear)) 'priority i))

(defun edit-state ()
  (list (point) (point-min) (point-max) (buffer-modified-tick) (buffer-chars-modified-tick)
        (buffer-string) (mapcar #'marker-position edit-markers)
        (mapcar (lambda (o) (and o (cons (overlay-start o) (overlay-end o)))) edit-overlays)
        (prog1 edit-log (setq edit-log nil))
        (and (consp buffer-undo-list) (prog1 buffer-undo-list (setq buffer-undo-list (list (car buffer-undo-list)))))))

(defun edit-script (seed steps)
  "Return a line for each of STEPS random edits: the form, its value and the state.
An odd SEED keeps an undo list, and an even one has overlays."
  (with-temp-buffer
    (rename-buffer "edits")
    (let ((edit-seed seed) (edit-markers (vector (make-marker) (make-marker) (make-marker) (make-marker)))
          (edit-overlays (make-vector 4 nil)) (odd (= 1 (% seed 2))) (print-escape-newlines t) lines)
      (if odd (progn (buffer-enable-undo) (undo-boundary)) (dotimes (i 4) (edit-overlay i 1 1 nil nil)))
      (setq-local before-change-functions (list (lambda (&rest args) (push args edit-log))))
      (setq-local after-change-functions before-change-functions)
      (dotimes (_ steps (nreverse lines))
        (let ((form (funcall (edit-pick #'edit-text-form #'edit-text-form #'edit-property-form
                                        (if odd #'edit-text-form #'edit-overlay-form)))))
          (push (format "%d %S => %S %S" seed form (condition-case e (eval form t) (error e)) (edit-state)) lines))))))

(defun edit-digests (from to)
  (mapcar (lambda (seed) (substring (md5 (apply #'concat (edit-script seed 60)) nil nil 'utf-8) 0 6))
          (number-sequence from to)))

(edit-script 1 10)
(edit-script 2 10)
(edit-digests 1 20)
(edit-digests 21 40)
