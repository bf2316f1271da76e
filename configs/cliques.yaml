# Compares our four clique miners with igraph, NetworKit, networkx and Uno's MACE. It takes about
# 3 minutes.
#
# Uno's lecture shows that reverse search takes O(Δ⁴) time for each clique, where Δ is the maximum
# degree, however large the graph is. The two series of ring graphs test that bound: in the first
# the number of vertices grows at a fixed degree, and in the second the degree grows.
name: cliques
miners: [degeneracy, tomita, reverse_search, backtrack, mace, igraph, networkit, networkx]
baseline: mace
repeats: 3
limits: {time: 3s, memory: 4GB}
datasets:
  - {generate: ring, n: [1000, 4000, 16000, 64000], distance: 10, p: 0.5}
  - {generate: ring, n: 1000, distance: [5, 10, 20, 40, 80], p: 0.5}
  - {generate: gnp, n: [50, 100, 150, 200], p: 0.5}
  - {generate: moon_moser, n: [18, 24, 30, 36]}
  - {name: ca-GrQc}
  - {name: ca-AstroPh}
  - {name: email-Enron}
  - {name: p_hat300-1}
  - {name: johnson8-4-4}
