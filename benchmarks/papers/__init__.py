"""The experiments of both papers, with our figures beside theirs."""
