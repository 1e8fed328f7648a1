"""Recognise and count repeating motion: everything that runs on the device."""
