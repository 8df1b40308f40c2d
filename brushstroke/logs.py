"""Keeps tokens out of the log."""

import logging

from django.http import HttpRequest


class RoutesNotPaths(logging.Filter):
    """Replaces a request's path, which may hold a token, with the pattern that it matched."""

    def filter(self, record: logging.LogRecord) -> bool:
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            route = f"/{request.resolver_match.route}" if request.resolver_match else "an unknown address"
            record.msg, record.args = record.getMessage().replace(request.path, route), ()
        return True
