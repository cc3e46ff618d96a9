"""`nicol bench latency`: spoken requests, played in real time into the whole robot."""
