# Runs the preset yardstick, and also measures the default miners compiled for a processor that has
# AVX2 but no AVX-512.
#
#     fimibench run benchmarks/yardstick_avx2.yaml
extends: yardstick
name: yardstick
miners:
  - {miner: lcm, processor: avx2}
  - {miner: degeneracy, processor: avx2}
