"""Find the tools that one file registers or defines, in every style.

`hints` picks the lines that are worth a look, and `search` descends to the statements on them. Each style then has
a module that recognises it, and `notes` gathers what they find into the file's summary.
"""
