# Pull requests are timed with this config. It runs the tuned miners on generated data, so that
# nothing needs to be downloaded.
name: gate
datasets:
  - {name: sparse, generate: T10I4D100K, supports: [0.02%]}
  - name: dense
    generate: table
    rows: 3000
    columns: 36
    items: 75
    correlation: 0.8
    classes: 10
    skew: 0.65
    supports: [35%]
  - {name: dense graph, generate: gnp, n: 300, p: 0.45, tasks: [maximal]}
  - {name: sparse graph, generate: gnp, n: 50000, degree: 30, tasks: [maximal]}
tasks: [all, closed, maximal]
miners: [lcm, degeneracy]
limits: {time: 30s}
