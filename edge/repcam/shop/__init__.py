"""Jobs, reasons, scrap and corrections while the daemon runs. Loaded only for a config with `shop`."""
