"""The rules behind `secrets`. Each of these modules has a `scan` that yields (kind, start, end):

tokens    by their own shape: providers' keys, private keys, random strings
numbers   by format and checksum: cards, bank accounts, national IDs
labels    by the name that they are given: `password=…`, "the token is …"
pairs     by a name that stands beside them in markup or code: XML, selectors, defaults
tables    by their column's heading
calls     by their place among a function's arguments
commands  by their place in a URL, a header or a command line
codes     short codes, lists of backup codes, seed phrases
nearby    by looking like a password, near talk of one in any of many languages
accounts  by looking like a password, after an account

`names`, `links`, `values`, `talk`, `words` and `arguments` hold what those share.

Every pattern starts at a fixed word or at the start of a token, and looks a bounded way ahead or never
gives characters back. That is what keeps the time linear. The bounds are generous guesses, not measurements.
"""
