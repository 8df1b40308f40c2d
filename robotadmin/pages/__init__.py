"""The pages on which admins manage robots."""
