"""The room as tools for a language model, over the Model Context Protocol."""
