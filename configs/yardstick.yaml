# Estimates how many times faster the default miners are than the fastest C and C++ programs, on
# one thread. docs/speed.md has leads that were measured directly.
#
# No single program is the fastest on all data, and most of the fastest cannot be installed from a
# package registry. So this run measures the ratio of a peer's time to ours, where the peer is the
# `baseline`: lcm5 for itemsets and igraph for cliques. Each dataset entry has a `factor`, which
# says how many times faster than that peer the best program was, and a comment that names the
# program. The ratio divided by the factor is the estimate of our lead.
#
# For itemsets, the job is to read the file, search, and write the results as text to the null
# device. The programs tried were LCM 2, 3 and 5.3, Borgelt's Eclat and FP-growth, and Grahne and
# Zhu's FPgrowth* family. They were built with -O3 -march=native and timed as whole processes. Each
# factor is the geometric mean of the values from two machines, which differed from that mean by up
# to 30%.
#
# For cliques, the job is to read the file and count, because the fastest programs can only count.
# These are Vandierendonck's Graptor and Trimble's bitset Bron-Kerbosch. They were timed as whole
# processes on one AMD EPYC with AVX-512, and compared with the time of igraph's search alone.
name: yardstick
miners: [lcm, lcm5, degeneracy, igraph]
baseline: lcm5
report: {measure: job_s}  # The factors are ratios of job times.
repeats: 3
limits: {time: 120s}
datasets:
  - {name: chess, tasks: [all], supports: [959], factor: 5.6}  # Borgelt's FP-growth
  - {name: chess, tasks: [closed], supports: [959], factor: 1.8}  # LCM 2
  - {name: chess, tasks: [maximal], supports: [640], factor: 3.3}  # LCM 2
  - {name: connect, tasks: [all], supports: [37157], factor: 6.5}  # Borgelt's FP-growth
  - {name: connect, tasks: [closed], supports: [10134], factor: 4.0}  # LCM 3
  - {name: connect, tasks: [maximal], supports: [6756], factor: 5.0}  # FPmax*
  - {name: mushroom, tasks: [all], supports: [82], factor: 8.6}  # Borgelt's Eclat
  - {name: mushroom, tasks: [closed], supports: [2], factor: 1.8}  # LCM 2
  - {name: mushroom, tasks: [maximal], supports: [2], factor: 2.0}  # Borgelt's FP-growth
  - {name: retail, tasks: [all], supports: [4], factor: 1.9}  # Borgelt's Eclat
  - {name: retail, tasks: [closed], supports: [3], factor: 2.4}  # Borgelt's Eclat
  - {name: retail, tasks: [maximal], supports: [3], factor: 1.5}  # LCM 2
  - {name: T10I4D100K, tasks: [all], supports: [2], factor: 2.3}  # Borgelt's Eclat
  - {name: T10I4D100K, tasks: [closed], supports: [3], factor: 3.0}  # LCM 2
  - {name: T10I4D100K, tasks: [maximal], supports: [3], factor: 3.2}  # Borgelt's Eclat

  - {name: brock200_2, output: count, baseline: igraph, factor: 13}  # Graptor
  - {name: hamming6-2, output: count, baseline: igraph, factor: 35}  # Graptor
  - {name: johnson16-2-4, output: count, baseline: igraph, factor: 22}  # Graptor
  - {name: keller4, output: count, baseline: igraph, factor: 16}  # Graptor
  - {name: ca-AstroPh, output: count, baseline: igraph, factor: 2.2}  # Graptor
  - {name: email-Enron, output: count, baseline: igraph, factor: 2.5}  # Graptor
  - {name: soc-Epinions1, output: count, baseline: igraph, factor: 3.3}  # Graptor
  - {name: wiki-Vote, output: count, baseline: igraph, factor: 3.9}  # Graptor
