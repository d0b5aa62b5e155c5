"""What reviewers do: decide, take tickets over, and teach. Start with decisions.py."""
