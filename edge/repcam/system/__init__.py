"""What any part needs of the operating system: files, the log, retries and systemd."""
