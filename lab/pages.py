"""What members' pages have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from lab.errors import InputError

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def action(view: View) -> View:
    """For a button's POST. If it raises InputError, the member is back on their page, with the message."""

    @wraps(view)
    def attempt(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except InputError as error:
            messages.error(request, str(error))
            page = request.headers.get("Referer", "")
            return HttpResponseRedirect(page if url_has_allowed_host_and_scheme(page, request.get_host()) else "/")

    return cast(View, require_POST(attempt))
