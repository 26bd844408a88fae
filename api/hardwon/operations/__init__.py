"""What an operator or an owner does to the data as a whole: backups, erasure and retention."""
