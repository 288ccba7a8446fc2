"""Model formulas. docs/formulas.md says what they may hold.

formulaic supplies the grammar, the transforms and the coding of factors. It is shown neither a
column's name nor an expression, since it confuses names that look alike and runs expressions as
Python. A saved fit keeps its formula as text, which must go on giving the same columns.
"""
