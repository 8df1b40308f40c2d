"""Members of the lab, how they sign in, and what they may do."""
