# Compares the search for association rules with pyfim and mlxtend, over supports and confidences.
#
# pyfim finds only the rules with one consequent, and mlxtend only all of them, so each meets our
# miners in a task of its own. One dataset is generated, so the preset also runs without downloads.
name: rules
tasks: [one-consequent, all]
miners: [lcm, fpgrowth, pyfim-rules, mlxtend-rules]
repeats: 3
limits: {time: 10s, memory: 4GB}
datasets:
  - name: baskets
    generate: quest
    rows: 20000
    items: 300
    length: 10
    pattern_length: 4
    patterns: 200
    seed: 1
    supports: [1%, 0.5%, 0.2%]
    confidences: [0.9, 0.5]
  - {name: retail, supports: [0.5%, 0.1%, 0.02%], confidences: [0.9, 0.5]}
  - {name: mushroom, supports: [40%, 30%, 25%], confidences: [0.99, 0.9]}
  - {name: chess, supports: [90%, 85%, 80%], confidences: [0.99, 0.95]}
