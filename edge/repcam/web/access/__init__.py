"""Who may use the page: the port, TLS, the guards, the password and sessions."""
