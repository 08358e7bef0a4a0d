"""An exhaustive oracle for masks. It shares no code with Guideway, and never asks it what is valid.

A seed makes a case: a tiny finite constraint, perhaps a ban, and a vocabulary. Every valid output
is listed, so the right mask is known at every prefix, and so are the fewest tokens that finish it.

    schemas, grammars   random sources, each with the list of its values or texts
    free_strings        sets and keys of any short string, of which a sample is judged
    spelling            every way to write a value as JSON, or as a tool call
    language            the listed outputs, less the banned ones, as an automaton over tokens
    cases               what a seed stands for
    checks              the rules that a Matcher must keep, and the walk that tests them
    runner              runs the checks in another process, so that a crash is one more fault

From tests/python, `python -m oracle --help` says how to run it.
"""
