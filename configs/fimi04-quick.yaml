# A version of the preset fimi04 that takes less than ten minutes. It has a short time limit, and
# only a few supports from each of that preset's ranges, which come from Table 1 of the 2003 LCM
# paper. It leaves out webdocs, which is too large to read within the time limit, and lcm5 is its
# only third-party miner. The results are in docs/findings.md.
name: fimi04-quick
tasks: [all, closed, maximal]
miners: [lcm, lcm03, fpgrowth, afopt, eclat, apriori, backtrack, lcm5]
repeats: 2
limits: {time: 1s, memory: 4GB}
report:
  formats: [svg, pdf, png]
  size: column
  extras: [fimi04]
datasets:
  # Sparse real-world data
  - {name: BMS-WebView-1, supports: [0.1%, 0.06%]}
  - {name: BMS-WebView-2, supports: [0.1%, 0.01%]}
  - {name: BMS-POS, supports: [0.1%, 0.05%]}
  - {name: retail, supports: [0.1%, 0.03%, 0.01%]}
  - {name: kosarak, supports: [1%, 0.25%]}
  # Dense structured data
  - {name: chess, supports: [90%, 70%, 50%, 20%]}
  - {name: connect, supports: [95%, 80%, 50%, 10%]}
  - {name: mushroom, supports: [20%, 5%, 1%, 0.1%]}
  - {name: pumsb, supports: [95%, 75%]}
  - {name: pumsb_star, supports: [50%, 30%]}
  # Synthetic data. The first two are public files, and fimibench generates the last two.
  - {name: T10I4D100K, supports: [1%, 0.1%, 0.01%]}
  - {name: T40I10D100K, supports: [5%, 2%]}
  - {name: T10I5N1KP5KC0.25D200K, supports: [0.5%, 0.025%]}
  - {name: T30I15N1KP5KC0.25D200K, supports: [2%, 0.5%]}
  # Dense real-world data
  - {name: accidents, supports: [90%, 60%]}
