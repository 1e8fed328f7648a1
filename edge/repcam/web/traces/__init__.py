"""The recent motion that Review and Teach work from. It is kept in memory alone."""
