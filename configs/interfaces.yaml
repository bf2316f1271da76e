# Times the default miners through the library's methods and through the command-line programs.
#
# The small inputs show the fixed cost of a call, and the large ones the cost of each result. Text
# is written to a temporary file. The programs are timed as whole processes, while the library's
# times leave out its start-up. The results are in docs/speed.md.
name: interfaces
datasets:
  - {name: small, generate: table, rows: 1000, columns: 20, items: 60, supports: [50%]}
  - {name: large, generate: table, rows: 5000, columns: 30, items: 90, supports: [18%]}
  - {name: small graph, generate: gnp, n: 50, p: 0.5, tasks: [maximal]}
  - {name: large graph, generate: gnp, n: 220, p: 0.5, tasks: [maximal]}
tasks: [all, closed, maximal]
output: file
miners:
  - {miner: lcm, label: lcm write}
  - {miner: lcm, interface: count}
  - {miner: lcm, interface: count_by_length}
  - {miner: lcm, interface: digest}
  - {miner: lcm, interface: iterate}
  - {miner: pyfim-eclat, interface: iterate, label: pyfim-eclat list}
  - label: fimibench mine, to a file
    command: fimibench mine {input} --support {support} --task {task} --threads 1 -o {output}
  - label: fimibench mine, to a pipe
    command: >
      sh -c 'fimibench mine "$@" | cat'
      sh {input} --support {support} --task {task} --threads 1
  - {label: fim_*, command: "fim_{task} {input} {support} {output}"}

  - {miner: degeneracy, label: degeneracy write}
  - {miner: degeneracy, interface: count}
  - {miner: degeneracy, interface: count_by_length}
  - {miner: degeneracy, interface: digest}
  - {miner: degeneracy, interface: iterate}
  - label: fimibench cliques, to a file
    kind: cliques
    command: fimibench cliques {input} --task {task} --threads 1 -o {output}
  - label: fimibench cliques, to a pipe
    kind: cliques
    command: sh -c 'fimibench cliques "$@" | cat' sh {input} --task {task} --threads 1
repeats: 2
limits: {time: 60s}
