# Tables 1, 3 and 4 of T. Uno, T. Asai, H. Arimura and Y. Uchida, "Practical Techniques for Speeding
# Up Enumeration Algorithms for Frequent Itemset Mining Problems", as printed, errors included.
# Table 2 is stored as each dataset's `category` in catalog.yaml.

# The counts are those at the highest and at the lowest support, where the paper gives them.
table1:
  BMS-WebView-1: {items: 497, rows: 59602, mean_length: 2.51, supports: [0.1%, 0.01%],
    counts: {all: [3900, null], closed: [3900, 1241000], maximal: [2100, 129400]}}
  BMS-WebView-2: {items: 3340, rows: 77512, mean_length: 4.62, supports: [0.1%, 0.01%],
    counts: {all: [24000, 9897000], closed: [23000, 755000], maximal: [3900, 118000]}}
  BMS-POS: {items: 1657, rows: 517255, mean_length: 6.5, supports: [0.1%, 0.01%],
    counts: {all: [122000, 33400000], closed: [122000, 21885000], maximal: [30000, 4280000]},
    erratum: "The public file has 515,597 rows."}
  T10I5N1KP5KC0.25D200K: {items: 1000, rows: 200000, mean_length: 10.0, supports: [0.5%, 0.025%],
    counts: {all: [15000, 335000], closed: [14000, 229000], maximal: [7900, 114000]}}
  T30I15N1KP5KC0.25D200K: {items: 1000, rows: 200000, mean_length: 30.0, supports: [2%, 0.5%]}
  pumsb: {items: 7117, rows: 49046, mean_length: 74.0, supports: [95%, 55%],
    erratum: "The number of items is the range of their ids; 2,113 items occur."}
  pumsb_star: {items: 7117, rows: 49046, mean_length: 50.0, supports: [50%, 5%],
    erratum: "The number of items is the range of their ids; 2,088 items occur."}
  mushroom: {items: 120, rows: 8124, mean_length: 23.0, supports: [20%, 0.1%],
    erratum: "The number of items is the range of their ids."}
  connect: {items: 130, rows: 67577, mean_length: 43.0, supports: [95%, 10%],
    erratum: "The number of items is the range of their ids, and that of rows is a misprint."}
  chess: {items: 76, rows: 3196, mean_length: 37.0, supports: [90%, 20%],
    erratum: "The number of items is the range of their ids."}
  kosarak: {items: 130, rows: 67577, mean_length: 43.0, supports: [1%, 0.1%],
    erratum: "The paper repeats the size of connect here."}
  retail: {items: 16470, rows: 88162, mean_length: 10.3, supports: [0.1%, 0.01%]}
  accidents: {items: 469, rows: 340183, mean_length: 33.8, supports: [90%, 30%],
    erratum: "The number of items is the range of their ids."}

# The winner in each category of Table 2, at the low and at the high end of its supports.
table3:
  tasks: [all, closed]
  winners:
    - {closed: few, support: small, low: ours, high: ours}
    - {closed: few, support: large, low: ours, high: others}
    - {closed: most, support: small, low: both, high: both}
    - {closed: most, support: large, low: others, high: others}
table4:
  tasks: [maximal]
  winners:
    - {closed: few, support: small, low: ours, high: others}
    - {closed: few, support: large, low: others, high: others}
    - {closed: most, support: small, low: others, high: others}
    - {closed: most, support: large, low: others, high: others}
