"""Reads and checks configs.

`document` parses the YAML text, `schema` defines the keys, `sweeps` expands lists of options,
and `loading` finds presets and applies `extends`.
"""
