# Tests the claim of Uno's lecture that its techniques for itemsets carry over to sequences.
#
# The first four miners each add one technique: PrefixSpan, then delivery, then database reduction,
# then masks. Their work counters show in which levels of the search the work lies. The real
# datasets are measured if their files are available.
name: sequences
counters: true
repeats: 3
limits: {time: 10s, memory: 4GB}
report: {extras: [per_result], measure: job_s}
baseline: prefixspan

miners:
  - prefixspan
  - {label: delivery, miner: suffix, options: {reduce: false, bitmaps: false}}
  - {label: reduction, miner: suffix, options: {bitmaps: false}}
  - suffix
  - lcmseq
  - htminer

datasets:
  - {generate: clicks, rows: 10000, supports: [8%, 4%, 2%]}
  - {name: SIGN, supports: [292, 146, 73]}
  - {name: LEVIATHAN, supports: [292, 117, 58]}
  - {name: BIKE, supports: [211, 63, 15]}
  - {name: MSNBC, supports: [3179, 954]}
