"""How many workers are kept busy, and how many one PostgreSQL carries."""
