"""The page that the daemon serves. docs/page.md tells what it does."""
