"""Long work, done by Celery workers in checkpointed slices. The database row is the truth."""
