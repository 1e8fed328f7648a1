"""The subcommands of the workstation. Each imports its libraries only when it runs."""
