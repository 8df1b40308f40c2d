from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate


class TranslatorsConfig(AppConfig):
    name = "culturize.translators"

    def ready(self) -> None:
        post_migrate.connect(_install_starter, sender=self)


def _install_starter(**kwargs: Any) -> None:
    from culturize.translators.files import install_starter

    # Migrating one other app sends the signal too.
    if "translators_translator" in connection.introspection.table_names():
        install_starter()
