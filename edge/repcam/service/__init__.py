"""The daemon: joins a source to the recognisers and those to the outputs, and keeps them all running."""
