"""Where a model fails: groups that were searched for, and the rows behind them."""
