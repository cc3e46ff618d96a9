"""Who speaks when: the queue of turns, interruptions, stops, visitors and restarts."""
