"""The recent motion that Review, Teach and the proposed zones work from."""
