# A count, and that many digits.
n=1..3
list(n, 0..9)
