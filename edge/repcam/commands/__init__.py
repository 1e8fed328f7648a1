"""One module a subcommand. Each imports its heavy libraries only when it runs, so `--help` is quick."""
