"""How fast every feature is, through every interface, beside the peers."""
