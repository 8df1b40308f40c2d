"""One ORM insert a request, with no middleware and no checks, on the site's own database settings."""

import json

import django
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import JsonResponse
from django.urls import path

from brushstroke.settings import DATABASES

settings.configure(DATABASES=DATABASES, ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"], SECRET_KEY="loopback")
django.setup()


class Screen(models.Model):
    given = models.JSONField()

    class Meta:
        app_label = "bare"


def save(request):
    return JsonResponse({"id": Screen.objects.create(given=json.loads(request.body)).pk})


with connection.schema_editor() as editor:
    editor.create_model(Screen)
urlpatterns = [path("", save)]
application = get_wsgi_application()
