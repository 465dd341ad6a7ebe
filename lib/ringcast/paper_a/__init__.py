"""Paper A: its steps, its models and its protocol."""
