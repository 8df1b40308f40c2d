"""Training translators and reviewing what they make."""
