"""The error that every interface shows to the user as it is."""


class InputError(ValueError):
    """Something the user can put right. The message names the thing, the cause and the remedy."""
