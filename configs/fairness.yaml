# Checks that our baselines are fair opponents. Each one is compared with Borgelt's C miner of the
# same name, counting itemsets in five FIMI files at supports where his miner takes 0.5 to 10 s.
# It needs the extra `peers` and takes about two minutes. The results are in docs/techniques.md.
name: fairness
miners: [apriori, pyfim-apriori, eclat, pyfim-eclat, fpgrowth, pyfim-fpgrowth]
output: count
repeats: 1
limits: {time: 30s}
datasets:
  - {name: chess, tasks: [all], supports: [1850], miners: &apriori [apriori, pyfim-apriori]}
  - {name: chess, tasks: [closed], supports: [1950], miners: *apriori}
  - {name: connect, tasks: [all], supports: [37157], miners: *apriori}
  - {name: connect, tasks: [maximal], supports: [53000], miners: *apriori}
  - {name: mushroom, tasks: [all], supports: [20], miners: *apriori}
  - {name: mushroom, tasks: [closed], supports: [1000], miners: *apriori}
  - {name: retail, tasks: [all], supports: [10], miners: *apriori}
  - {name: retail, tasks: [maximal], supports: [20], miners: *apriori}
  - {name: T10I4D100K, tasks: [all], supports: [20], miners: *apriori}
  - {name: T10I4D100K, tasks: [closed], supports: [25], miners: *apriori}

  - name: chess
    tasks: [all]
    supports: [750]
    miners: &both [eclat, pyfim-eclat, fpgrowth, pyfim-fpgrowth]
  - {name: chess, tasks: [closed], supports: [1279], miners: *both}
  - {name: chess, tasks: [maximal], supports: [959], miners: *both}
  - {name: connect, tasks: [all], supports: [10134], miners: *both}
  - {name: connect, tasks: [closed], supports: [22000], miners: *both}
  - {name: connect, tasks: [maximal], supports: [24000], miners: &eclat [eclat, pyfim-eclat]}
  - {name: connect, tasks: [maximal], supports: [12000], miners: &fpgrowth [fpgrowth, pyfim-fpgrowth]}
  - {name: mushroom, tasks: [closed], supports: [1], miners: *both}  # under 0.5 s even at support 1
  - {name: retail, tasks: [all], supports: [3], miners: *both}
  - {name: retail, tasks: [closed], supports: [3], miners: *eclat}
  - {name: retail, tasks: [closed], supports: [5], miners: *fpgrowth}
  - {name: retail, tasks: [maximal], supports: [5], miners: *both}
  - {name: T10I4D100K, tasks: [all], supports: [2], miners: *both}
  - {name: T10I4D100K, tasks: [closed, maximal], supports: [5], miners: *both}

  # At a support of 100% there is nothing to search, so these entries measure the time to read each
  # file. pyfim's input is read in Python.
  - {name: chess, supports: [100%], miners: *eclat}
  - {name: connect, supports: [100%], miners: *eclat}
  - {name: mushroom, supports: [100%], miners: *eclat}
  - {name: retail, supports: [100%], miners: *eclat}
  - {name: T10I4D100K, supports: [100%], miners: *eclat}
