from typing import Any

from django import template

from brushstroke.guide.models import Journey
from brushstroke.guide.progress import Progress

#: The session's key for the journey that is being followed.
FOLLOWING = "journey"
ON_THE_PATH = ("collectors", "pictures", "translators", "scenes")
register = template.Library()


@register.inclusion_tag("guide/strip.html", takes_context=True)
def guide_strip(context: template.Context) -> dict[str, Any]:
    """The steps, on the pages that a journey leads to."""
    request = context.get("request")
    match = getattr(request, "resolver_match", None)
    if request and match and match.namespace in ON_THE_PATH and (pk := request.session.get(FOLLOWING)):
        journey = Journey.objects.select_related("translator__job").filter(pk=pk).first()
        return {"progress": journey and Progress(journey)}
    return {}
