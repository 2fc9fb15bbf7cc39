"""Files to clean zone records, then COPY.

`survey` tells which sources have changed, with no heavy import. `load` takes one through the rest: `files` or `postgis`
opens its layers, `layout` finds the zones in them, `records` cleans those, and `store` writes each plan.
"""
