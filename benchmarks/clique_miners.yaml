# Compares our clique miners with Uno's MACE on the graphs of the catalog. Two large graphs,
# p_hat300-2 and soc-Epinions1, are left out to keep the run short.
#
#     fimibench run benchmarks/clique_miners.yaml
miners: [mace, reverse_search, tomita, degeneracy]
baseline: mace
repeats: 2
limits: {time: 60s}
datasets:
  - {name: MANN_a9}
  - {name: brock200_2}
  - {name: c-fat200-5}
  - {name: c-fat500-10}
  - {name: ca-AstroPh}
  - {name: ca-GrQc}
  - {name: chesapeake}
  - {name: email-Enron}
  - {name: hamming6-2}
  - {name: hamming6-4}
  - {name: hep-th}
  - {name: johnson16-2-4}
  - {name: johnson8-4-4}
  - {name: karate}
  - {name: keller4}
  - {name: lesmis}
  - {name: p_hat300-1}
  - {name: polblogs}
  - {name: wiki-Vote}
