"""From the history to what a production engineer reads: a query, figures, lists, and their forms."""
