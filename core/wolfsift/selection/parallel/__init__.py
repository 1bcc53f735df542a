"""Sharing a job's searches among cores."""
