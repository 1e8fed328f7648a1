"""The workstation: builds, evaluates and explains bundles."""
