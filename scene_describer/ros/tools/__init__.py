"""Commands that start the nodes and watch them from outside."""
