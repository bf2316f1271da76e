# Compares lcm with C programs, at high and low supports, on generated data whose shapes differ from
# the five FIMI files of the preset yardstick. Change the seeds to get new data. The results are in
# docs/speed.md.
#
# All miners only count the itemsets here. To write them, pyfim would first have to build a Python
# list, which is a cost that Borgelt's stand-alone C programs do not have.
name: unseen
miners: [lcm, lcm5, pyfim-fpgrowth]
baseline: lcm5
tasks: [all, closed, maximal]
output: count
repeats: 3
limits: {time: 10s}
datasets:
  - name: short Zipf rows
    generate: zipf
    rows: 1000000
    items: 40000
    length: 8
    seed: 101
    supports: [2%, 0.05%]
    tasks: [all, closed]
  - name: clicks with long rows
    generate: zipf
    rows: 60000
    items: 500
    length: 2.5
    exponent: 0.6
    long_rows: 40
    long_length: 250
    seed: 102
    supports: [12]
  - name: correlated table
    generate: table
    rows: 50000
    columns: 74
    items: 2000
    correlation: 0.9
    skew: 0.7
    seed: 103
    supports: [70%]
  - name: tall table
    generate: table
    rows: 300000
    columns: 34
    items: 470
    correlation: 0.4
    seed: 104
    supports: [50%, 25%]
    tasks: [all, maximal]
  - {generate: T40I10D100K, seed: 105, supports: [1.5%], tasks: [closed]}
  - {name: wide, generate: independent, rows: 100, items: 10000, density: 0.1, seed: 106, supports: [6]}
