"""What the whole lab shares: members, pictures, jobs and tables."""
