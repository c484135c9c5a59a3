"""The rules behind `secrets`. Each module's `scan` yields (kind, start, end).

Every pattern starts at a fixed word or at the start of a token, and looks a bounded way ahead or never
gives characters back. That is what keeps the time linear.
"""
