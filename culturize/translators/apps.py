from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class TranslatorsConfig(AppConfig):
    name = "culturize.translators"

    def ready(self) -> None:
        post_migrate.connect(_install_starter, sender=self)


def _install_starter(**kwargs: Any) -> None:
    from culturize.translators.files import install_starter

    install_starter()
