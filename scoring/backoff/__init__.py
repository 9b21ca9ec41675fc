"""The back-off model: counts where there are some, vectors where there are none.

docs/backoff.md has the formulas. `counts`, `embedding` and `fitting` build its arrays and need
scipy. The other modules only read them, so that scoring starts quickly.
"""
