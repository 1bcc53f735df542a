"""The wolfsift command."""
