"""What every request passes through, whoever sends it."""

import threading
from collections.abc import Callable
from typing import cast

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import get_resolver

from brushstroke.web import web_threads
from lab.members.access import require_rule

Handler = Callable[[HttpRequest], HttpResponseBase]

#: A smaller body arrives within a round trip or two.
UPLOAD_BYTES = 32 * 1024


def guard_requests(get_response: Handler) -> Handler:
    """Refuses bodies that cannot be read safely, and adds the content security policy."""

    # An upload holds a thread for as long as its sender takes, so half of them are kept for everyone else.
    uploads = threading.Semaphore(max(1, web_threads() // 2))

    def respond(request: HttpRequest, size: int) -> HttpResponseBase:
        if size < UPLOAD_BYTES:
            return get_response(request)
        if not uploads.acquire(blocking=False):
            return _refusal(503, "busy", "Too many uploads are under way. Send this one again in a minute.")
        try:
            return get_response(request)
        finally:
            uploads.release()

    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = str(request.META.get("CONTENT_LENGTH") or "")
        if "HTTP_TRANSFER_ENCODING" in request.META and not length:
            # Django would read a chunked body as empty.
            return _refusal(411, "length_required", "Send the request with a Content-Length header.")
        size = int(length) if length.isdecimal() else 0
        if size > settings.MAX_REQUEST_BYTES:
            limit = settings.MAX_REQUEST_BYTES // 1024**3
            return _refusal(413, "too_large", f"The upload is larger than {limit} GB. Send it in parts.")
        response = respond(request, size)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return middleware


def _refusal(status: int, code: str, message: str) -> JsonResponse:
    return JsonResponse({"error": {"code": code, "message": message, "fields": {}}}, status=status)


def serve_cookieless_routes(get_response: Handler) -> Handler:
    """Calls participants' and robots' views directly, so that no later middleware can set a cookie or cost time."""

    def call_view(request: HttpRequest) -> HttpResponseBase:
        request.get_host()
        match = request.resolver_match = get_resolver().resolve(request.path_info)
        require_rule(match.func)
        response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
        if hasattr(response, "render"):
            response.render()
        return response

    directly = cast(Handler, convert_exception_to_response(call_view))

    def middleware(request: HttpRequest) -> HttpResponseBase:
        handler = directly if request.path_info.startswith(settings.COOKIELESS_PREFIXES) else get_response
        return handler(request)

    return middleware
