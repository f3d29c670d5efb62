"""Which object a free phrase means: its clauses, their measurements, and the learned weights."""
