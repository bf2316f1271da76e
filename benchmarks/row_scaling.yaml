# Measures how lcm's time and memory grow when a dataset has ten times as many rows, at the same
# relative support.
#
#     fimibench run benchmarks/row_scaling.yaml
datasets:
  - {name: retail, supports: [0.02%], rows: [100%, 1000%]}
  - {name: connect, supports: [20%], rows: [100%, 1000%], tasks: [closed, maximal]}
  - {generate: quest, rows: [200000, 2000000], seed: 7, supports: [0.05%]}
  - {generate: zipf, rows: [300000, 3000000], seed: 7, supports: [2%, 0.05%]}
  - {generate: table, rows: [100000, 1000000], columns: 34, items: 470, seed: 7, supports: [30%]}
tasks: [all, closed, maximal]
miners: [lcm]
