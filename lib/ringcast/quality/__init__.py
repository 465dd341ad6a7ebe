"""Which of a file's numbers are readings. Nothing is deleted: each gets a status and a reason."""
