import pytest

from culturize.translators.files import install_starter
from culturize.translators.models import Translator


@pytest.fixture
def starter_first(transactional_db):
    """For `reset_sequences`, which leaves the starter translator with an id from before the reset."""
    Translator.objects.all().delete()
    install_starter()
