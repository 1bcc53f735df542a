"""The REST interface: routes translate, services decide."""
