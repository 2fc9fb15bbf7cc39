"""From a published map to rows of the zone table.

`sources` finds or fetches what a call names. `readers` opens its layers. `layout` finds the zones in them, by the
`profiles` of the planning standards and the choice of `fields`. `storing` writes each plan that has changed.
"""
