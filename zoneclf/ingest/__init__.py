"""Files to clean zone records, then COPY.

`sources` finds files and tells whether they changed, with no heavy import. `readers` opens one as layers, `layout`
finds the zones in them, `records` and `geometry` clean them, and `store` writes a plan.
"""
