import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.gaps.actions import add_upload, create_report
from analysis.gaps.models import Source
from tests.analysis.classifiers.samples import ASK, QUICK, as_csv, dishes


@pytest.fixture(autouse=True)
def small_svm_grid(monkeypatch):
    """These tests are about the site. The full grid has tests of its own."""
    monkeypatch.setattr("analysis.classifiers.svm.COSTS", (1.0,))
    monkeypatch.setattr("analysis.classifiers.svm.GAMMA_FACTORS", (1.0,))


@pytest.fixture
def upload(researcher):
    return add_upload(SimpleUploadedFile("dishes.csv", as_csv(dishes())), owner=researcher)


@pytest.fixture
def report(upload):
    return create_report(Source(upload=upload), ASK, QUICK, owner=upload.owner)
