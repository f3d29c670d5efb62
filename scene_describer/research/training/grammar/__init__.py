"""Learns the grammar from human sentences (Lin et al. 2015, section 5.5)."""
