# Measures how the time and memory to read and search a sparse graph grow from 1 million edges to
# 10 million.
#
#     fimibench run benchmarks/clique_scaling.yaml
datasets:
  - {generate: ring, n: [200000, 2000000], distance: 10, p: 0.5}
  - {generate: gnp, n: [200000, 2000000], degree: 10}
miners: [degeneracy]
output: count
repeats: 5
