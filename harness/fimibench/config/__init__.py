"""Reads and checks configs.

`document` parses the YAML text, `schema` defines the keys, and `loading` finds presets and
applies `extends`.
"""
