"""Word on a phone: alarms, lasting faults and summaries. Loaded only for a config with `notify`."""
