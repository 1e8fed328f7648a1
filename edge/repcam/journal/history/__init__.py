"""What each zone did and when: facts are logged as they come, and folded into sums later."""
