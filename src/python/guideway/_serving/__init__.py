"""What the vLLM and SGLang plugins share. It imports neither engine."""
