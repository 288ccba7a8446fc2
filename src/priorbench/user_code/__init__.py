"""Running a user's own Python, and finding out what it uses."""
