"""One file with all that a device has been told and has counted, and the way back from it."""
