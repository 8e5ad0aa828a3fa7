"""What the job does for the data-protection officer."""
