"""The page that the daemon serves. docs/reference/page.md tells what it does."""
