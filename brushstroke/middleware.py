"""What every request passes through, whoever sends it."""

from collections.abc import Callable
from typing import cast

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import get_resolver

from lab.members.access import require_rule

Handler = Callable[[HttpRequest], HttpResponseBase]


def guard_requests(get_response: Handler) -> Handler:
    """Refuses bodies that cannot be read safely, and adds the content security policy."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = str(request.META.get("CONTENT_LENGTH") or "")
        if "HTTP_TRANSFER_ENCODING" in request.META and not length:
            # Django would read a chunked body as empty.
            return _refusal(411, "length_required", "Send the request with a Content-Length header.")
        if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
            limit = settings.MAX_REQUEST_BYTES // 1024**3
            return _refusal(413, "too_large", f"The upload is larger than {limit} GB. Send it in parts.")
        response = get_response(request)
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
