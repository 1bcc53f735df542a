"""Many jobs, under every fault that the service claims to survive."""
