"""Where events and the state go. Each sink has a thread, so that none waits for another."""
