"""What the compiled functions, or kernels, are written with.

It has the decorators that compile them, the cache of compiled code, and the types and operations
that they use: pointers, structs, memory, bits and vectors.
"""
