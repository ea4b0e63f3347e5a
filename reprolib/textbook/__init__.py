"""Each algorithm in about a page of plain NumPy that mirrors its equations.

A module here has three uses: a chapter shows it, the tests compare the tuned code with it, and the
browser runs it. It imports nothing but NumPy and the standard library, checks no input, and is
never tuned.
"""
