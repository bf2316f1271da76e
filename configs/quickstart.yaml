# A short benchmark to try first. Its two datasets, shopping baskets and a dense table, are
# generated, so nothing is downloaded. At the lowest supports, plain backtracking takes about a
# hundred times as long as LCM.
#
# Only built-in miners take part, so the report compares jobs without the start of a process, which
# would take longer than most of these searches.
name: quickstart
datasets:
  - name: baskets
    generate: quest
    rows: 2000
    items: 200
    length: 20
    pattern_length: 8
    patterns: 100
    seed: 1
    supports: [8%, 5%, 2.5%]
  - name: dense
    generate: table
    rows: 1000
    columns: 24
    items: 60
    correlation: 0.5
    classes: 20
    skew: 0.75
    seed: 1
    supports: [50%, 38%, 27%]
tasks: [all, closed, maximal]
miners: [lcm, fpgrowth, apriori, backtrack]
baseline: backtrack
repeats: 2
limits: {time: 30s}
