# A short benchmark to try first. Its two datasets, sparse shopping baskets and a dense table, are
# generated, so nothing is downloaded.
name: quickstart
datasets:
  - {name: sparse, generate: T10I4D3K, seed: 1, supports: [2%, 1%, 0.5%]}
  - name: dense
    generate: table
    rows: 2000
    columns: 22
    items: 70
    correlation: 0.97
    classes: 10
    skew: 0.65
    seed: 1
    supports: [70%, 60%, 50%]
tasks: [all, closed, maximal]
miners: [lcm, fpgrowth, eclat, backtrack, lcm5]
baseline: backtrack
repeats: 3
limits: {time: 30s}
