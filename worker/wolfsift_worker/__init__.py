"""The Celery worker: tasks translate, services decide."""
