"""One module for each type of contestant: built-in miner, peer, program, command and callable.

`templates` splits a command into words, and fills in its placeholders.
"""
