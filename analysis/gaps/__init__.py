"""Classifier reports on the site: their data, their job, their pages."""
