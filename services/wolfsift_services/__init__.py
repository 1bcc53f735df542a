"""What the API and the worker share: jobs, datasets, events, the queue and SQL."""
