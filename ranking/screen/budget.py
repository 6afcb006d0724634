"""The budget for wrong holds, and the threshold that it gives before a line has any messages."""

import math

DEFAULT_BUDGET = 0.02
# The log-odds for the default budget, and how far they fall each time that the budget is multiplied by e.
DEFAULT_LOG_ODDS, LOG_ODDS_SLOPE = 0.75, 1.1


def threshold_for(budget: float) -> float:
    """The score from which at most about this share of ordinary messages is held."""
    return 1 / (1 + math.exp(LOG_ODDS_SLOPE * math.log(budget / DEFAULT_BUDGET) - DEFAULT_LOG_ODDS))
