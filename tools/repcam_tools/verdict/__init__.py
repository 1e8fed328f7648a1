"""Whether to trust a bundle, and what to film next.

trial (with copies) -> scores, advice -> findings -> terminal, JSON, or page (with plots and clip_map)
"""
