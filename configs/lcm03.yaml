# Repeats the experiment of the 2003 LCM paper. The paper's algorithm, lcm03, is compared with
# miners that are not versions of LCM, on the 13 datasets of the paper's Table 1 and over that
# table's ranges of support. The report shows Tables 1 to 4 with the new results beside the
# published ones. It takes hours.
#
# The paper gives only the two ends of each range, and no time limit, so the rest is our choice.
# Its opponents were the programs that entered FIMI'03. The opponents here are our baselines,
# which implement the same methods, and Borgelt's later programs.
name: lcm03
tasks: [all, closed, maximal]
miners: [lcm03, fpgrowth, afopt, eclat, apriori, backtrack, pyfim-fpgrowth, pyfim-eclat, pyfim-apriori]
baseline: lcm03
repeats: 3
limits: {time: 60s, memory: 4GB}
report:
  formats: [svg, pdf, png]
  size: column
  extras: [lcm03, per_result]
datasets:
  # The datasets are grouped by the four categories of the paper's Table 2.
  # Small supports, and far more frequent itemsets than closed ones
  - {name: BMS-WebView-1, supports: [0.1%, 0.05%, 0.02%, 0.01%]}
  - {name: BMS-WebView-2, supports: [0.1%, 0.05%, 0.02%, 0.01%]}
  - {name: retail, supports: [0.1%, 0.05%, 0.02%, 0.01%]}
  - {name: mushroom, supports: [20%, 5%, 1%, 0.1%]}
  # Large supports, and far more frequent itemsets than closed ones
  - {name: pumsb, supports: [95%, 80%, 70%, 55%]}
  - {name: pumsb_star, supports: [50%, 35%, 20%, 5%]}
  - {name: connect, supports: [95%, 70%, 40%, 10%]}
  - {name: chess, supports: [90%, 70%, 40%, 20%]}
  # Small supports, and about as many closed itemsets as frequent ones
  - {name: T10I5N1KP5KC0.25D200K, supports: [0.5%, 0.2%, 0.1%, 0.025%]}
  - {name: T30I15N1KP5KC0.25D200K, supports: [2%, 1.5%, 1%, 0.5%]}
  - {name: BMS-POS, supports: [0.1%, 0.05%, 0.02%, 0.01%]}
  - {name: kosarak, supports: [1%, 0.5%, 0.2%, 0.1%]}
  # Large supports, and about as many closed itemsets as frequent ones
  - {name: accidents, supports: [90%, 70%, 50%, 30%]}
