"""`ros2 run nicol_chat NODE`: one node, prepared as the starters would prepare it."""
