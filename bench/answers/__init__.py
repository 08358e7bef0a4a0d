"""Scores small models' answers with no constraint, and under XGrammar, llguidance and Guideway."""
