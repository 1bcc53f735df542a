"""Routes translate HTTP. The services decide."""
