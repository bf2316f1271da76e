# Measures how much each technique of Uno's lecture and of the 2003 LCM paper gains. The results
# are explained in docs/techniques.md.
#
# Each experiment gives its generated data a name of its own, so that it gets its own figure. The
# real datasets are measured too, if their files are available.
name: techniques
output: count
counters: true
repeats: 3
limits: {time: 10s}
report: {extras: [per_result]}
baseline: lcm

miners:
  - lcm
  - {label: scan, miner: backtrack, options: {counting: scan}}
  - {label: down-projection, miner: backtrack, options: {counting: intersect}}
  - {label: deliver, miner: backtrack, options: {counting: deliver}}
  - {label: lcm unreduced lists, miner: lcm, options: {reduce: false, bitmaps: false, hypercube: false}}
  - {label: lcm reduced lists, miner: lcm, options: {bitmaps: false, hypercube: false}}
  - {label: lcm no hypercube, miner: lcm, options: {hypercube: false}}
  - {label: lcm no bounding, miner: lcm, options: {prune: false}}
  - apriori
  - eclat
  - {label: eclat whole bitsets, miner: eclat, options: {project: false}}
  - fpgrowth
  - lcm03
  - {label: lcm03 deliver, miner: lcm03, options: {occurrences: deliver}}
  - {label: lcm03 deliver sweep, miner: lcm03, options: {occurrences: deliver, closedness: sweep}}
  - {label: lcm03 diffsets, miner: lcm03, options: {occurrences: diffsets}}
  - {label: lcm03 reduced input, miner: lcm03, options: {reduce_input: true}}

datasets:
  # The lecture's steps, from scanning the database to bitmaps. The first two steps are slow, so
  # they run only at the supports at which they can finish.
  - &sparse {name: "steps, sparse", generate: T10I4D20K, supports: [500], miners: [scan]}
  - {<<: *sparse, supports: [500, 200], miners: [down-projection]}
  - <<: *sparse
    supports: [500, 200, 20, 3]
    miners: &steps [deliver, lcm unreduced lists, lcm reduced lists, lcm no hypercube]
  - &dense
    name: steps, dense
    generate: table
    rows: 3000
    columns: 30
    items: 90
    correlation: 0.9
    classes: 10
    skew: 0.65
    supports: [65%]
    miners: [scan]
  - {<<: *dense, supports: [65%, 55%], miners: [down-projection]}
  - {<<: *dense, supports: [65%, 55%, 45%], miners: *steps}

  # Four data structures: lists of rows, bitsets, a trie of candidates, and a prefix tree.
  - name: structures, sparse
    generate: zipf
    rows: 50000
    items: 20000
    supports: [100, 30, 10]
    miners: &structures [lcm03 deliver, eclat whole bitsets, eclat, apriori, fpgrowth]
  - {<<: *dense, name: "structures, dense", supports: [60%, 50%, 40%], miners: *structures}

  # Reducing the input once, compared with reducing every conditional database.
  - &tall
    <<: *dense
    name: reduction, dense
    rows: 50000
    correlation: 0.97
    supports: [80%, 60%, 40%, 30%]
    miners: &reduction [lcm03, lcm03 reduced input, lcm reduced lists, fpgrowth, eclat]
  - {<<: *tall, supports: [80%], miners: [lcm unreduced lists]}
  - name: reduction, sparse
    generate: T10I4D100K
    supports: [2000, 200, 20]
    miners: [lcm03, lcm03 reduced input, lcm unreduced lists, lcm reduced lists, fpgrowth, eclat]

  # Occurrence deliver, diffsets and the hybrid of the two. This also compares the two checks for
  # closedness, the sweep pointer and the bit matrix.
  - <<: *sparse
    name: occurrences, sparse
    tasks: [closed]
    supports: [100, 20, 8]
    miners: &occurrences [lcm03 deliver, lcm03 deliver sweep, lcm03 diffsets, lcm03]
  - {<<: *dense, name: "occurrences, dense", tasks: [closed], supports: [65%, 55%, 45%], miners: *occurrences}

  # Finding closed itemsets by filtering, by storing and by reverse search. This also gives the
  # time per itemset.
  - &redundant
    <<: *dense
    name: closed, dense
    rows: 2000
    columns: 27
    items: 81
    correlation: 0.98
    tasks: [closed]
    supports: [50%, 35%]
    miners: [deliver, apriori]
  - {<<: *redundant, supports: [50%, 35%, 25%, 15%], miners: &closed [fpgrowth, lcm03, lcm]}

  # Hypercube decomposition. The higher the correlation, the fewer frequent itemsets are closed.
  - &cubes
    <<: *dense
    name: hypercube
    rows: 1000
    columns: 20
    items: 60
    correlation: [0.8, 0.95, 0.99, 1.0]
    supports: [5%]
    miners: [lcm, lcm no hypercube]
  - {<<: *cubes, tasks: [closed], miners: [lcm]}

  # Finding maximal itemsets with and without bounding.
  - &bounded
    <<: *dense
    name: bounding, dense
    tasks: [maximal]
    supports: [50%, 40%, 30%]
    miners: &bounding [lcm, lcm no bounding, lcm03, eclat, fpgrowth]
  - {<<: *bounded, supports: [15%, 10%], miners: [lcm, lcm no bounding]}
  - {<<: *sparse, name: "bounding, sparse", tasks: [maximal], supports: [100, 20, 4], miners: *bounding}

  # The same experiments on real datasets.
  - {name: chess, supports: [2557], miners: [scan, down-projection]}
  - {name: chess, supports: [2557, 2238], miners: *steps}
  - {name: chess, supports: [2238], miners: *structures}
  - {name: chess, tasks: [closed], supports: [2238], miners: *occurrences}
  - {name: chess, tasks: [closed], supports: [2238, 1918, 1598, 1279], miners: *closed}
  - {name: chess, tasks: [maximal], supports: [1598, 1279], miners: *bounding}
  - {name: chess, tasks: [maximal], supports: [640], miners: [lcm, lcm no bounding]}
  - {name: connect, supports: [95%, 80%, 55%], miners: *reduction}
  - {name: mushroom, supports: [813, 163], miners: [lcm, lcm no hypercube]}
  - {name: mushroom, tasks: [closed], supports: [1625], miners: [deliver, apriori]}
  - {name: mushroom, tasks: [closed], supports: [1625, 813, 163, 16], miners: *closed}
  - {name: retail, supports: [882], miners: [scan, down-projection]}
  - {name: retail, supports: [882, 89], miners: *steps}
  - {name: retail, supports: [89], miners: *structures}
  - {name: retail, tasks: [closed], supports: [89], miners: *occurrences}
  - {name: retail, tasks: [closed], supports: [89, 27, 9], miners: *closed}
