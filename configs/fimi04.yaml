# Repeats the FIMI'04 competition: every miner does all three tasks on four families of data. It
# takes hours; the preset fimi04-quick is a version that takes minutes.
#
# We could not obtain the competition's own supports and time limit. The ranges of support are
# those of Table 1 in the 2003 LCM paper. Datasets that are not in that table use `auto`.
#
# To add a miner of your own to the competition, write a config like this one:
#
#   extends: fimi04
#   miners:
#     - {label: mine, command: "./fim_{task} {input} {support} {output}"}
name: fimi04
tasks: [all, closed, maximal]
miners:
  [lcm, lcm03, fpgrowth, afopt, eclat, apriori, backtrack,
   lcm5, pyfim-fpgrowth, pyfim-eclat, pyfim-apriori]
repeats: 3
limits: {time: 60s, memory: 4GB}
report:
  formats: [svg, pdf, png]
  size: column
  extras: [fimi04]
datasets:
  # Sparse real-world data
  - {name: BMS-WebView-1, supports: [0.1%, 0.08%, 0.06%, 0.04%, 0.02%, 0.01%]}
  - {name: BMS-WebView-2, supports: [0.1%, 0.08%, 0.06%, 0.04%, 0.02%, 0.01%]}
  - {name: BMS-POS, supports: [0.1%, 0.08%, 0.06%, 0.04%, 0.02%, 0.01%]}
  - {name: retail, supports: [0.1%, 0.08%, 0.06%, 0.04%, 0.02%, 0.01%]}
  - {name: kosarak, supports: [1%, 0.6%, 0.4%, 0.25%, 0.15%, 0.1%]}
  # Dense structured data
  - {name: chess, supports: [90%, 80%, 70%, 60%, 50%, 40%, 30%, 20%]}
  - {name: connect, supports: [95%, 80%, 65%, 50%, 40%, 30%, 20%, 10%]}
  - {name: mushroom, supports: [20%, 10%, 5%, 2%, 1%, 0.5%, 0.2%, 0.1%]}
  - {name: pumsb, supports: [95%, 90%, 80%, 70%, 60%, 55%]}
  - {name: pumsb_star, supports: [50%, 40%, 30%, 20%, 15%, 10%, 5%]}
  # Synthetic data. The first two are public files, and fimibench generates the last two.
  - {name: T10I4D100K, supports: auto}
  - {name: T40I10D100K, supports: auto}
  - {name: T10I5N1KP5KC0.25D200K, supports: [0.5%, 0.25%, 0.15%, 0.1%, 0.05%, 0.025%]}
  - {name: T30I15N1KP5KC0.25D200K, supports: [2%, 1.5%, 1%, 0.75%, 0.5%]}
  # Dense real-world data
  - {name: accidents, supports: [90%, 80%, 70%, 60%, 50%, 40%, 30%]}
  - {name: webdocs, supports: auto}
