"""Every setting, declared once: as a typed field with its default, its range and its docstring.

`registry` lists them by node, and `reference` writes the YAML files that users read.
"""
