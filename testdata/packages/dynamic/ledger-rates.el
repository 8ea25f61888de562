;;; ledger-rates.el --- needed at run time  -*- lexical-binding: nil -*-

(defconst ledger-rates-vat 20)

(provide 'ledger-rates)
