"""Messages in, and turns run. Start with runner.py."""
