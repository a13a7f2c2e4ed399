"""Write a model in the JAGS language, run JAGS on it, and compare its posterior with ours."""

from bmds.jags.checking import MOST_PAIRS, Check, check
from bmds.jags.language import data_text, model_text
from bmds.jags.program import JagsError, find_jags

__all__ = ["MOST_PAIRS", "Check", "JagsError", "check", "data_text", "find_jags", "model_text"]
