"""Whether to trust a bundle, and what to film next: trial (with copies), scores, advice, findings."""
