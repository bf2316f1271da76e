"""What kernels are written with, and how they are compiled, cached, loaded and called.

A kernel's author uses `jit`, `structs`, `pointers`, `bits`, `vectors`, `arena` and `heap`. Behind
`jit`, an entry is found in the `cache` by its `fingerprint`, or else is made by the `compiler`. The
`loader` brings it into the process, and `calling` passes its arguments.
"""
