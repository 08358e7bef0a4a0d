"""Times Guideway beside llguidance, XGrammar, GLRMask and outlines-core."""
