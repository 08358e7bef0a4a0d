"""JSON Schemas for Python types, narrowed to what Pydantic reads back without loss.

Pydantic's own schemas describe a type, and may allow values that it then refuses. `generator`
replaces those parts, mostly with the regular expressions that the other modules build.
"""
